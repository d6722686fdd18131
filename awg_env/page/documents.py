"""The text of a PDF or of a text file."""

import io
import logging
import time

import webencodings

MAX_BYTES = 20 * 2**20
MAX_PAGES = 100
MAX_CHARS = 200_000
_CUT = "\n(The rest of the file is not shown.)"

# pypdf logs every flaw of a file that it can still read.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


class Unreadable(Exception):
    """The message says why, and is written for the agent."""


def read_document(content: bytes, seconds: float, charset: str | None = None) -> str:
    """It blocks, and starts no further page of a PDF after `seconds`.

    Text is read in the `charset` that its server declared, or else as UTF-8.
    """
    if len(content) > MAX_BYTES:
        raise Unreadable(f"It is over {MAX_BYTES >> 20} MiB, and is not read.")
    if b"%PDF-" in content[:1024]:
        text = _read_pdf(content, time.monotonic() + seconds)
    else:
        text, _ = webencodings.decode(content, webencodings.lookup(charset or "") or "utf-8")
        if "\0" in text:
            raise Unreadable("It is neither a PDF nor text.")
    if not text.strip():
        raise Unreadable("It holds no text.")
    return text if len(text) <= MAX_CHARS else text[:MAX_CHARS] + _CUT


def _read_pdf(content: bytes, deadline: float) -> str:
    import pypdf  # Slow to import, and seldom needed.

    texts: list[str] = []
    try:
        for page in pypdf.PdfReader(io.BytesIO(content)).pages:
            if len(texts) == MAX_PAGES or time.monotonic() > deadline:
                return "\n".join(texts) + _CUT
            texts.append(page.extract_text())
    except Exception as error:  # A damaged file can raise almost anything.
        raise Unreadable("The PDF is damaged or needs a password.") from error
    return "\n".join(texts).encode(errors="replace").decode()
