"""The sandbox: tasks on real web applications that run locally, judged by their databases."""

from awg_env.tasks.sandbox.suite import SandboxV1Suite

__all__ = ["SandboxV1Suite"]
