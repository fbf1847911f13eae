"""HTML, as its reader sees it."""

import re
from html.parser import HTMLParser

_UNSEEN_TAGS = {"script", "style", "title"}
_INLINE_TAGS = {"a", "b", "em", "font", "i", "span", "strong", "u"}
# Angle brackets alone are no sign: news has <IBM> and <BR>, and mail has <anna@example.org>.
_SIGN_OF_HTML = re.compile(r"</[A-Za-z][\w:-]*>|<(?:br|div|hr|html|img|li|p)(?:/?>|\s[^<>]*>)")


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[list[str]] = [[]]
        self._is_hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_hidden = tag in _UNSEEN_TAGS
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        self._is_hidden = False
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self._is_hidden:
            self.blocks[-1].append(data)

    def _separate(self, tag: str) -> None:
        if tag not in _INLINE_TAGS:
            self.blocks.append([])


def is_html(text: str) -> bool:
    return bool(_SIGN_OF_HTML.search(text))


def visible_blocks(html: str) -> list[str]:
    """The text of each paragraph, cell or other block, with single spaces."""
    # To a browser, every <![...> is a comment. Python's parser fails on some of them.
    html = html.replace("<![", "<! [")
    # The parser would search to the end for each tag that is never closed.
    tags, bracket, rest = html.rpartition(">")
    parser = _VisibleText()
    parser.feed(tags + bracket + rest.replace("<", "&lt;"))
    parser.close()
    return list(filter(None, (" ".join("".join(block).split()) for block in parser.blocks)))
