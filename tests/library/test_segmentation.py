"""Explanations in scripts without spaces."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termkernel import TermKernelClassifier, explain
from termkernel.features.segmentation import readable_spans
from termkernel.features.tokeniser import word_spans

# For each language: the word for a class, and a text to put it in.
SPOKEN = {
    "Chinese": (["电脑", "医生"], ["我们需要{}", "他的{}很好", "这是{}吗", "没有{}了"]),
    "Japanese": (
        ["荷物が", "請求書が"],
        ["{}届きません", "昨日{}来ました", "{}ありません", "{}見つかりません"],
    ),
    "Thai": (["หมอ", "ข้าว"], ["ฉันชอบ{}มาก", "เขาไม่มี{}", "{}อยู่ที่นี่"]),
}


@pytest.mark.parametrize("language", SPOKEN)
@pytest.mark.parametrize("method", ["AUTO", "T"])
def test_whole_words_explain_a_class_and_a_text(language, method):
    words, frames = SPOKEN[language]
    texts = [frame.format(word) for word in words for frame in frames]
    model = TermKernelClassifier(method).fit(texts, [word for word in words for _ in frames])
    assert set(explain(model, top=1).word) == set(words)
    assert explain(model, texts[0]).word[0] == words[0]


def test_other_scripts_in_the_text_keep_their_words():
    text = "新的iPhone 15很贵 :( très"
    words = [text[start:end] for start, end in readable_spans(text)]
    assert {"iPhone", "15", ":(", "très"} <= set(words)
    assert "".join(words) == text.replace(" ", "")


@given(st.text("ab 1.电脑医生がデーหม้😀𠮷ສະ"))
def test_spans_do_not_overlap_and_cover_every_word(text):
    covered = [place for span in readable_spans(text) for place in range(*span)]
    assert covered == sorted(set(covered))
    assert {place for span in word_spans(text) for place in range(*span)} <= set(covered)
