"""Any suite as an `environment_factory` for TRL's own `GRPOTrainer`."""

import asyncio
import functools
import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import MISSING, fields
from typing import Any, Self

from awg_agents.rollout import FIRST_TRAINING_SEED, EnvSpec, for_training
from awg_agents.rollout.envs import playable
from awg_env.actions import Action, Finish, tool_reply
from awg_env.actions.definitions import actions_in
from awg_env.errors import ConfigError, EnvFault, unknown_name
from awg_env.serving.text import HOW_TO_ACT, as_tool_result
from awg_env.tasks.base import require_trainable
from awg_env.threads import shared_loop

__all__ = ["EnvironmentFactory"]

_OVER = "The task has ended. Call no more tools."


class EnvironmentFactory:
    """Pass it as `environment_factory`, and its `rows()` as the dataset.

    Args:
        env: A local or served environment. Test tasks and evaluation's seeds are refused.
        actions: The names of the actions that become tools. By default, all of the environment's.
    """

    def __init__(self, env: EnvSpec, actions: Sequence[str] | None = None) -> None:
        self._spec = for_training(env)
        model = self._spec.make()
        self._suite = model.suite
        if any(map(self._suite.locks, self._suite.task_ids)):
            raise ConfigError(
                "TRL plays a group's episodes side by side, and these tasks would change each "
                "other's sites. Use a suite whose episodes share nothing, such as the sandbox."
            )
        if model.settings.screenshot:
            raise ConfigError(
                "TRL's tools are given text only. Leave out screenshot=True, the pixels actions "
                "and any dialect, or train on screenshots with `awg train rl`."
            )
        kinds = {kind.name: kind for kind in actions_in(model.settings.action_set)}
        for name in actions or ():
            if name not in kinds:
                raise unknown_name("action", name, kinds)
        # TRL looks for tools on the class, and names the reward after it.
        tools = {name: _tool(kinds[name]) for name in actions or kinds}
        self._type = type("WebTask", (_Environment,), tools)
        self._made: list[_Environment] = []

    def __call__(self) -> Any:
        """A new environment. TRL keeps one for each episode of a batch."""
        self._made.append(made := self._type(self._spec))
        return made

    def rows(self, per_task: int, first_seed: int = FIRST_TRAINING_SEED) -> list[dict[str, Any]]:
        """Rows for `datasets.Dataset.from_list`. A group of episodes plays each.

        Args:
            per_task: How many seeds each task gets.
            first_seed: The lowest of them.
        """
        require_trainable(self._suite, self._suite.task_ids, first_seed)
        rules = f"{HOW_TO_ACT} {self._suite.agent_rules()}".strip()
        # TRL appends what `reset` returns to the last message.
        prompt = [{"role": "system", "content": rules}, {"role": "user", "content": ""}]
        return [
            {"prompt": prompt, "task": task_id, "seed": seed}
            for seed in range(first_seed, first_seed + per_task)
            for task_id in self._suite.task_ids
        ]

    @staticmethod
    def if_scored(reward: Callable[..., Any]) -> Callable[..., Any]:
        """A reward function of your own, made to give None too where an episode is unscored.

        TRL would otherwise add it to a 0, as if the task had failed.
        """

        @functools.wraps(reward)
        async def paid(**arguments: Any) -> list[Any]:
            values = reward(**arguments)
            values = await values if inspect.isawaitable(values) else values
            pairs = zip(values, arguments["environments"], strict=True)
            return [None if await env.get_reward() is None else value for value, env in pairs]

        return paid

    def close(self) -> None:
        """Close every environment that was made."""
        while self._made:
            shared_loop("rollout").run(self._made.pop()._env.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Environment:
    """Every public method but `reset` and `get_reward` would become a tool."""

    def __init__(self, spec: EnvSpec) -> None:
        self._env = playable(spec)
        self._over = True
        self._reward: float | None = None
        self._in_order = asyncio.Lock()  # TRL starts all the calls of one turn at once.

    def reset(self, task: str | None = None, seed: int | None = None, **row: Any) -> str:
        if task is None or seed is None:
            raise ConfigError(
                "Each row needs a task and a seed, so that a group's episodes face one problem. "
                "Make the dataset from EnvironmentFactory.rows()."
            )
        require_trainable(self._env.suite, [task], seed)
        try:
            starting = self._env.reset(seed=seed, options={"task": task})
            observation, _ = shared_loop("rollout").run(starting)
        except EnvFault:
            self._over, self._reward = True, None
            return _OVER
        self._over, self._reward = False, 0.0
        return as_tool_result(observation, with_task=True)

    async def get_reward(self) -> float | None:
        """None for an episode that could not be scored, which TRL leaves out of its group."""
        # TRL stops at a reply without a call, or at a length. The page is then judged as it is.
        await self._step(str(Finish()))
        return self._reward

    async def _step(self, reply: str) -> str:
        async with self._in_order:
            if self._over:
                return _OVER
            # TRL shows an exception to the model and goes on, so it must leave no reward behind.
            earned, self._reward, self._over = self._reward or 0.0, None, True
            observation, reward, terminated, truncated, info = await self._env.step(reply)
            self._over = terminated or truncated
            self._reward = earned + float(reward) if info.get("scored", True) else None
            return _OVER if self._over else as_tool_result(observation)


def _tool(kind: type[Action]) -> Callable[..., Awaitable[str]]:
    """A method whose signature and docstring are the action's, as transformers reads them."""

    async def tool(self: _Environment, /, **arguments: Any) -> str:
        return await self._step(tool_reply(kind.name, arguments))

    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)]
    lines = []
    for field in fields(kind):
        default = inspect.Parameter.empty if field.default is MISSING else field.default
        named = inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY)
        parameters.append(named.replace(default=default, annotation=field.type))
        lines.append(f"    {field.name}: The {field.name.replace('_', ' ')}.")
    tool.__name__ = tool.__qualname__ = kind.name
    tool.__doc__ = "\n".join([str(kind.__doc__), *(["", "Args:", *lines] if lines else [])])
    tool.__annotations__ = {field.name: field.type for field in fields(kind)}
    tool.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return tool
