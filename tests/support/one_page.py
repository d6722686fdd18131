"""A suite of a user's own, for tests of session options."""

from dataclasses import replace

from awg_env.tasks import Score, Suite, Task


def one_page_suite(url, script="", **changes):
    """Its one task opens `url` and runs `script`, with `changes` made to the session's options."""

    class Look(Task):
        async def prepare(self, options):
            return replace(options, **changes)

        async def setup(self, session):
            await session.tab.goto(url)
            if script:
                await session.tab.evaluate(script)
            return "Look."

        async def score(self, session, ending):
            return Score(False)

    class OnePage(Suite):
        task_ids = ("look",)

        def task(self, request):
            return Look()

    return OnePage()
