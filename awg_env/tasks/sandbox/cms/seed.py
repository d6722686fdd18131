"""Writes a world's journal into Wagtail's tables, with the rows that its migrations would add."""

import hashlib
from datetime import UTC, date, datetime, time
from typing import Any
from uuid import UUID

from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.text import slugify
from wagtail import VERSION
from wagtail.models import Collection, Page
from wagtail.signal_handlers import disable_reference_index_auto_update

from awg_env.tasks.sandbox.cms.models import ArticlePage, EventPage, OpenDayPage, SectionPage
from awg_env.tasks.sandbox.cms.world import (
    EDITOR,
    HOME_ID,
    SECTION_IDS,
    SESSIONS,
    Article,
    Event,
    Journal,
    OpenDay,
    journal_in,
)
from awg_env.tasks.sandbox.project.pristine import OPENING_DAY, insert
from awg_env.tasks.sandbox.shop.seed import insert_user
from awg_env.tasks.sandbox.shop.world import Person
from awg_env.tasks.sandbox.world import World

_LOCALE = 1
# Editors can lock a page, but cannot unlock another's.
_PAGE_RIGHTS = ("add_page", "change_page", "publish_page", "lock_page")
_DOCUMENT_RIGHTS = ("add_document", "change_document", "choose_document")
_OTHER_RIGHTS = (
    "access_admin",
    *(f"{verb}_{noun}" for verb in ("add", "change", "delete") for noun in ("author", "redirect")),
)


def seed(world: World) -> None:
    journal = journal_in(world)
    insert("wagtailcore.Locale", id=_LOCALE, language_code="en-gb")
    for person in (EDITOR, *journal.colleagues):
        insert_user(person, logs_in=person == EDITOR)
    # Until these are dismissed, a badge in the menu pulses.
    news = f"whats-new-in-wagtail-{VERSION[0]}.{VERSION[1]}"
    dismissed = dict.fromkeys(("help", "editor-guide", news), True)
    insert("wagtailusers.UserProfile", user_id=EDITOR.id, dismissibles=dismissed)
    for author in journal.authors:
        insert("cms.Author", id=author.id, name=author.name, email=author.email)
    with disable_reference_index_auto_update():
        _seed_pages(journal)
    insert(
        "wagtailcore.Site",
        hostname="cms.test",
        site_name="Larkfield journal",
        root_page_id=HOME_ID,
        is_default_site=True,
    )
    for path, article in journal.redirects:
        insert("wagtailredirects.Redirect", old_path=path, redirect_page_id=article.id)
    collection = Collection.add_root(name="Root")
    _seed_price_lists(journal, collection)
    _seed_rights(journal, collection)


def _noon(day: date) -> datetime:
    return datetime.combine(day, time(12), UTC)


def _place(page: Any, parent: Any) -> Any:
    """Make a page the last child of another, in memory. `add_child` takes dozens of queries."""
    parent.numchild += 1
    page.depth = parent.depth + 1
    page.path = Page._get_path(parent.path, page.depth, parent.numchild)
    page.slug = slugify(page.title)
    page.url_path = f"{parent.url_path}{page.slug}/"
    return _complete(page)


def _complete(page: Any) -> Any:
    """Fill in what `save` would."""
    page.pk = page.id
    page.content_type = ContentType.objects.get_for_model(page)
    page.draft_title = page.title
    page.locale_id = _LOCALE
    page.translation_key = UUID(int=page.id)
    return page


def _seed_pages(journal: Journal) -> None:
    root = _complete(Page(id=1, title="Root", slug="root", path="0001", depth=1, url_path="/"))
    home = _place(SectionPage(id=HOME_ID, title="Larkfield journal"), root)
    sections = {
        title: _place(SectionPage(id=number, title=title), home)
        for title, number in SECTION_IDS.items()
    }
    for article in journal.articles:
        _seed_article(article, sections[article.section])
    for event in journal.events:
        _seed_event(event, sections["Events"])
    for open_day in journal.open_days:
        _seed_open_day(open_day, sections["Events"])
    root.save_base()
    for section in (home, *sections.values()):
        _revise(section, EDITOR, OPENING_DAY)
        section.save_base()


