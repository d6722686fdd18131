"""A clock that the project sets, so that pages show the same dates in every run."""

from contextvars import ContextVar
from datetime import datetime, tzinfo
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from django.utils import timezone

from awg_env.tasks.sandbox.world import NOW

moment: ContextVar[datetime] = ContextVar("moment", default=NOW)


def now() -> datetime:
    return moment.get()


class _AnyDatetime(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, datetime)


class _Datetime(datetime, metaclass=_AnyDatetime):
    @classmethod
    def now(cls, tz: tzinfo | None = None) -> Any:
        return now().astimezone(tz) if tz else now().replace(tzinfo=None)


def install() -> None:
    """Call this before `django.setup()`: Oscar imports `now` by name."""
    timezone.now = now
    # Django's "3 days ago" asks `datetime` itself, not `timezone`.
    vars(import_module("django.utils.timesince"))["datetime"] = SimpleNamespace(datetime=_Datetime)
    vars(import_module("django.contrib.humanize.templatetags.humanize"))["datetime"] = _Datetime
