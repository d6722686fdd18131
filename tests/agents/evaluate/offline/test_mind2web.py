import pickle
from collections import defaultdict

import numpy as np
import pytest
from support.offline_data import action, task, write_json, write_steps
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_agents.evaluate import Run
from awg_agents.evaluate.offline import Benchmark, evaluate_offline
from awg_agents.evaluate.offline.scoring import judge
from awg_env.errors import ConfigError


@pytest.mark.parametrize(
    ("typed", "f1", "theirs", "ours"),
    [("New York", 1, True, True), ("new york", 1 / 3, False, True), ("York New", 1, True, False)],
)
def test_its_measures_compare_case_sensitive_sets_of_words(typed, f1, theirs, ours):
    verdict = judge(f"type_string('A', '{typed}')", ["type_string('A', 'New York', False)"])
    assert (verdict.operation_f1, verdict.mind2web_success, verdict.success) == (f1, theirs, ours)


@pytest.fixture
def shard(tmp_path):
    steps = action("CLICK", [14]), action("CLICK", [3])
    return write_json(tmp_path / "test_task_0.json", [task("t", *steps)])


def write_ranks(path, steps=("CLICK-[14]-", "CLICK-[3]-")):
    found = {"scores": defaultdict(dict), "ranks": defaultdict(dict)}
    for step in steps:
        for rank, node in enumerate(["14", "5", "6", "3"]):
            found["scores"][f"t_{step}"][node] = np.float32(1 / (1 + rank))
            found["ranks"][f"t_{step}"][node] = np.int64(rank) if rank % 2 else rank
    path.write_bytes(pickle.dumps(found))
    return path


def test_the_published_ranks_choose_the_candidates(shard, tmp_path):
    predictions = write_json(tmp_path / "p.json", ["click('B')", "click('B')"])
    flags = ["--data", shard, "--ranks", write_ranks(tmp_path / "s.pkl"), "--candidates", 2]
    flags += ["--predictions", predictions, "--out", tmp_path / "run"]
    result = CliRunner().invoke(build_app(), ["eval", "mind2web", *map(str, flags)])
    assert result.exit_code == 0 and "easier" not in result.output, result.output
    run = Run(tmp_path / "run")
    figures = run.summary()["mind2web"]
    assert (figures["element_accuracy"], figures["operation_f1"]) == (0.5, 0.5)
    assert (run.summary()["unanswerable"], len(run.record.protocol["ranks"])) == (1, 64)


def test_a_ranks_file_cannot_run_code(shard, tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    (tmp_path / "s.pkl").write_bytes(pickle.dumps({"ranks": Touch()}))
    with pytest.raises(ConfigError, match="open, which is not plain data"):
        Benchmark("mind2web", shard, ranks=tmp_path / "s.pkl").protocol()
    assert not (tmp_path / "touched").exists()


def test_ranks_for_other_data_are_refused(shard, tmp_path):
    partial = write_ranks(tmp_path / "s.pkl", ["CLICK-[14]-"])
    cases = [
        (shard, partial, r"no rank for element 3 of step t_CLICK-\[3\]"),
        (shard, shard, "Cannot read ranks"),
        (shard, tmp_path / "missing.pkl", "Cannot read ranks"),
        (write_steps(tmp_path / "steps.json"), partial, "only to Mind2Web's raw shards"),
    ]
    for data, ranks, message in cases:
        with pytest.raises(ConfigError, match=message):
            evaluate_offline(Benchmark("mind2web", data, ranks=ranks), "random", tmp_path / "run")


def test_a_file_of_predictions_takes_no_model_flags(shard, tmp_path):
    flags = ["--data", shard, "--predictions", tmp_path / "p.json", "--temperature", 1]
    result = CliRunner().invoke(build_app(), ["eval", "mind2web", *map(str, flags)])
    assert "asks no model" in f"{result.exception} {result.output}"
