"""What the journal's templates require of Wagtail's tables."""

from typing import Any

from awg_env.tasks.judge import Allowed, Condition, Test, added, allowed, changed, where
from awg_env.tasks.sandbox.apps.cms.world import Article, Event

PAGES = "wagtailcore_page"

_REVISIONS = (
    "latest_revision_id", "latest_revision_created_at", "live_revision_id", "last_published_at",
)  # fmt: skip

Parts = tuple[Condition | Allowed, ...]


def published(page: Article | Event, **values: Any) -> Parts:
    """A live page's fields have these values. Its table changes only when it is published."""
    table = "cms_eventpage" if isinstance(page, Event) else "cms_articlepage"
    fields = (changed(table, {"page_ptr_id": page.id}, **{k: v}) for k, v in values.items())
    # A draft that is left on top shows in `has_unpublished_changes`, which is not among these.
    return (*fields, allowed(PAGES, *_REVISIONS, id=page.id))


def directly_in(section: str) -> Test:
    """The `url_path` of a section's child."""
    parents = ["", "larkfield-journal", section.lower()]
    return where(f"a path in {section}", lambda path: path.split("/")[:-2] == parents)


def new_event(title: str, **values: Any) -> Parts:
    """A published event in the Events section. An alias would follow its original, so is none."""
    page = added(
        PAGES,
        title=title,
        url_path=directly_in("Events"),
        live=True,
        has_unpublished_changes=False,
        alias_of_id=None,
    )
    return page, added("cms_eventpage", page_ptr_id=page, **values)
