"""A small corpus of made-up words in the layout of Reuters-21578."""

import itertools
import random
from pathlib import Path

TOPIC_SHARES = {"earn": 30, "acq": 22, "grain": 14, "crude": 13, "ship": 9, "wheat": 5}
SECOND_TOPICS = {"grain": "wheat", "wheat": "grain", "crude": "ship"}
FILE_COUNT = 22
WORDS_PER_TOPIC = 12
COMMON_WORDS = 300
# How often a word comes from the document's own topics, and how often from any topic at all.
ON_TOPIC, OFF_TOPIC = 0.2, 0.15


def write_sgml_corpus(folder: Path, *, seed=0, n_train=240, n_test=120) -> Path:
    """Write an unpacked official edition whose ModApte split has the given sizes.

    A tenth as many documents again lie outside ModApte, so that the three splits differ.
    """
    rng = random.Random(seed)
    language = _Language(rng)
    outside = [
        ("NO", "TRAIN", "TRAINING-SET"),
        ("YES", "NOT-USED", "PUBLISHED-TESTSET"),
        ("NO", "TEST", "TRAINING-SET"),
        ("BYPASS", "TRAIN", "TRAINING-SET"),
    ]
    placements = [
        *[("YES", "TRAIN", "TRAINING-SET")] * n_train,
        *[("YES", "TEST", "TRAINING-SET")] * (n_test // 2),
        *[("YES", "TEST", "PUBLISHED-TESTSET")] * (n_test - n_test // 2),
        *itertools.islice(itertools.cycle(outside), (n_train + n_test) // 10),
    ]
    records = []
    for number, (has_topics, lewis, cgi) in enumerate(placements, start=1):
        topics = _draw_topics(rng) if has_topics == "YES" and number % 15 else []
        text = _text_element(number, topics, language)
        records.append(sgml_record(number, text, topics, has_topics, lewis, cgi))

    folder.mkdir(parents=True, exist_ok=True)
    file_count = min(FILE_COUNT, len(records))
    for index in range(file_count):
        start, stop = (len(records) * edge // file_count for edge in (index, index + 1))
        markup = '<!DOCTYPE lewis SYSTEM "lewis.dtd">\n' + "".join(records[start:stop])
        (folder / f"reut2-{index:03}.sgm").write_bytes(markup.encode("latin-1"))
    return folder


def sgml_record(number, text, topics=(), has_topics="YES", lewis="TRAIN", cgi="TRAINING-SET"):
    """Return one REUTERS element around the TEXT element `text`."""
    listed = "".join(f"<D>{topic}</D>" for topic in topics)
    return (
        f'<REUTERS TOPICS="{has_topics}" LEWISSPLIT="{lewis}" CGISPLIT="{cgi}" '
        f'OLDID="{number + 5000}" NEWID="{number}">\n'
        f"<DATE> 1-JAN-1987 00:00:00.00</DATE>\n<TOPICS>{listed}</TOPICS>\n"
        f"<PLACES><D>atlantis</D></PLACES>\n{text}\n</REUTERS>\n"
    )


class _Language:
    """Words of three syllables, which no stop list holds and Porter's stemmer keeps apart."""

    def __init__(self, rng):
        syllables = [consonant + vowel for consonant in "bdgkmnprtvz" for vowel in "aou"]
        spellings = ["".join(parts) for parts in itertools.product(syllables, repeat=3)]
        words = rng.sample(spellings, COMMON_WORDS + WORDS_PER_TOPIC * len(TOPIC_SHARES))
        self.rng = rng
        self.topical = {
            topic: [words.pop() for _ in range(WORDS_PER_TOPIC)] for topic in TOPIC_SHARES
        }
        self.common = words

    def phrase(self, topics, length):
        return " ".join(self._word(topics) for _ in range(length))

    def _word(self, topics):
        chance = self.rng.random()
        if chance < OFF_TOPIC:
            return self.rng.choice(self.topical[self.rng.choice(list(TOPIC_SHARES))])
        if topics and chance < OFF_TOPIC + ON_TOPIC:
            return self.rng.choice(self.topical[self.rng.choice(topics)])
        # Squaring makes a few words frequent and most rare, as in real text.
        return self.common[int(self.rng.random() ** 2 * COMMON_WORDS)]


def _draw_topics(rng):
    topics = rng.choices(list(TOPIC_SHARES), list(TOPIC_SHARES.values()))
    if topics[0] in SECOND_TOPICS and rng.random() < 0.35:
        topics.append(SECOND_TOPICS[topics[0]])
    return topics


def _text_element(number, topics, language):
    title = language.phrase(topics, 6).upper()
    body = language.phrase(topics, language.rng.randint(25, 60))
    if number % 29 == 0:
        return f'<TEXT TYPE="BRIEF">&#2;\n<TITLE>{title}\n</TITLE>filler\n&#3;</TEXT>'
    if number % 31 == 0:
        return f'<TEXT TYPE="UNPROC">&#2;\n{title}\n{body}\n&#3;</TEXT>'
    return (
        f"<TEXT>&#2;\n<TITLE>{title}</TITLE>\n"
        f"<DATELINE>ATLANTIS - </DATELINE><BODY>{body}\n&#3;</BODY></TEXT>"
    )
