"""Playing and fine-tuning in turn: the frame of rejection sampling and DAgger."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from awg_agents.data import Example, write_examples
from awg_agents.data.mixing import apportion
from awg_agents.evaluate import Plan, Run, evaluate
from awg_agents.evaluate.summary import Tally
from awg_agents.rollout import EnvSpec, Job
from awg_agents.support.terminal import progress_bar
from awg_agents.train.config import MODEL, Rounds, TrainConfig
from awg_agents.train.curriculum import LEAST_WEIGHT, ExampleEncoder, Pool, arrange
from awg_agents.train.fitting import counted, fit, say
from awg_agents.train.packing import token_cost
from awg_agents.train.sampler import Sampler, success_by_task, tokens_played
from awg_agents.train.server import load_on
from awg_env.errors import AwgError

Choose = Callable[[list[Run], Mapping[str, int]], tuple[list[Example], Counter[str]]]
"""From all rounds so far and each task's cap on steps: the examples to train on, and counts."""


def train_in_rounds(
    config: TrainConfig, settings: Rounds, start: str, folder: Path, choose: Choose
) -> dict[str, Any]:
    """In each round, play with the latest model, and train it on what `choose` makes of that."""
    env, stage = settings.environment(), folder.name
    weights = dict.fromkeys(env.suite().task_ids, 1 + LEAST_WEIGHT)
    played: list[Run] = []
    reports: list[dict[str, Any]] = []
    spent = 0
    for number in range(1, settings.rounds + 1):
        here = folder / f"round-{number}"
        # Once the examples exist training may have begun, so the episodes must stay as they are.
        if not (here / "examples.jsonl").exists():
            plan = plan_round(settings, number, weights)
            _play(config, settings, env, start, here / "episodes", plan)
        played.append(run := Run(here / "episodes"))
        rates = success_by_task(run.episodes())
        if settings.share == "failing":
            weights |= {task: 1 - rate + LEAST_WEIGHT for task, rate in rates.items()}
        most = settings.max_steps_per_task / max(weights.values())
        caps = {task: max(1, round(most * weight)) for task, weight in weights.items()}
        examples, counts = choose(played, caps)
        write_examples(here / "examples.jsonl", examples)
        say(f"{stage}: round {number}: {counted(dict(+counts))}")

        encoder = ExampleEncoder(config, start)
        units = [items for _, items in Pool(examples, encoder, config.seed).everything()]
        items = arrange(units, settings.micro_batch_size, settings.epochs, config.seed + number)
        episodes = run.episodes(screenshots=bool(config.prompt.screenshots))
        spent += tokens_played(episodes) + token_cost(items, settings.micro_batch_size)
        last = number == settings.rounds or bool(settings.tokens and spent >= settings.tokens)
        out = folder / MODEL if last else here / MODEL
        report = fit(config, settings, start, items, folder=here, out=out)
        report |= {"dropped": dict(encoder.dropped), "success_by_task": rates, "spent": spent}
        reports.append({"round": number, **counts, **report})
        start = str(out)
        if last:
            break
    return {"rounds": reports}


@dataclass(frozen=True)
class _RoundPlan(Plan):
    """Tasks get unequal numbers of seeds, and each seed several tries."""

    seeds: dict[str, int] = field(default_factory=dict)
    repeats: int = 1

    def jobs(self, task_ids: list[str]) -> list[Job]:
        return [
            Job(task, self.seed + offset, attempt=attempt)
            for task in task_ids
            for offset in range(self.seeds[task])
            for attempt in range(self.repeats)
        ]


def plan_round(settings: Rounds, number: int, weights: Mapping[str, float]) -> Plan:
    """A round's episodes, on seeds of its own. Every task gets at least one."""
    problems = settings.tries // settings.repeats * len(weights)
    seeds = {task: 1 + more for task, more in apportion(problems - len(weights), weights).items()}
    first = settings.first_seed + (number - 1) * problems
    return _RoundPlan(settings.tries, first, seeds=seeds, repeats=settings.repeats)


def _play(
    config: TrainConfig, settings: Rounds, env: EnvSpec, start: str, out: Path, plan: Plan
) -> None:
    start = load_on(settings.server, start, config.out, required=settings.rounds > 1)
    # With token ids, a budget counts each common prefix once, as that of rl does.
    exact = settings.tokens is not None
    sampler = Sampler(config, settings, start, env.make().settings.action_set, exact)
    with progress_bar("Playing") as update:

        def show(tally: Tally, planned: int) -> None:
            update(tally.episodes, planned, f"{tally.successes} solved")

        summary = evaluate(
            env,
            sampler,
            out,
            plan,
            execution=settings.execution(),
            retry_unscored=True,
            on_progress=show,
        )
    if summary["unscored"] == summary["episodes"]:
        raise AwgError(
            f"None of the episodes in {out} could be scored: {counted(summary['problems'])}. "
            "Once that is mended, the same command plays them again."
        )
