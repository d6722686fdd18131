"""A task that a tiny random model learns in seconds: press the button that a colour stands for."""

import asyncio
import json

import torch
from support.tiny_models import WORDS

from awg_agents.data import Example, Location
from awg_agents.models.local import LocalModel
from awg_agents.policies import PolicyOptions
from awg_agents.policies.language import LanguagePolicy
from awg_agents.train import TrainConfig

IDS = "ABCD"
PAGE = (
    "< " + " ".join(f"<button[{id}]| {word}>" for id, word in zip(IDS, WORDS, strict=True)) + " >"
)
RL = {
    "env": "support.toy_suite:Toy-Press-v0",
    "groups": 4,
    "batch_size": 4,
    "micro_batch_size": 5,
    "learning_rate": 1e-3,
    "max_new_tokens": 12,
    "num_envs": 2,
    "eval_episodes": 0,
}


def example(colour, number=0, stage="complex", task_id="press", **changes):
    fields = {
        "stage": stage,
        "site": "toy",
        "language": "en",
        "origin": "rule",
        "author": "test",
        "observation": {"task": f"Press the {WORDS[colour]} button.", "html": PAGE},
        "answer": f"click('{IDS[colour]}')",
        "trace": f"{task_id} {stage} {colour} {number}",
        "location": Location(task_id=task_id),
    }
    return Example(**fields | changes)


def examples(count, stage="complex"):
    return [example(number % 4, number, stage) for number in range(count)]


def config(model, out, **sections):
    base = {"prompt": {"show_url": False}, "hardware": {"device": "cpu", "precision": "fp32"}}
    sections["hardware"] = base["hardware"] | sections.get("hardware", {})
    return TrainConfig.model_validate(base | {"model": model, "out": out} | sections)


def stats(model):
    return json.loads((model.parent / "stats.json").read_text())


def updates(model):
    log = json.loads((model.parent / "log.json").read_text())["log"]
    return [entry for entry in log if "loss" in entry]


def accuracy(model, temperature=0.0, n=1, colours=4, constrain=False):
    """The share of replies that are right, through the policy that users would load."""
    options = PolicyOptions(temperature=temperature, max_new_tokens=12, constrain=constrain)
    # In float32 on every processor, since exact text is compared.
    policy = LanguagePolicy(LocalModel.load(str(model), dtype=torch.float32), options)

    async def ask():
        cases = examples(colours)
        replies = await asyncio.gather(*(policy.sample(case.observation, n) for case in cases))
        pairs = zip(cases, replies, strict=True)
        return sum(reply.text == case.answer for case, drawn in pairs for reply in drawn) / (
            colours * n
        )

    return asyncio.run(ask())
