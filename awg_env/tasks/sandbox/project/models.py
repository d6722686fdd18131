"""The project's own tables, and the two values of the applications' that would be random."""

from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import Storage
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils.deconstruct import deconstructible
from django.utils.encoding import filepath_to_uri, force_bytes


class SearchDocument(models.Model):
    """A product or a post, as Haystack indexes it."""

    label = models.CharField(max_length=64, db_index=True)
    object_id = models.IntegerField(db_index=True)
    fields = models.JSONField(encoder=DjangoJSONEncoder)
    words = models.TextField()
    heading = models.TextField()


class StoredFile(models.Model):
    """A file that a site keeps."""

    name = models.CharField(max_length=255, unique=True)
    content = models.BinaryField()


# Wagtail deletes a file in a task, which names the storage by its `deconstruct`.
@deconstructible
class TableStorage(Storage):
    """Keeps files in a table, so that they are an episode's own and are judged as rows."""

    def _open(self, name: str, mode: str = "rb") -> ContentFile:
        if stored := StoredFile.objects.filter(name=name).first():
            return ContentFile(bytes(stored.content), name=name)
        raise FileNotFoundError(name)

    def _save(self, name: str, content: Any) -> str:
        StoredFile.objects.create(name=name, content=b"".join(map(force_bytes, content.chunks())))
        return name

    def delete(self, name: str) -> None:
        StoredFile.objects.filter(name=name).delete()

    def exists(self, name: str) -> bool:
        return bool(StoredFile.objects.filter(name=name).exists())

    def size(self, name: str) -> int:
        return int(self._open(name).size)

    def url(self, name: str) -> str:
        return f"{settings.MEDIA_URL}{filepath_to_uri(name)}"

    def get_alternative_name(self, file_root: str, file_ext: str) -> str:
        # Django's own suffix is random, and shows on the page.
        return f"{file_root}_{StoredFile.objects.count() + 1}{file_ext}"


@receiver(pre_save, sender="wishlists.WishList")
def _key_new_wish_list(sender: Any, instance: Any, **_: Any) -> None:
    # Oscar's key is random, and shows in the URL.
    if instance.pk is None:
        newest = sender.objects.aggregate(id=models.Max("id", default=0))["id"]
        instance.key = f"list{newest + 1:02}"


@receiver(pre_save, sender="helpdesk.Ticket")
def _key_new_ticket(instance: Any, **_: Any) -> None:
    # The key is random, and shows in the ticket's form and in the address of an attachment.
    if instance.pk is None:
        instance.secret_key = "new"
