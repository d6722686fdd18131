"""What the helpdesk's templates require of its tables."""

import re
from decimal import Decimal
from typing import Any

from awg_env.tasks.judge import Allowed, Condition, RowCondition, added, allowed, changed, where
from awg_env.tasks.sandbox.apps.helpdesk.world import PRIORITIES, STATUS_IDS, Ticket

TICKETS = "helpdesk_ticket"
FOLLOWUPS = "helpdesk_followup"

_FIGURE = re.compile(r"£?(\d+(?:\.\d+)?) ?(?:g|grams|GBP)?\.?")


def place_of(ticket: Ticket) -> str:
    return f"helpdesk.test/tickets/{ticket.id}/"


def priority_id(priority: str) -> int:
    return PRIORITIES.index(priority) + 1


def updated(ticket: Ticket, **values: Any) -> Condition:
    return changed(TICKETS, ticket.id, **values)


def commented(ticket: Ticket, comment: object, **values: Any) -> RowCondition:
    """One new follow-up, which logs no time unless the values say so."""
    return added(
        FOLLOWUPS, **{"ticket_id": ticket.id, "comment": comment, "time_spent": None} | values
    )


def moved_to(ticket: Ticket, status: str) -> tuple[Condition, Allowed]:
    """The helpdesk also copies the comment that comes with a status into the resolution."""
    return updated(ticket, status=STATUS_IDS[status]), allowed(TICKETS, "resolution", id=ticket.id)


def opened(**values: Any) -> tuple[Condition, Allowed]:
    """One new ticket, with the follow-up in which the helpdesk repeats its description."""
    ticket = added(TICKETS, status=STATUS_IDS["Open"], on_hold=False, **values)
    first = where("Ticket Opened", lambda title: str(title).startswith("Ticket Opened"))
    return ticket, allowed(FOLLOWUPS, ticket_id=ticket, title=first)


def replied(ticket: Ticket, figure: int | Decimal) -> Condition:
    """A public comment that is this number, with at most a unit beside it."""

    def says_it(comment: object) -> bool:
        match = _FIGURE.fullmatch(str(comment).replace(",", "").strip())
        return match is not None and Decimal(match[1]) == figure

    return commented(ticket, where(str(figure), says_it), public=True)
