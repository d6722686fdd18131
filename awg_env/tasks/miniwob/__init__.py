"""`AutoWeb-MiniWoB-v0`: the MiniWoB++ tasks, on a virtual clock."""

from awg_env.tasks.miniwob.suite import PAPER_TASKS, MiniWoBSuite, all_tasks

__all__ = ["PAPER_TASKS", "MiniWoBSuite", "all_tasks"]
