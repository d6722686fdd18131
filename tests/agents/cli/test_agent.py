"""From the command line: a policy's arguments, screenshots, and chats for a trainer."""

from pathlib import Path

import pytest
from support.chat_server import ReasoningServer
from support.tiny_models import write_chatglm, write_vision_model
from support.toy_suite import ENV_ID
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_agents.evaluate import Run
from awg_agents.models.checkpoint import Checkpoint
from awg_agents.prompt import PromptRecord
from awg_agents.report import build_leaderboard
from awg_env.errors import ConfigError

AGENT = """
class Agent:
    def __init__(self, press, api_key=None, server=None, max_tokens=1):
        assert api_key in (None, "hunter2")
        self.press = press
    def __call__(self, observation):
        return f"# pixels: {'screenshot' in observation}\\nclick('{self.press}')"

async def act(observation, press="B"):
    return f"click('{press}')"
"""
PRESS_A = ("--policy", "presser.py:Agent", "--policy-arg", "press=A")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path_factory.getbasetemp() / "presser.py").write_text(AGENT)
    Path("presser.py").symlink_to(file)


def awg(*words):
    result = CliRunner().invoke(build_app(), list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


def play(out, *flags):
    awg("eval", "custom", ENV_ID, "--out", out, *flags)
    return Run(out)


def first_step(run):
    return next(run.episodes()).steps[0]


def test_arguments_reach_the_policy_and_are_recorded_without_secrets():
    server = '{"url": "http://ann:hunter2@host.test/v1?k=hunter2", "authToken": "hunter2"}'
    given = ("api-key=hunter2", f"server={server}", "max_tokens=9")
    run = play("run", *PRESS_A, *(f"--policy-arg={each}" for each in given))
    assert run.record.policy.options["arguments"] == {
        "press": "A",
        "api_key": "***",
        "server": {"url": "http://host.test/v1", "authToken": "***"},
        "max_tokens": 9,
    }
    assert not any("hunter2" in file.read_text() for file in Path("run").iterdir())
    with pytest.raises(ConfigError, match=r"arguments\.max_tokens was 9"):
        play("run", *PRESS_A)


def test_a_function_gets_its_arguments_with_each_observation():
    run = play("run", "--policy", "presser.py:act", "--policy-arg", "press=C")
    assert first_step(run).action == "click('C')"
    with pytest.raises(ConfigError, match=r"arguments\.press was C"):
        play("run", "--policy", "presser.py:act")


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--policy", "presser.py:act", "--policy-arg", "pres=A"), "Did you mean 'press'"),
        (("--policy", "random", "--policy-arg", "press=A"), "of your own"),
        ((*PRESS_A, "--policy-arg", "press=B"), "given twice"),
        ((*PRESS_A, "--tools"), "no use for tools"),
        ((*PRESS_A, "--send-screenshots"), "Add --screenshots"),
        ((*PRESS_A, "--prompt", "ful"), "not full, compact or a file"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(flags, complaint):
    with pytest.raises(ConfigError, match=complaint):
        play("run", *flags)


def test_runs_that_saw_pixels_are_ranked_apart():
    play("text", *PRESS_A)
    play("random", "--policy", "random", "--screenshots")
    assert (
        "False"
        in first_step(play("kept", *PRESS_A, "--screenshots", "--no-send-screenshots")).reply
    )
    assert "True" in first_step(play("pixels", *PRESS_A, "--screenshots")).reply
    play("ids", *PRESS_A, "--draw-ids")
    (section,) = build_leaderboard(["."]).sections
    boards = {
        section.distinctive(board)[0]: sorted(entry.name for entry in board.entries)
        for board in section.boards
    }
    assert boards == {
        "pixels = none": ["kept", "random", "text"],
        "pixels = screenshots": ["pixels"],
        "pixels = screenshots with ids": ["ids"],
    }


def test_a_checkpoint_is_evaluated_as_it_was_trained_unless_a_flag_says_otherwise():
    record = PromptRecord(constrain=True, env={"page_format": "tree", "memory": True})
    record.save(write_chatglm(Path("model")))
    model = ("--policy", "hf:model", "--max-new-tokens", 3, "--max-steps", 1)
    run = play("run", *model)
    assert first_step(run).action and run.record.policy.options["constrain"]
    assert record.env.items() <= run.record.protocol["settings"].items()
    other = play("other", *model, "--no-constrain", "--page-format", "html").record
    assert not other.policy.options["constrain"]
    assert other.protocol["settings"]["page_format"] == "html"


def trainer_for(file, model, processor, **settings):
    from datasets import Dataset
    from trl import SFTConfig, SFTTrainer

    data = Dataset.from_json(file, cache_dir="cache")
    quiet = {"use_cpu": True, "bf16": False, "report_to": "none", "save_strategy": "no"}
    config = SFTConfig("out", max_length=None, activation_checkpointing=False, **quiet, **settings)
    return SFTTrainer(model, config, train_dataset=data, processing_class=processor)


def test_trl_learns_from_the_chats_of_a_policy_that_kept_no_messages():
    import torch

    play("run", *PRESS_A, "--episodes", 2)
    said = awg("export", "run", "chats", "--format", "chat", "--prompt", "compact")
    assert "Steps: 2." in said and "Unsolved: 1." in said and "evaluation's episodes" in said
    awg("export", "run", "chats", "--format", "chat", "--prompt", "compact", "--outcome", "success")
    checkpoint = Checkpoint.find(write_chatglm(Path("model")))
    model, tokenizer = checkpoint.load_model(torch.float32), checkpoint.load_tokenizer()
    steps = {"max_steps": 10, "learning_rate": 1e-2, "logging_steps": 1}
    trainer = trainer_for("chats/train.jsonl", model, tokenizer, **steps)
    (row,) = trainer.train_dataset
    assert "Press the red button." in (text := tokenizer.decode(row["input_ids"]))
    assert "click('A')" in text
    trainer.train()
    first, *_, last = (entry["loss"] for entry in trainer.state.log_history if "loss" in entry)
    assert last < first / 2


def test_trl_reads_chats_with_tools_and_with_screenshots():
    import transformers
    import trl

    with ReasoningServer(lambda _: ("Red.", "click", {"element_id": "A"}), "vllm", thinks=1) as s:
        model = ("--policy", "openai:reasoner", "--base-url", s.url)
        play("tools", *model, "--tools")
        play("pixels", *model, "--screenshots", "--env-arg", "viewport=100x100")
    for name in ("tools", "pixels"):
        awg("export", name, f"{name}.jsonl", "--format", "chat")

    folder = write_vision_model(Path("vision"))
    network = transformers.AutoModelForImageTextToText.from_pretrained(folder)
    processor = transformers.AutoProcessor.from_pretrained(folder)
    trainer = trainer_for("pixels.jsonl", network, processor)
    batch = trainer.data_collator([trainer.train_dataset[0]])
    assert (batch["input_ids"] == processor.image_token_id).sum() == 4
    assert batch["pixel_values"].shape[-3:] == (3, 32, 32)

    tokenizer = processor.tokenizer
    tokenizer.chat_template = next(Path(trl.__file__).parent.rglob("qwen3.jinja")).read_text()
    causal = transformers.AutoModelForCausalLM.from_config(network.config.text_config)
    text = tokenizer.decode(
        trainer_for("tools.jsonl", causal, tokenizer).train_dataset[0]["input_ids"]
    )
    assert '"name": "scroll_page"' in text and "<think>\nHmm.\n</think>" in text
    assert 'Red.\n<tool_call>\n{"name": "click", "arguments": {"element_id": "A"}}' in text


def test_an_export_replaces_no_file_of_the_users():
    play("run", *PRESS_A)
    with pytest.raises(ConfigError, match="already exists"):
        awg("export", "run", "run/episodes.jsonl", "--format", "chat")
    awg("export", "run", "small")
    with pytest.raises(ConfigError, match="no observations"):
        awg("export", "small", "chats", "--format", "chat")
