"""Gymnasium environments for web agents. Importing this registers their ids, and nothing more."""

from awg_env.errors import ActionError, AwgError, ConfigError, EnvFault, MissingDependencyError
from awg_env.observation.fields import Observation
from awg_env.registration import connect, make_async, register_suite

__all__ = [
    "ActionError",
    "AwgError",
    "ConfigError",
    "EnvFault",
    "MissingDependencyError",
    "Observation",
    "connect",
    "make_async",
    "register_suite",
]

register_suite("AutoWeb-Site-v0", "awg_env.tasks.site:SiteSuite")
register_suite("AutoWeb-MiniWoB-v0", "awg_env.tasks.miniwob:MiniWoBSuite")
register_suite("AutoWeb-WebArena-v0", "awg_env.tasks.webarena:WebArenaSuite")
register_suite("AutoWeb-Sandbox-v1", "awg_env.tasks.sandbox:SandboxV1Suite")
register_suite("AutoWeb-Infinity-v0", "awg_env.tasks.infinity:InfinitySuite")
register_suite("AutoWeb-App-v0", "awg_env.tasks.apps:AppSuite")
