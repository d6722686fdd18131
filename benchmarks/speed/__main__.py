"""`python -m benchmarks.speed`: install the peers, play every system in turn, and report.

It needs Debian's `chromium-driver` for Farama, what Kanboard needs, and a checkout of
WebArena-Infinity in `AWG_INFINITY_ROOT`. `--only` leaves out what it does not name.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.machine import browser_path, serving
from benchmarks.speed import report
from benchmarks.speed.applications import open_to_peers
from benchmarks.speed.workload import APPLICATIONS, EPISODES, INFINITY, MINED, SANDBOX

ROOT = Path(__file__).parents[2]
PEERS = {"browsergym": "browsergym-miniwob==0.14.3", "farama": "miniwob==1.1.0"}
OLD_RULES = "1b507ad"
"""The last release that had the first page rules."""

_ON_APPLICATIONS = {"floor": 3, "ours": 3, "old rules": 2, "browsergym": 1}
COUNTS = {
    MINED: _ON_APPLICATIONS,
    SANDBOX: {"screenshot": 3} | _ON_APPLICATIONS,
    INFINITY: _ON_APPLICATIONS,
    None: {"screenshot": 10, "ours": 10, "floor": 10, "farama": 5, "browsergym": 1},
}
"""Each system's episodes of a target in a round. The slower a system, the fewer."""


def _command(system: str, folder: Path) -> list[str]:
    """What starts a system's player, after installing what it needs into `folder`."""
    if system not in PEERS:
        module = "play_floor" if system == "floor" else "play_ours"
        return [sys.executable, "-P", "-m", f"benchmarks.speed.{module}", system]
    home = folder / system
    if not (home / "installed").exists():
        typer.echo(f"Installing {PEERS[system]} into {home}", err=True)
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", PEERS[system]], check=True)
        (home / "installed").touch()
    if system == "farama":
        if not (driver := shutil.which("chromedriver")):
            raise typer.BadParameter("Farama needs chromedriver: apt-get install chromium-driver")
        # Given both, Selenium looks nothing up on the network.
        os.environ["MINIWOB_CHROME_BINARY"] = os.environ["AWG_BROWSER"]
        os.environ["MINIWOB_CHROMEDRIVER"] = driver
    return [str(home / "bin/python"), "-m", f"benchmarks.speed.play_{system}"]


@contextmanager
def _player(system: str, folder: Path) -> Iterator[Callable[[str, int], dict[str, float]]]:
    """A system's own process, which waits while the others play."""
    command, paths = _command(system, folder), [ROOT]
    if system == "old rules":
        archive, paths = folder / f"{OLD_RULES}.tar", [folder / OLD_RULES, ROOT]
        subprocess.run(
            ["git", "archive", "-o", archive, OLD_RULES, "awg_env"], cwd=ROOT, check=True
        )
        shutil.unpack_archive(archive, paths[0])
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    pipe = subprocess.PIPE
    player = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, env=env, text=True, start_new_session=True
    )

    def play(target: str, episodes: int) -> dict[str, float]:
        assert player.stdin
        assert player.stdout
        print(target, episodes, file=player.stdin, flush=True)
        if not (answer := player.stdout.readline()):
            raise SystemExit(f"{report.SYSTEMS[system]} failed on {target}.")
        return dict(json.loads(answer))

    try:
        yield play
    finally:
        with suppress(subprocess.TimeoutExpired):
            player.communicate(timeout=15)
        # Where the browser is started by a script, as on Debian, chromedriver leaves it behind.
        with suppress(ProcessLookupError):
            os.killpg(player.pid, signal.SIGKILL)


def _rounds(targets: list[str], folder: Path, rounds: int) -> Iterator[report.Samples]:
    """The figures so far, after each round. The systems take turns on each target, so that a
    machine which speeds up or slows down does so for all."""
    samples: report.Samples = defaultdict(lambda: defaultdict(list))
    counts = {t: COUNTS[APPLICATIONS[t].env_id if t in APPLICATIONS else None] for t in targets}
    with ExitStack() as stack:
        pages = stack.enter_context(serving(Path(str(files("miniwob"))) / "html"))
        os.environ["MINIWOB_URL"] = f"{pages}miniwob/"
        stack.enter_context(open_to_peers([name for name in targets if name in APPLICATIONS]))
        systems = {system for each in counts.values() for system in each}
        players = {system: stack.enter_context(_player(system, folder)) for system in systems}
        for number in range(1, rounds + 1):
            for target in targets:
                typer.echo(f"Round {number} of {rounds}: {target}", err=True)
                for system, episodes in counts[target].items():
                    for work, value in players[system](target, episodes).items():
                        samples[system][f"{work} {target}"].append(value)
            yield samples


def main(
    out: Annotated[Path, typer.Option(help="For the peers and the results.")] = Path("runs/speed"),
    rounds: Annotated[int, typer.Option(min=1)] = 3,
    only: Annotated[str, typer.Option(help="Applications or MiniWoB++ tasks, with commas.")] = "",
) -> None:
    known = [*APPLICATIONS, *EPISODES]
    targets = only.split(",") if only else known
    if unknown := set(targets) - set(known):
        raise typer.BadParameter(f"There is no {min(unknown)!r}. Choose from {', '.join(known)}.")
    os.environ["AWG_BROWSER"] = browser_path()
    (out := out.absolute()).mkdir(parents=True, exist_ok=True)
    for samples in _rounds(targets, out, rounds):
        (out / "samples.json").write_text(json.dumps(samples, indent=1))
        (out / "tables.md").write_text(report.tables(samples))
        report.chart(samples, out / "speed.svg")
    typer.echo((out / "tables.md").read_text())


if __name__ == "__main__":
    typer.run(main)
