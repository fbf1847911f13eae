"""E-mail messages (.eml): the subject and the body, as their reader sees them."""

import email
import email.policy
import io
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from termkernel.io.decoding import decoded
from termkernel.io.markup import visible_blocks

# Names that Python does not know, or by which mail programs mean a larger set of characters.
_CODECS = {
    "gb2312": "gb18030",
    "iso-8859-8-i": "iso-8859-8",
    "ks_c_5601-1987": "cp949",
    "shift_jis": "cp932",
    "tis-620": "cp874",
    "windows-31j": "cp932",
    "windows-874": "cp874",
    "x-gbk": "gb18030",
    "x-sjis": "cp932",
}
_CHARSET_OF_WORD = re.compile(r"(?<==\?)[\w-]+(?=\?[bq]\?)", re.IGNORECASE)
_SIGNATURE_LINE = "-- "


def is_mail(path: Path) -> bool:
    return path.suffix.lower() == ".eml"


def mail_text(path: Path, encoding: str | None) -> str:
    """Attachments are left out. `encoding` is for a body that does not name its own."""
    policy = email.policy.default.clone(header_factory=_header)
    with path.open("rb") as stream:
        return _message_text(email.message_from_binary_file(stream, policy=policy), encoding)


def _header(name: str, value: str) -> Any:
    """The subject stays as it came, since `email` would garble one in a charset that it lacks."""
    return value if name.lower() == "subject" else email.policy.default.header_factory(name, value)


def _message_text(message: Any, encoding: str | None) -> str:
    return f"{_subject(message, encoding)}\n{_shown_text(message, encoding)}".strip()


def _subject(message: Any, encoding: str | None) -> str:
    content = message.get("subject", "").encode(errors="surrogateescape")
    # Bare bytes in a header are UTF-8, or from an old program, in the charset of the body.
    subject = _as_text(content, ["utf-8", *message.get_charsets()], encoding)
    subject = _CHARSET_OF_WORD.sub(lambda name: _codec(name[0]), subject)
    return str(email.policy.default.header_factory("subject", subject))


def _shown_text(part: Any, encoding: str | None) -> str:
    kind = part.get_content_type()
    if part.is_attachment():
        return ""
    if kind == "message/rfc822":
        return _message_text(part.get_payload(0), encoding)
    if kind.startswith("multipart/") and part.is_multipart():
        return _text_of_parts(part.get_payload(), kind, encoding)
    if kind not in ("text/plain", "text/html") and not kind.startswith("multipart/"):
        return ""
    charset = part.get_content_charset() or encoding or "ascii"
    text = _as_text(part.get_payload(decode=True), [charset], encoding)
    if kind == "text/html":
        return " ".join(visible_blocks(text))
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    splits_words = is_flowed and str(part.get_param("delsp")).lower() == "yes"
    return (_with_whole_words(text) if splits_words else text).strip()


def _text_of_parts(parts: list[Any], kind: str, encoding: str | None) -> str:
    if kind == "multipart/alternative":
        plain_first = sorted(parts, key=lambda part: part.get_content_type() != "text/plain")
        return next(filter(None, (_shown_text(part, encoding) for part in plain_first)), "")
    # Old programs mark an attachment only by its name.
    later = [
        part for part in parts[1:] if part.get_content_disposition() or not part.get_filename()
    ]
    return "\n".join(filter(None, (_shown_text(part, encoding) for part in [*parts[:1], *later])))


def _codec(charset: str) -> str:
    return _CODECS.get(charset.lower(), charset)


def _as_text(content: bytes, charsets: list[str], encoding: str | None) -> str:
    for charset in filter(None, charsets):
        with suppress(LookupError, ValueError):  # mail programs name wrong ones
            return content.decode(_codec(charset))
    return content.decode(decoded(io.BytesIO(content), encoding).encoding, "replace")


def _with_whole_words(text: str) -> str:
    """Under `delsp=yes` (RFC 3676), a space at a line's end only says that the line goes on."""
    lines: list[str] = []
    open_quotes = None  # the signs before the last line, if that goes on
    for line in text.splitlines():
        unquoted = line.lstrip(">")
        quotes = line.removesuffix(unquoted)
        content = unquoted.removeprefix(" ")
        goes_on = content.endswith(" ") and content != _SIGNATURE_LINE
        if quotes != open_quotes:
            lines.append(quotes and f"{quotes} ")
        lines[-1] += content[:-1] if goes_on else content
        open_quotes = quotes if goes_on else None
    return "\n".join(lines)
