"""Chromium, behind the few classes that tasks need. Only this package imports Playwright."""

from awg_env.browser.runtime import run
from awg_env.browser.session.options import SessionOptions
from awg_env.browser.session.session import Session
from awg_env.browser.session.tab import ScriptError, Tab

__all__ = ["ScriptError", "Session", "SessionOptions", "Tab", "run"]
