from pathlib import Path

import pytest

from awg_agents.train import load_config, train_all
from awg_env.errors import ConfigError

CONFIGS = Path(__file__).parents[3] / "configs"
CLEAN = (
    "out: runs/x\nsft:\n  data: [a.jsonl]\n  learning_rate: 0.0001\n  schedule: cosine\ndpo: {}\n"
)


def load(tmp_path, text, *overrides):
    (tmp_path / "config.yaml").write_bytes(text.encode())
    return load_config(tmp_path / "config.yaml", overrides)


@pytest.mark.parametrize("file", sorted(CONFIGS.glob("*.yaml")), ids=lambda file: file.stem)
def test_the_committed_configs_name_real_tasks(file):
    config = load_config(file)
    assert config.sft or config.rl
    for stage in filter(None, (config.dagger, config.rft, config.rl)):
        assert stage.environment().suite().task_ids


def test_the_defaults_are_the_papers(tmp_path):
    bare = load(tmp_path, "out: x\nsft:\n  data: data/train.jsonl\ndpo:\nrft:\n  num_envs: 16\n")
    paper = load_config(CONFIGS / "chatglm3-6b-fsdp.yaml")
    assert (bare.model, bare.sft, bare.dpo, bare.rft) == (
        paper.model,
        paper.sft,
        paper.dpo,
        paper.rft,
    )


def test_a_file_as_people_type_it_reads_like_a_clean_one(tmp_path):
    typed = (
        "\ufeffout: runs/x  \r\n\r\nmodel: hf:zai-org/chatglm3-6b\r\nsft:\r\n  data: a.jsonl\r\n"
        "  learning_rate: 1e-4\r\n  schedule: Cosine\r\ndpo:\r\n"
    )
    assert load(tmp_path, typed) == load(tmp_path, CLEAN)


def test_overrides_reach_into_sections_and_lists(tmp_path):
    changes = ["lora.rank=4", "sft.data.0=b.jsonl", "dpo=false"]
    config = load(tmp_path, CLEAN, *changes)
    assert (config.lora.rank, config.sft.data, config.dpo) == (4, [Path("b.jsonl")], None)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("modle=x", "unknown key 'modle', did you mean 'model'"),
        ("dpo.sft_wieght=1", "did you mean 'sft_weight'"),
        ("sft.phases=[{stages: complex, token: 5}]", "did you mean 'tokens'"),
        ("sft.phases=[{stages: complex, share: equal}]", "give tokens as well"),
        ("sft.learning_rate=.nan", r"sft\.learning_rate"),
        ("rft={tries: 5, repeats: 2}", "multiple of repeats"),
        ("dpo.candidates=5", "set steps to fewer"),
        ("rl={constrain: true, server: {base_url: x}}", "constrain needs a local model"),
        ("dpo.extra_body={top_k: 5}", "extra_body is for a server"),
        ("rl.id_temperature=3", "needs constrain: true"),
        ("rl={loss: topr, clip: 0.1}", "topr does not clip"),
        ("dagger.expert_options={temprature: 1}", "temprature"),
        ("sft=false", r"dpo\.data is missing"),
        ("sft.data.7=x", r"Write key\.path=value"),
        ("seed", r"Write key\.path=value"),
    ],
)
def test_mistakes_are_named(tmp_path, override, message):
    with pytest.raises(ConfigError, match=message):
        load(tmp_path, CLEAN, override)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed=1", r"Cannot read the data file a\.jsonl"),
        ("rl={env: AutoWeb-Sandbox-v1, env_args: {task: test}}", "test task"),
        ("rft.first_seed=0", "belongs to evaluation"),
        ("rft.env_args={task: click-buton}", "Did you mean 'click-button'"),
        ("rft={env: AutoWeb-Sandbox-v1, env_args: {task: test}}", "test task"),
        ("rft={env: 'awg_env:AutoWeb-Sandbox-v1', env_args: {task: all}}", "test task"),
    ],
)
def test_a_run_that_cannot_finish_does_not_start(tmp_path, override, message):
    with pytest.raises(ConfigError, match=message):
        train_all(load(tmp_path, CLEAN, override, f"out={tmp_path}/out"))
    assert not (tmp_path / "out").exists()
