"""E-mail messages (.eml): the subject and the body, as their reader sees them."""

import email
import email.policy
import io
from html.parser import HTMLParser
from pathlib import Path

from termkernel.io.decoding import decoded

_UNSEEN_TAGS = {"script", "style", "title"}
_INLINE_TAGS = {"a", "b", "em", "font", "i", "span", "strong", "u"}


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_hidden = tag in _UNSEEN_TAGS
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.pieces.append(data)

    def _separate(self, tag: str) -> None:
        if tag not in _INLINE_TAGS:
            self.pieces.append(" ")


def is_mail(path: Path) -> bool:
    return path.suffix.lower() == ".eml"


def mail_text(path: Path, encoding: str | None) -> str:
    """Attachments are left out. `encoding` is for a body that does not name its own."""
    with path.open("rb") as stream:
        message = email.message_from_binary_file(stream, policy=email.policy.default)
    subject = str(message["subject"] or "")
    part = message.get_body(preferencelist=("plain", "html"))
    if part is None:
        return subject
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    try:
        body = content.decode(part.get_content_charset() or encoding or "ascii")
    except (LookupError, UnicodeError):  # mail programs leave the charset out, or name a wrong one
        body = content.decode(decoded(io.BytesIO(content), encoding).encoding, "replace")
    if part.get_content_subtype() == "html":
        body = _without_markup(body)
    return f"{subject}\n{body}".strip()


def _without_markup(html: str) -> str:
    parser = _VisibleText()
    parser.feed(html)
    parser.close()
    return " ".join("".join(parser.pieces).split())
