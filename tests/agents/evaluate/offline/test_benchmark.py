import hashlib
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.offline_data import PAGE, booking, source, write_json, write_steps

from awg_agents.evaluate.offline import Benchmark, benchmark, score_predictions
from awg_agents.evaluate.offline.benchmark import parse_source
from awg_env.errors import ConfigError
from awg_env.page import parse

HISTORY = "click('B') #HTML Segment: <button[B]| Go>\nscroll_page('down')"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_source_parses_into_an_observation(newline):
    text = source("Find it.\n\nYou should be quick.", history=HISTORY).replace("\n", newline)
    assert parse_source(text) == {
        "html": PAGE,
        "history": HISTORY,
        "tabs": "1. Default <-- current tab",
        "position": "0 / 5.8",
        "task": "Find it.\n\nYou should be quick.",
    }


def test_a_source_in_another_layout_is_refused_unless_it_is_sent_verbatim(tmp_path):
    data = write_json(tmp_path / "a.json", [{"source": "Press Go.", "target": "click('B')"}])
    with pytest.raises(ConfigError, match=r"record 1.*--verbatim"):
        list(Benchmark("mind2web", data).cases())
    assert next(Benchmark("mind2web", data).cases(verbatim=True)).source == "Press Go."


def test_splits_are_named_alike_from_a_file_and_from_a_folder(tmp_path):
    for name in ("zh/ood/test.json", "en/ind/test.json", "package.json"):
        write_steps(tmp_path / name)
    assert list(Benchmark("autowebbench", tmp_path).files) == ["en/ind", "zh/ood"]
    chosen = Benchmark("autowebbench", tmp_path, splits=["ZH-ood"])
    assert chosen.protocol() == Benchmark("autowebbench", tmp_path / "zh/ood/test.json").protocol()
    with pytest.raises(ConfigError, match="Did you mean 'en/ind'"):
        Benchmark("autowebbench", tmp_path, splits=["en/in"]).protocol()


def test_shards_join_in_order_and_training_shards_are_left_alone(tmp_path):
    for name in ("test_task/test_task_10", "test_task/test_task_2", "train/train_0"):
        write_json(tmp_path / f"{name}.json", [booking(name)])
    cases = list(Benchmark("mind2web", tmp_path, limit=5).cases(skip={("task", 0)}))
    assert [(case.split, case.number, case.trace[-2:]) for case in cases] == [
        ("task", 1, "_2"),
        ("task", 2, "_2"),
        ("task", 3, "10"),
        ("task", 4, "10"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no steps"),
        ("[]", "holds no steps"),
        ("version https://git-lfs", "not valid JSON"),
        ('[{"source": "#Task: x"}]', "record 1: 'target' is missing"),
        ('[{"a":' * 100_000, "nested over 64"),
        (json.dumps([booking()]), "awg eval mind2web"),
    ],
    ids=lambda value: value[:20],
)
def test_faulty_files(tmp_path, content, message):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(ConfigError, match=message):
        list(Benchmark("autowebbench", tmp_path).cases())


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server with the release's layout, and the hashes of what it holds."""
    root = tmp_path / "mirror"
    for split in benchmark.RELEASE_HASHES:
        content = write_steps(root / split / "test.json").read_bytes()
        monkeypatch.setitem(benchmark.RELEASE_HASHES, split, hashlib.sha256(content).hexdigest())
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("AWG_AUTOWEBBENCH_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("AWG_CACHE", str(tmp_path / "cache"))
        yield root
        server.shutdown()


def test_the_four_splits_are_downloaded_once(mirror):
    assert len(list(Benchmark("autowebbench").cases())) == 20
    for file in list(mirror.rglob("*.json")):
        file.unlink()
    assert list(Benchmark("autowebbench").files) == ["en/ind", "en/ood", "zh/ind", "zh/ood"]


def test_a_download_with_another_hash_is_refused_and_not_kept(mirror, tmp_path):
    write_steps(mirror / "en/ood/test.json", ["finish()"])
    with pytest.raises(ConfigError, match="SHA-256"):
        Benchmark("autowebbench", splits=["en/ood"]).protocol()
    assert not list(tmp_path.glob("cache/**/*.json"))


def test_gold_scores_full_marks_on_the_released_files(reference_data, tmp_path):
    real = Benchmark("autowebbench", reference_data / "autowebbench")
    hashes = real.protocol()["data"]
    assert hashes == {split: [benchmark.RELEASE_HASHES[split]] for split in ("en/ind", "zh/ind")}
    cases = list(real.cases())
    gold = write_json(tmp_path / "gold.json", [f"# Why.\n{case.expected[0]}" for case in cases])
    summary = score_predictions(real, gold, tmp_path / "run")
    assert (summary["steps"], summary["unparsed"]) == (741, 0)
    assert summary["step_success_rate"] == summary["exact_match_rate"] == 1
    for case in cases:
        assert case.observation["task"] and "You should" not in case.observation["task"]
        if case.expected[0].startswith(("click", "hover", "type_string")):
            ids = {node.id for node in parse(case.observation["html"]).walk()}
            assert case.expected[0].split("'")[1] in ids
