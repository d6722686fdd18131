"""Checking a deployment before a run: its sites, logins, REST API, reset service and judge."""

import asyncio
from collections.abc import Awaitable, Collection, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from awg_env.browser import SessionOptions
from awg_env.errors import AwgError, ConfigError, EnvFault
from awg_env.tasks.sites import Website, logged_in, request
from awg_env.tasks.webarena.deployments import Deployment
from awg_env.tasks.webarena.judge import Judge, Question
from awg_env.tasks.webarena.restore import service_status
from awg_env.tasks.webarena.scoring import Shop

_SITE_TIMEOUT = 30.0


@dataclass(frozen=True)
class Needs:
    """The names of the sites that a run opens and logs in to, and whether it calls the shop."""

    sites: Collection[str]
    logins: Collection[str]
    shop_api: bool
    thorough: bool = False
    """Also try the reset service and the judge's verdicts, and hold every site to its address."""


async def examine(
    deployments: Sequence[Deployment], judge: Judge | None, needs: Needs, options: SessionOptions
) -> dict[str, str | AwgError]:
    """For each site, reset service and judge, what was found or the error. Nothing is restored."""
    checks: dict[str, Awaitable[str]] = {}
    for number, deployment in enumerate(deployments, 1):
        suffix = f" {number}" if len(deployments) > 1 else ""
        for name in needs.sites:
            checks[name.upper() + suffix] = _site(deployment.sites[name], needs, options)
        if needs.thorough and deployment.hook and deployment.hook.url:
            checks[f"FULL_RESET{suffix}"] = service_status(deployment.hook.url)
    if judge:
        checks["judge"] = _judge(judge, needs.thorough)
    return dict(zip(checks, await asyncio.gather(*map(_outcome, checks.values())), strict=True))


async def require_ready(
    deployments: Sequence[Deployment], judge: Judge | None, needs: Needs, options: SessionOptions
) -> None:
    """Raise one error that names every site, login or judge that would fail a run."""
    found = await examine(deployments, judge, needs, options)
    if failed := {name: each for name, each in found.items() if isinstance(each, AwgError)}:
        outage = all(isinstance(error, EnvFault) for error in failed.values())
        lines = "".join(f"\n  {name}: {error}" for name, error in failed.items())
        raise (EnvFault if outage else ConfigError)(f"No episode was started, because of:{lines}")


async def _outcome(check: Awaitable[str]) -> str | AwgError:
    try:
        return await check
    except AwgError as error:
        return error


async def _site(site: Website, needs: Needs, options: SessionOptions) -> str:
    response = await request("GET", site.url, options, timeout=_SITE_TIMEOUT)
    # A site with no known account may well refuse or redirect a visitor.
    strict = needs.thorough or site.account is not None
    if response.is_server_error or (strict and response.is_error):
        raise EnvFault(f"{site.url} answered {response.status_code}.")
    target = urlsplit(urljoin(site.url, response.headers.get("Location", ""))).netloc
    # The commonest fault of a new deployment. URL checks would all fail.
    if strict and target != urlsplit(site.url).netloc:
        raise ConfigError(
            f"{site.url} redirects to {target}. Set the site's own base URL to {site.url}, as "
            "docs/webarena.md shows, or configure the address that it redirects to."
        )
    detail = f"{site.url} is up"
    if site.name in needs.logins:
        await logged_in(site, options)
        detail += f", logged in as {site.account.username}" if site.account else ""
    if site.name == "shopping" and needs.shop_api:
        await Shop(site.url, options).latest_order_url()
        detail += ", its REST API answers"
    return detail


async def _judge(judge: Judge, thorough: bool) -> str:
    intent = "What is the capital of France?"
    if not await judge.accepts(Question(intent, "Paris", "it is paris")) and thorough:
        raise ConfigError("It rejected a right answer. Use a stronger judge.")
    if thorough and await judge.accepts(Question(intent, "Paris", "it is lima")):
        raise ConfigError("It accepted a wrong answer. Use a stronger judge.")
    return "tells a right answer from a wrong one"