def _revise(page: Any, editor: Person, at: datetime) -> None:
    """Record the page as it now stands in its history, and as published if it is live."""
    page.owner_id = page.owner_id or editor.id
    revision = insert(
        "wagtailcore.Revision",
        content_type_id=page.content_type_id,
        base_content_type=page.get_base_content_type(),
        object_id=str(page.id),
        object_str=page.title,
        created_at=at,
        user_id=editor.id,
        content=page.serializable_data(),
    )
    actions = ["wagtail.edit" if page.latest_revision_id else "wagtail.create"]
    page.latest_revision, page.latest_revision_created_at = revision, at
    page.has_unpublished_changes = not page.live
    if page.live:
        actions.append("wagtail.publish")
        page.live_revision, page.last_published_at = revision, at
        page.first_published_at = page.first_published_at or at
    for action in actions:
        insert(
            "wagtailcore.PageLogEntry",
            page_id=page.id,
            content_type_id=page.content_type_id,
            label=page.title,
            action=action,
            timestamp=at,
            user_id=editor.id,
            revision=revision,
            content_changed=action != "wagtail.publish",
        )


def _seed_article(article: Article, section: Any) -> None:
    page = ArticlePage(
        id=article.id,
        title=article.title,
        live=article.live,
        author_id=article.author.id,
        day=article.day,
        product=article.product.title,
        quoted_price=article.quoted_price,
        # As the editor writes it, so that saving a page leaves its text as it was.
        body=f'<p data-block-key="start">{article.body}</p>',
    )
    _revise(_place(page, section), article.editor, _noon(article.day))
    page.save_base(force_insert=(Page,))


def _seed_event(event: Event, section: Any) -> None:
    page = _place(
        EventPage(id=event.id, title=event.title, town=event.town, day=event.day), section
    )
    for version in event.versions:
        page.fee, page.places = version.fee, version.places
        _revise(page, version.editor, version.saved)
    if event.locked_by:
        page.locked, page.locked_by_id = True, event.locked_by.id
        page.locked_at = event.versions[-1].saved
    page.save_base(force_insert=(Page,))


def _seed_open_day(open_day: OpenDay, section: Any) -> None:
    page = _place(OpenDayPage(id=open_day.id, title=open_day.title), section)
    page.save_base(force_insert=(Page,))
    fields = (("Name", "singleline"), ("Session", "dropdown"), ("Guests", "number"))
    for position, (label, kind) in enumerate(fields):
        insert(
            "cms.FormField",
            page_id=page.id,
            sort_order=position,
            label=label,
            clean_name=label.lower(),
            field_type=kind,
            choices=",".join(SESSIONS) if kind == "dropdown" else "",
        )
    _revise(page, EDITOR, OPENING_DAY)
    page.save_base()
    for booking in open_day.bookings:
        sent = {"name": booking.person.name, "session": booking.session, "guests": booking.guests}
        insert("wagtailforms.FormSubmission", booking.made, page_id=page.id, form_data=sent)


def _seed_price_lists(journal: Journal, collection: Any) -> None:
    for price_list in journal.price_lists:
        content = price_list.text.encode()
        name = f"documents/{slugify(price_list.title)}.txt"
        insert(
            "wagtaildocs.Document",
            _noon(price_list.issued),
            id=price_list.id,
            title=price_list.title,
            file=default_storage.save(name, ContentFile(content)),
            # Wagtail would otherwise write these two when the file is first opened.
            file_size=len(content),
            file_hash=hashlib.sha1(content, usedforsecurity=False).hexdigest(),
            collection=collection,
        )


def _seed_rights(journal: Journal, collection: Any) -> None:
    rights = Permission.objects
    editors = Group.objects.create(name="Editors")
    editors.user_set.add(EDITOR.id, *(person.id for person in journal.colleagues))
    editors.permissions.add(*rights.filter(codename__in=_OTHER_RIGHTS))
    for right in rights.filter(codename__in=_PAGE_RIGHTS):
        insert("wagtailcore.GroupPagePermission", group=editors, page_id=HOME_ID, permission=right)
    for right in rights.filter(codename__in=_DOCUMENT_RIGHTS):
        owner = {"group": editors, "collection": collection}
        insert("wagtailcore.GroupCollectionPermission", permission=right, **owner)
