"""Policies: what decides the next action."""

from awg_agents.policies.base import (
    BasePolicy,
    Policy,
    PolicyOptions,
    PolicyUnavailable,
    Reply,
    declared,
)
from awg_agents.policies.loading import env_defaults, load_policy

__all__ = [
    "BasePolicy",
    "Policy",
    "PolicyOptions",
    "PolicyUnavailable",
    "Reply",
    "declared",
    "env_defaults",
    "load_policy",
]
