"""An evaluation whose agent is an MCP client, and calls in with each action.

To `evaluate` that agent is an ordinary policy, which waits for the next call. So its episodes are
planned, played, stored and resumed like any others.
"""

import queue
from functools import partial
from pathlib import Path
from typing import Any

from awg_agents.evaluate.online import Plan, evaluate
from awg_agents.evaluate.summary import Tally
from awg_agents.rollout import EnvSpec, Execution
from awg_env.actions import Finish
from awg_env.errors import AwgError
from awg_env.observation.fields import Observation
from awg_env.serving.mcp_tools import Notice
from awg_env.threads import in_thread, on_daemon_thread

_A_WEEK = 7 * 24 * 3600.0


class _Left(AwgError):
    """The agent has gone, between two episodes."""


class _Relay:
    """The policy. It passes each observation out, and waits for an action to come in."""

    def __init__(self, name: str) -> None:
        self.__module__, self.__qualname__ = "mcp", name  # A run's record names a policy by these.
        self.shown: queue.SimpleQueue[Observation | Notice] = queue.SimpleQueue()
        self.replies: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        """None says that the agent has gone."""

    def __call__(self, observation: Observation) -> str:
        self.shown.put(observation)
        if (reply := self.replies.get()) is None:
            # It is scored as it stands. Dropping it would give a second try to whoever hangs up.
            self.replies.put(None)
            return f"# The agent left without calling finish.\n{Finish()}"
        return reply


class OutsideRun:
    """Starts the run. Returns once the browser has been tried and the folder is open.

    Args:
        env: The environment.
        out: The run's folder. An unfinished run there is resumed.
        plan: The episodes to play.
        name: The run's record calls the agent "mcp:NAME".
        retry_unscored: Play again the stored episodes that have no score.
    """

    def __init__(
        self, env: EnvSpec, out: Path, plan: Plan, name: str, retry_unscored: bool = False
    ) -> None:
        self._relay = relay = _Relay(name)
        self._over = False
        alone = Execution(num_envs=1, policy_timeout=_A_WEEK)
        play = partial(
            evaluate, env, relay, out, plan, execution=alone, retry_unscored=retry_unscored
        )
        self._run = on_daemon_thread(lambda: play(on_progress=self._between_episodes))
        self._run.add_done_callback(lambda _: relay.shown.put(self._farewell()))
        self._latest = relay.shown.get()
        if self._over:
            self._run.result()

    async def observe(self) -> Observation | Notice:
        """The latest observation. Between episodes, the first of the next."""
        if isinstance(self._latest, Notice) and not self._over:
            return await self._exchange("")
        return self._latest

    async def act(self, reply: str) -> Observation | Notice:
        """Play one step."""
        if isinstance(self._latest, Notice):
            hint = self._latest.text if self._over else "Call observe to get one."
            return Notice(f"No task is under way. {hint}", is_error=True)
        return await self._exchange(reply)

    def close(self) -> dict[str, Any] | None:
        """Score the episode under way, if there is one. Gives the summary of a finished run."""
        self._relay.replies.put(None)
        try:
            return self._run.result()
        except _Left:
            return None

    async def _exchange(self, reply: str) -> Observation | Notice:
        self._relay.replies.put(reply)
        self._latest = await in_thread(self._relay.shown.get)
        return self._latest

    def _between_episodes(self, tally: Tally, planned: int) -> None:
        """The next episode starts only when it is asked for. No score is told before the end."""
        if left := planned - tally.episodes:
            self._relay.shown.put(
                Notice(f"The task has ended. Tasks left: {left}. Call observe for the next.")
            )
            if self._relay.replies.get() is None:
                raise _Left

    def _farewell(self) -> Notice:
        self._over = True
        if error := self._run.exception():
            return Notice(f"The run has stopped: {error}", is_error=True)
        summary = self._run.result()
        return Notice(
            f"No task is left. Solved: {summary['successes']} of {summary['episodes']}, "
            f"with {summary['unscored']} unscored."
        )
