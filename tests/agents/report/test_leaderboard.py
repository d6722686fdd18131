import csv
import io
import json

import pytest
from support.offline_data import oracle, write_steps
from support.runs import episodes_from, write_run
from typer.testing import CliRunner

from awg_agents.cli import build_app
from awg_agents.evaluate import Run
from awg_agents.evaluate.offline import Benchmark, evaluate_offline
from awg_agents.report import build_leaderboard, to_csv, to_html, to_markdown
from awg_agents.report.statistics import Paired, Rate
from awg_env.errors import ConfigError


@pytest.fixture
def runs(tmp_path):
    root = tmp_path / "runs"
    write_run(root / "weak", episodes_from({"a": "1000?", "b": "00001"})[::-1])
    write_run(root / "strong", episodes_from({"a": "11111", "b": "11100"}), policy="hf:model")
    perfect = episodes_from({"a": "11111", "b": "11111"})
    write_run(root / "solver", perfect, policy="solver", scripted=True)
    write_run(root / "patient", perfect, max_steps=99)
    write_run(root / "stopped", perfect[:7], finish=False)
    return root


def rows(leaderboard):
    return list(csv.DictReader(io.StringIO(to_csv(leaderboard))))


def board_of(leaderboard, name):
    boards = (board for section in leaderboard.sections for board in section.boards)
    return next(board for board in boards if name in [entry.name for entry in board.entries])


@pytest.mark.parametrize(
    ("successes", "trials", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.8830, 1))],
)
def test_wilson_intervals(successes, trials, interval):
    assert Rate(successes, trials).interval == pytest.approx(interval, abs=1e-4)


def test_paired_statistics():
    paired = Paired(both=30, only_first=9, only_second=1, neither=60)
    assert paired.difference == 0.08
    assert paired.p_value == 2 * (1 + 10) / 2**10
    assert paired.interval == pytest.approx((0.0166, 0.1403), abs=1e-4)
    assert Paired(5, 0, 0, 5).p_value == Paired(0, 3000, 3000, 0).p_value == 1


def test_protocols_are_ranked_apart_and_solvers_not_at_all(runs):
    leaderboard = build_leaderboard([runs, runs / "weak"])
    board = board_of(leaderboard, "strong")
    ranks = [(entry.name, board.rank(entry)) for entry in board.entries]
    assert ranks == [("strong", 1), ("weak", 2), ("solver", None)]
    other = board_of(leaderboard, "patient")
    assert leaderboard.sections[0].distinctive(other) == ["max_steps = 99"]
    assert leaderboard.unfinished == ["stopped"]


def test_episodes_are_paired_by_task_and_seed_without_the_unscored(runs):
    comparison = board_of(build_leaderboard([runs]), "strong").comparison
    assert comparison.total == Paired(both=1, only_first=6, only_second=1, neither=1, left_out=1)
    assert comparison.per_task["b"].difference == 0.4


def test_a_pixel_run_may_be_set_against_a_text_run_on_the_same_problems(tmp_path):
    for name, marks, settings in [
        ("text", "1110", {"action_set": "paper", "files": []}),
        ("full", "1110", {"action_set": "full", "files": []}),
        ("seen", "1000", {"action_set": "pixels", "files": []}),
        ("helped", "1000", {"action_set": "pixels", "files": ["key.txt"]}),
    ]:
        write_run(tmp_path / name, episodes_from({"a": marks}), settings=settings)
    leaderboard = build_leaderboard([tmp_path], compare=("seen", "text"))
    assert [entry.name for entry in board_of(leaderboard, "seen").entries] == ["seen"]
    assert board_of(leaderboard, "seen").comparison.total.only_second == 2
    for written in (to_markdown, to_html, to_csv):
        assert "sets a run in pixels against one in text" in written(leaderboard)
    with pytest.raises(ConfigError, match=r"compared:\n  settings\.files: key\.txt against none$"):
        build_leaderboard([tmp_path], compare=("helped", "text"))
    with pytest.raises(ConfigError, match="action_set: full against paper"):
        build_leaderboard([tmp_path], compare=("full", "text"))


