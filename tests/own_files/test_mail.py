"""A mail's text is what its reader sees."""

from base64 import b64encode

import pytest

from termkernel import read

IMAGE = "Content-Type: image/png\nContent-Disposition: inline\n\nxxxx"
THAI = "พัสดุมาช้า"


def text(body, kind="plain"):
    return f"Content-Type: text/{kind}\n\n{body}"


def multipart(kind, *parts):
    inner = "".join(f"--{kind}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n{inner}--{kind}--\n"


def forwarded(disposition):
    head = f"Content-Type: message/rfc822\nContent-Disposition: {disposition}"
    return f"{head}\n\nSubject: Old\n{text('late')}"


BODIES = {
    "unknown section": (text("<![ if x]>a<![ endif]--> b<![foo]>", "html"), "a b"),
    "conditional comment": (text("<!--[if mso]>x<![endif]-->a", "html"), "a"),
    "inline image": (multipart("mixed", text("a"), IMAGE, text("b")), "a\nb"),
    "forwarded": (multipart("mixed", text("a"), forwarded("inline")), "a\nOld\nlate"),
    "attached message": (multipart("mixed", text("a"), forwarded("attachment")), "a"),
    "named part": (multipart("mixed", text("a"), text("b", "plain; name=log.txt")), "a"),
    "empty plain part": (multipart("alternative", text(" "), text("<p>a</p>", "html")), "a"),
    "both versions": (multipart("alternative", text("b", "html"), text("a")), "a"),
    "HTML around an image": (
        multipart(
            "alternative", text(""), multipart("mixed", text("a", "html"), IMAGE, text("b", "html"))
        ),
        "a\nb",
    ),
    "no boundary": ("Content-Type: multipart/mixed\n\na", "a"),
    "delsp": (
        text("par \ncel  \nlate\n> in \n> voice\n-- \nme", "plain; format=flowed; DelSp=Yes"),
        "parcel late\n> invoice\n-- \nme",
    ),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("case", BODIES)
def test_every_shown_part_is_read(save, case, newline):
    mail, expected = BODIES[case]
    path = save(f"Subject: Hello\n{mail}".replace("\n", newline), "mail/1.eml")
    assert read(path.parent).text.tolist() == [f"Hello\n{expected}"]


@pytest.mark.parametrize(
    "subject",
    [
        b"=?Windows-874?B?" + b64encode(THAI.encode("cp874")) + b"?=",
        THAI.encode("cp874"),
        THAI.encode(),
    ],
)
def test_a_charset_that_python_calls_otherwise(save, subject):
    body = text(THAI, "plain; charset=windows-874").encode("cp874")
    path = save(b"Subject: " + subject + b"\n" + body, "mail/1.eml")
    assert read(path.parent).text.tolist() == [f"{THAI}\n{THAI}"]
