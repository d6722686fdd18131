"""Any web application as an environment, with a state of its own in each episode."""

from awg_env.tasks.apps.suite import AppSuite

__all__ = ["AppSuite"]