def test_two_runs_can_be_named_for_comparison_unless_their_protocols_differ(runs):
    chosen = build_leaderboard([runs], compare=("weak", runs / "solver"))
    assert board_of(chosen, "weak").comparison.total.only_second == 7
    with pytest.raises(ConfigError, match="max_steps: 30 against 99"):
        build_leaderboard([runs], compare=("weak", "patient"))
    with pytest.raises(ConfigError, match="Did you mean 'strong'"):
        build_leaderboard([runs], compare=("weak", "strnog"))


def test_exported_runs_rank_and_pair_and_equal_scores_share_a_rank(runs, tmp_path):
    Run(runs / "strong").export(tmp_path / "kept/strong")
    board = board_of(build_leaderboard([runs / "strong", tmp_path / "kept"]), "kept/strong")
    assert [(e.name, board.rank(e)) for e in board.entries] == [
        ("kept/strong", 1),
        ("runs/strong", 1),
    ]
    assert board.comparison.total == Paired(8, 0, 0, 2)


def test_markdown(runs):
    text = to_markdown(build_leaderboard([runs]))
    assert "| 1 | strong | hf:model | 80.0 | 49.0–94.3 | 8 / 10 | 0 |" in text
    assert "| – | solver | solver (scripted) | 100.0 |" in text
    assert "| b | 60.0 (3/5) | 20.0 (1/5) | 100.0 (5/5) |" in text
    assert "| AutoWebGLM 6B (published) | 89.3 |" in text.partition("### Published figures")[2]


def test_csv(runs):
    table = {
        (r["kind"], r["run"] or r["policy"], r["task"]): r for r in rows(build_leaderboard([runs]))
    }
    weak = table["measured", "weak", ""]
    assert (weak["rank"], weak["rate"], weak["n"], weak["unscored"]) == ("2", "0.2", "10", "1")
    assert table["scripted", "solver", ""]["rank"] == ""
    assert table["difference", "strong", ""]["p_value"] == "0.125"
    published = table["published", "GPT-4", "56 tasks"]
    assert (published["rate"], published["rank"], published["protocol"]) == ("0.321", "", "")


def test_names_stay_text(tmp_path):
    write_run(tmp_path / "run", episodes_from({"=1+1": "1"}), policy="a|b\n<img src=x> [c](d)")
    leaderboard = build_leaderboard([tmp_path])
    assert r"| a\|b &lt;img src=x&gt; \[c\](d) |" in to_markdown(leaderboard)
    assert rows(leaderboard)[1]["task"] == "'=1+1"


def test_offline_runs_rank_by_step_success(tmp_path):
    steps = Benchmark("autowebbench", write_steps(tmp_path / "en/ind/test.json"))
    evaluate_offline(steps, oracle, tmp_path / "runs/right")
    evaluate_offline(steps, lambda _: "click('B')", tmp_path / "runs/clicks")
    leaderboard = build_leaderboard([tmp_path / "runs"])
    assert "| en/ind | 100.0 (5/5) | 20.0 (1/5) |" in to_markdown(leaderboard)
    assert board_of(leaderboard, "right").comparison.total == Paired(1, 4, 0, 0)


def test_faulty_folders_are_named(runs):
    with pytest.raises(ConfigError, match=r"no run in or below .*missing"):
        build_leaderboard([runs, runs / "missing"])
    with pytest.raises(ConfigError, match="No run is finished"):
        build_leaderboard([runs / "stopped"])
    summary = runs / "weak/summary.json"
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"successes": 11}))
    with pytest.raises(ConfigError, match=r"summary\.json: more successes"):
        build_leaderboard([runs])


def test_the_command_prints_or_writes(runs, tmp_path):
    def awg(*arguments):
        return CliRunner().invoke(build_app(), ["leaderboard", str(runs), *map(str, arguments)])

    awg("--out", tmp_path / "site")
    awg("--out", tmp_path / "one.HTML")
    assert awg().stdout == (tmp_path / "site/leaderboard.md").read_text()
    assert awg("--format", "csv").stdout == (tmp_path / "site/leaderboard.csv").read_text()
    assert (tmp_path / "one.HTML").read_text() == (tmp_path / "site/leaderboard.html").read_text()
