"""The journal's page types, as a Wagtail project defines them."""

from typing import Any, ClassVar

from django import forms
from django.db import models
from modelcluster.fields import ParentalKey
from wagtail.admin.panels import FieldPanel, InlinePanel
from wagtail.contrib.forms.models import AbstractForm, AbstractFormField
from wagtail.fields import RichTextField
from wagtail.models import Page
from wagtail.search import index

from awg_env.tasks.sandbox.words import TOWNS


def _day_panel() -> FieldPanel:
    # The month that Wagtail's own calendar shows after typing depends on a timer.
    return FieldPanel("day", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))


class _JournalPage:
    # Wagtail would name several kinds of parent in an order that differs between processes.
    parent_page_types = ("cms.SectionPage",)
    # The editor's preview reloads on a timer, so an observation would depend on when it was taken.
    preview_modes: ClassVar[list[Any]] = []


class Author(index.Indexed, models.Model):
    name = models.CharField(max_length=80)
    email = models.EmailField()

    search_fields = (index.SearchField("name"), index.AutocompleteField("name"))

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return str(self.name)


class SectionPage(_JournalPage, Page):
    is_creatable = False


class ArticlePage(_JournalPage, Page):
    author = models.ForeignKey(Author, on_delete=models.PROTECT, related_name="+")
    day = models.DateField("date")
    product = models.CharField("featured product", max_length=80, blank=True)
    quoted_price = models.DecimalField(max_digits=7, decimal_places=2, null=True, blank=True)
    body = RichTextField(blank=True, features=["h2", "bold", "italic", "ul", "link"])

    subpage_types = ()
    content_panels = (
        *Page.content_panels,
        "author",
        _day_panel(),
        "product",
        "quoted_price",
        "body",
    )

    class Meta:
        verbose_name = "article"


class EventPage(_JournalPage, Page):
    town = models.CharField(max_length=40, choices=[(town, town) for town in TOWNS])
    day = models.DateField("date")
    places = models.PositiveIntegerField()
    fee = models.DecimalField(max_digits=7, decimal_places=2)

    subpage_types = ()
    content_panels = (*Page.content_panels, "town", _day_panel(), "places", "fee")

    class Meta:
        verbose_name = "event"


class OpenDayPage(_JournalPage, AbstractForm):
    is_creatable = False
    subpage_types = ()
    content_panels = (*Page.content_panels, InlinePanel("form_fields"))

    class Meta:
        verbose_name = "open day"


class FormField(AbstractFormField):
    page = ParentalKey(OpenDayPage, on_delete=models.CASCADE, related_name="form_fields")
