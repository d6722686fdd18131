"""`python -m benchmarks.variety data` and `report`: the Python of `benchmarks/variety.sh`."""

import sys
from functools import cache
from itertools import product
from pathlib import Path

from awg_agents.data import Example, read_examples, write_examples
from awg_agents.data.demos import collect_demonstrations
from awg_agents.evaluate import Run
from awg_agents.report.statistics import Outcomes, Rate, paired_by_task
from awg_agents.rollout import EnvSpec, Execution
from awg_env.files import read_yaml
from benchmarks.charts import OURS, SECOND, figure, percents, point, save

RESULTS = Path("benchmarks/results/variety")
DATA = Path("runs/variety/data")
OBSERVED = {"scope": "page", "memory": False, "max_html_chars": 30_000}
TESTS = {"held-out": "Held-out templates", "unseen-app": "Trac, which no model saw"}
POLICIES = {"random": "Random", "untuned": "Untuned"}
POLICIES |= {name: f"{name.title()} templates" for name in ("10", "50", "all")}
POLICIES |= {"rl": "Then GRPO"}


def data() -> None:
    """The fewer templates a model has, the more episodes of each it needs for the same tokens."""
    seen = read_yaml("configs/variety.yaml")["rl"]["env_args"]["app"]
    suite = EnvSpec("AutoWeb-App-v0", {"app": seen, "task": "train"}).suite()
    # One random draw of 50, which is kept so that it outlasts changes to the templates.
    drawn = (RESULTS / "templates.txt").read_text().split()
    # A chain only joins other templates. It adds no variety, and would take half of the tokens.
    every = [name for name in suite.task_ids if "chain" not in suite.groups(name)]
    chosen = {"10": drawn[:10], "50": drawn, "all": every}
    near = dict.fromkeys(every, 2) | dict.fromkeys(drawn, 4) | dict.fromkeys(drawn[:10], 20)
    home = dict.fromkeys(every[::2], 1) | {name: near[name] // 4 for name in drawn}
    examples: list[Example] = []
    for start, seed, episodes in ("near", 1_000_000, near), ("home", 1_100_000, home):
        env = EnvSpec("AutoWeb-App-v0", {"app": seen, "start": start, **OBSERVED})
        out, alone = DATA / f"{start}.jsonl", Execution(num_envs=1)
        print(collect_demonstrations(env, out, episodes=episodes, first_seed=seed, execution=alone))
        examples += (
            example
            for example in read_examples(out)
            if example.location.seed - seed < episodes.get(example.location.task_id, 0)
        )
    for name, templates in chosen.items():
        own = (example for example in examples if example.location.task_id in templates)
        write_examples(DATA / f"{name}.jsonl", own)
    (DATA / "all.txt").write_text(",".join(every))


@cache
def _outcomes(test: str, policy: str, start: str) -> Outcomes:
    name = test if (policy, start) == ("rl", "near") else f"{test}-{policy}-{start}"
    return {episode.key: episode.success for episode in Run(RESULTS / name).episodes()}


def report() -> None:
    picture, panels = figure(2, sharey=True)
    rows = {policy: [label] for policy, label in POLICIES.items()}
    for panel, (test, title) in zip(panels, TESTS.items(), strict=True):
        for start, colour, shift in ("near", OURS, -0.1), ("home", SECOND, 0.1):
            for place, policy in enumerate(POLICIES):
                outcomes = _outcomes(test, policy, start)
                rate = Rate(sum(map(bool, outcomes.values())), len(outcomes))
                rows[policy].append("{:.0f} ({:.0f}–{:.0f})".format(*percents(rate)))
                label = f"From {start}" if policy == "all" else None
                point(panel, place + shift, rate, colour, label)
        panel.set_xticks(range(len(POLICIES)), [n.replace(" ", "\n") for n in POLICIES.values()])
        panel.set(title=title, ylim=(-3, 65))
    panels[0].set(ylabel="Success (%), with 95% intervals")
    panels[0].legend(loc="upper left", frameon=False)
    save(picture, Path("docs/images/variety.svg"))
    print(*(f"| {' | '.join(row)} |" for row in rows.values()), sep="\n")

    for test, (first, second) in product(TESTS, [("50", "10"), ("all", "50"), ("rl", "all")]):
        pair, _ = paired_by_task(*(_outcomes(test, name, "near") for name in (first, second)))
        low, high = (100 * share for share in pair.interval)
        print(f"{test}, {first} over {second}: {pair.difference:+.0%} ({low:+.0f} to {high:+.0f})")


if __name__ == "__main__":
    {"data": data, "report": report}[sys.argv[1]]()
