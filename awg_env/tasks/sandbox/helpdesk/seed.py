"""Writes a world's tickets and knowledge base into django-helpdesk's tables."""

from datetime import UTC, datetime, time, timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.text import slugify

from awg_env.tasks.sandbox.helpdesk.world import (
    AGENT,
    CHECKLIST,
    PRIORITIES,
    QUEUE_IDS,
    STATUS_IDS,
    Desk,
    Ticket,
    helpdesk_in,
)
from awg_env.tasks.sandbox.project.pristine import OPENING_DAY, insert
from awg_env.tasks.sandbox.shop.seed import insert_user
from awg_env.tasks.sandbox.shop.world import MANAGER
from awg_env.tasks.sandbox.world import World


def seed(world: World) -> None:
    desk = helpdesk_in(world)
    for person in (AGENT, *desk.colleagues):
        insert_user(person, logs_in=person == AGENT, is_staff=True)
    # The shop's manager is staff too, so a ticket can be given to them.
    for person in (MANAGER, AGENT, *desk.colleagues):
        insert("helpdesk.UserSettings", user_id=person.id, login_view_ticketlist=False)
    for title, number in QUEUE_IDS.items():
        insert(
            "helpdesk.Queue",
            id=number,
            title=title,
            slug=slugify(title),
            email_address=f"{title.lower()}@example.org",
            enable_notifications_on_email_events=True,
        )
    for ticket in desk.tickets:
        _seed_ticket(ticket)
    _seed_knowledge_base(desk)


def _seed_ticket(ticket: Ticket) -> None:
    request = ticket.request
    insert(
        "helpdesk.Ticket",
        ticket.created,
        id=ticket.id,
        title=request.title,
        queue_id=QUEUE_IDS[ticket.queue],
        submitter_email=ticket.submitter.email,
        description=f"{request.text} Regards, {ticket.submitter.name}",
        assigned_to_id=ticket.owner.id if ticket.owner else None,
        status=STATUS_IDS[ticket.status],
        resolution=None if ticket.unresolved else "Nothing more to do.",
        priority=PRIORITIES.index(ticket.priority) + 1,
        # The forms keep only the day, so any other time would change whenever one is saved.
        due_date=datetime.combine(ticket.due, time(), UTC),
        secret_key=f"{ticket.created:%S%M%H%j}",
    )
    owner = {"ticket_id": ticket.id}
    if request.delivered:
        opened = insert(
            "helpdesk.FollowUp", title="Ticket opened", date=ticket.created, public=True, **owner
        )
        name, content = f"{request.reference}.txt", ContentFile(request.attachment.encode())
        insert(
            "helpdesk.FollowUpAttachment",
            followup=opened,
            file=default_storage.save(f"helpdesk/attachments/{name}", content),
            filename=name,
            mime_type="text/plain",
            size=content.size,
        )
    for position, followup in enumerate(ticket.followups, start=1):
        assert followup.author is not None
        insert(
            "helpdesk.FollowUp",
            title="Comment",
            date=ticket.created + timedelta(hours=7 * position),
            comment=followup.comment,
            public=followup.public,
            user_id=followup.author.id,
            time_spent=timedelta(minutes=followup.minutes) or None,
            **owner,
        )
    for other in ticket.depends_on:
        insert("helpdesk.TicketDependency", depends_on_id=other.id, **owner)
    # No task starts done, since the helpdesk unticks them all when a ticket is assigned.
    if ticket.queue == "Returns":
        checklist = insert("helpdesk.Checklist", id=ticket.id, name="Return", **owner)
        for position, task in enumerate(CHECKLIST):
            insert(
                "helpdesk.ChecklistTask", checklist=checklist, description=task, position=position
            )


def _seed_knowledge_base(desk: Desk) -> None:
    specialists = (f"- {brand}: {person.name}" for brand, person in desk.specialists)
    periods = (f"- {category}: {days} days" for category, days in desk.return_days)
    shelves = {
        "Team handbook": (
            ("Writing replies", "What tone do we use?", "Be brief, and say what happens next."),
            ("Brand specialists", "Who answers questions about a brand?", "\n".join(specialists)),
        ),
        "Customer policies": (
            ("Refunds", "How much is refunded?", "What was paid for each item that broke."),
            ("Return periods", "How long after ordering can goods go back?", "\n".join(periods)),
        ),
    }
    for name, articles in shelves.items():
        category = insert(
            "helpdesk.KBCategory", name=name, title=name, slug=slugify(name), description=""
        )
        for position, (title, question, answer) in enumerate(articles):
            insert(
                "helpdesk.KBItem",
                category=category,
                title=title,
                question=question,
                answer=answer,
                order=position,
                last_updated=OPENING_DAY,
            )
