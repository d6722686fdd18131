"""The task of `toy_training` in a real browser. Importing this registers `Toy-Press-v0`."""

from dataclasses import replace

from support.tiny_models import WORDS

import awg_env
from awg_env.tasks import Score, Suite, Task

ENV_ID = "support.toy_suite:Toy-Press-v0"
BUTTONS = "".join(f"<button onclick='pressed = innerText'>{word}</button>" for word in WORDS)


class Press(Task):
    def __init__(self, seed):
        self.word = WORDS[seed % 4]

    async def prepare(self, options):
        return replace(options, renewable=True, allowed_origins=(), single_page=True)

    async def setup(self, session):
        await session.tab.goto(f"data:text/html,<script>pressed = ''</script>{BUTTONS}")
        return f"Press the {self.word} button."

    async def score(self, session, ending):
        return Score(await session.tab.evaluate("() => pressed") == self.word)


def expert(observation):
    return f"click('{'ABCD'[WORDS.index(observation['task'].split()[2])]}')"


class PressSuite(Suite):
    task_ids = ("press",)
    max_steps = 1

    def __init__(self, colours=4):
        self.colours = colours

    def task(self, request):
        return Press(request.seed % self.colours)


awg_env.register_suite("Toy-Press-v0", "support.toy_suite:PressSuite")
