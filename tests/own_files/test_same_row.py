"""A label moves only to a row that is surely its own, and no row is lost."""

import random
from datetime import datetime
from itertools import compress, permutations

import pytest

from command_line import fit
from frames import pairs, read_and_warnings
from internals import read_dataset
from messages import says
from termkernel import TermKernelError, read
from tickets import as_csv

OURS = ["model_guess", "picked_as", "picked_in_batch", "from_row"]
KNOWN = [["late parcel", "delivery"], ["wrong invoice", "billing"]]


@pytest.fixture
def merged(save):
    """Read a source with two labelled rows on top, and then a sheet of `suggest`."""

    def merged(columns, source, sheet, **choices):
        known = [[f"k{n}"] * len(columns) + row for n, row in enumerate(KNOWN)]
        header = [*columns, "text", "label"]
        listed = ([*row[:-1], "", "unsure", 1, f"t.csv, row {row[-1]}"] for row in sheet)
        paths = [
            save(as_csv([header, *known, *([*row, ""] for row in source)])),
            save(as_csv([[*header, *OURS], *listed]), "sheet.csv"),
        ]
        found, warnings = read_and_warnings(*paths, **choices)
        return pairs(found)[2:], warnings

    return merged


@pytest.mark.parametrize("choices", [{}, {"id_column": "id"}])
@pytest.mark.parametrize(
    ("gone", "there"),
    [("Form 7: wrong address", "Form 9: wrong price"), ("love it 😀", "love it 😡")],
)
def test_a_label_whose_text_is_gone_stays_with_that_text(merged, gone, there, choices):
    rows, (warning,) = merged(["id"], [[1, there]], [[1, gone, "billing", 4]], **choices)
    assert rows == [(there,), (gone, "billing")]
    assert says(warning, "another text", "1", "row 2", "t.csv, row 4")


@pytest.mark.parametrize("column", ["ticket", "customer"])
@pytest.mark.parametrize("names", [(1, 2), ("ann", "bo")])
def test_of_two_tickets_with_one_text_the_labelled_one_gets_it_after_a_swap(merged, column, names):
    source = [[names[1], "help"], [names[0], "help"]]
    assert merged([column], source, [[names[0], "help", "billing", 4]]) == (
        [("help",), ("help", "billing")],
        [],
    )


def test_a_twin_does_not_inherit_the_label_of_a_row_that_is_gone(merged):
    rows, (warning,) = merged(["who"], [["bo", "help"]], [["ann", "help", "billing", 4]])
    assert rows == [("help",), ("help", "billing")]
    assert says(warning, "not", "'who'")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("007", "7"),
        ("1002", "1,002"),
        ("2.50", "2,5"),
        ("0.123456789012", "0.123457"),
        ("1234567890123456789", "1.23457E+18"),
        ("1234567890123456789", "1234567890123450000"),
        ("2026-01-05", "1/5/26"),
        ("2026-01-05", "05.01.2026"),
        ("2026-01-05T09:30:12Z", "1/5/2026 9:30"),
        ("2026-01-05", datetime(2026, 1, 5)),
        ("true", "TRUE"),
        ("+44 20", "'+44 20"),
        ("", "my remark"),
    ],
)
def test_what_a_spreadsheet_does_to_a_cell_parts_no_rows(merged, before, after):
    assert merged(["x"], [[before, "help"]], [[after, "help", "billing", 9]]) == (
        [("help", "billing")],
        [],
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [("1.5", "1.52"), ("2026-01-05", "2026-05-01"), ("1234567890123456789", "1234567890123456788")],
)
def test_values_that_only_look_alike_do(merged, one, other):
    assert len(merged(["x"], [[one, "help"]], [[other, "help", "billing", 4]])[0]) == 2


@pytest.mark.parametrize("garbled", ["cafÃ© â€“ ç‰¹", "café – ?", "CAFÉ–特"])
def test_a_text_that_a_code_page_garbled_is_still_its_row(merged, garbled):
    assert merged([], [["café – 特"]], [[garbled, "billing", 4]])[0] == [("café – 特", "billing")]


def test_where_an_id_agrees_other_columns_may_have_changed_but_not_the_group(merged):
    files = ["id", "state"], [[7, "closed", "help"]], [[7, "open", "help", "billing", 9]]
    assert merged(*files)[0] == [("help", "billing")]
    assert merged(*files, group_column="state")[0] == [("help",), ("help", "billing")]


@pytest.mark.parametrize(
    ("later", "cause"), [("1,ann,charged twice,a", "text"), ("1,cy,parcel late,a", "group")]
)
def test_the_same_id_with_another_text_or_group_stops_and_names_both_rows(save, later, cause):
    first = save("id,who,text,label\n1,ann,parcel late,b\n2,bo,invoice wrong,a\n", "a.csv")
    second = save(f"id,who,text,label\n{later}\n", "b.csv")
    with pytest.raises(TermKernelError, match=f"a.csv, row 2 and b.csv, row 2 .* another {cause}"):
        read(first, second, id_column="id", group_column="who")
    assert len(read(first, second, group_column="who")) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_a_label_that_fits_two_customers_goes_to_neither(save, order):
    texts = save("who,text\nann,help\nbo,help\ncy,late\n", "texts.csv")
    labelled = save("text,label\nhelp,a\nlate,b\n", "labels.csv")
    found, warnings = read_and_warnings(*[texts, labelled][::order], group_column="who")
    rows = {(who, *pair) for who, pair in zip(found.group.fillna(""), pairs(found), strict=True)}
    assert rows == {("ann", "help"), ("bo", "help"), ("", "help", "a"), ("cy", "late", "b")}
    assert any(says(warning, "no file", "'who'") for warning in warnings)


def test_a_group_column_that_no_file_has_is_refused(save):
    with pytest.raises(TermKernelError, match=r"no column 'who'.*--group-column"):
        fit(save(as_csv([["text", "label"], *KNOWN])), "--group-column who")


def test_files_of_one_name_give_their_rows_different_names(save):
    paths = [save(f"text,label\n{n}p,a\n{n}q,b\n", f"{n}/t.csv") for n in range(3)]
    assert len(set(read_dataset(paths).ids)) == 6


@pytest.mark.parametrize(("numbered", "rows"), [(True, 450), (False, 300)])
def test_hundreds_of_rows_with_one_text(save, numbered, rows):
    thanks = [[n if numbered else 0, "thanks", "ab"[n % 2]] for n in range(450)]
    tables = ([["n", "text", "label"], *thanks[start : start + 300]] for start in (0, 150))
    paths = [save(as_csv(table), f"{n}.csv") for n, table in enumerate(tables)]
    assert len(read(*paths)) == rows


@pytest.mark.parametrize("seed", range(150))
def test_splitting_shuffling_and_exporting_again_lose_and_misplace_nothing(save, seed, monkeypatch):
    """Each ticket has labels of its own, so a label shows whether it is where it belongs."""
    monkeypatch.setattr("termkernel.data.overruling.HONEST_ERRORS", 1)  # these change at random
    rng = random.Random(seed)
    words = ["thanks", "help", "Form 7: wrong address", "Form 9: wrong address", "late", "lost"]
    # IDs start again each month, and tickets differ in at least one of the three.
    drawn = [(rng.randrange(1, 9), f"c{rng.randrange(4)}", rng.choice(words)) for _ in range(24)]
    tickets = list(dict.fromkeys(drawn))

    def labelled(ticket, chance):
        label = f"t{tickets.index(ticket)}v{rng.randrange(3)}"
        return [*ticket, label if rng.random() < chance else ""]

    # The new export has lost some tickets, is in another order, and comes in parts.
    exported = rng.sample(tickets, len(tickets) - rng.randrange(4))
    cut = rng.randrange(1, len(exported))
    header = ["id", "customer", "text", "label"]
    tables = [[header[:3], *exported[:cut]], [header, *(labelled(t, 0.3) for t in exported[cut:])]]
    for _ in range(rng.randrange(1, 4)):
        some = rng.sample(tickets, rng.randrange(1, len(tickets)))
        rows = [labelled(ticket, 0.8) for ticket in some]
        if rng.random() < 0.5:  # a sheet from the old export, whose positions no longer hold
            places = (f"0.csv, row {tickets.index(ticket) + 2}" for ticket in some)
            rows = [[*row, "", "unsure", 1, at] for row, at in zip(rows, places, strict=True)]
        tables.append([[*header, *OURS][: len(rows[0])], *rows])
    paths = [
        save(as_csv(rows, delimiter=rng.choice(",;\t")), f"{n}.csv")
        for n, rows in enumerate(tables)
    ]

    # The first labels show that the column holds classes, and not an ID of each ticket.
    first = save(as_csv([header, *([0, "c9", *row] for row in KNOWN)]), "first.csv")
    rows = read_and_warnings(first, *paths, group_column="customer")[0][len(KNOWN) :]
    read_tickets = list(zip(rows.id.astype(int), rows.group, rows.text, strict=True))
    found = zip(read_tickets, rows.label.fillna(""), strict=True)
    given = {tuple(row[:3]) for table in tables for row in table[1:]}
    sheets_last = sorted(tables[1:], key=lambda table: len(table[0]))
    latest = {tuple(row[:3]): row[3] for table in sheets_last for row in table[1:] if row[3]}
    assert sorted(found) == sorted((ticket, latest.get(ticket, "")) for ticket in given)
    picked = {tuple(row[:3]) for table in tables for row in table[1:] if len(row) > 4}
    assert set(compress(read_tickets, rows.get("selected", ()))) == picked


@pytest.mark.parametrize("seed", range(60))
def test_with_columns_missing_or_ids_renumbered_a_label_is_kept_or_the_run_stops(save, seed):
    rng = random.Random(seed)
    tickets = [(n, f"c{n}", rng.choice(["thanks", "help", f"text {n}"])) for n in range(1, 13)]
    chosen, exported = rng.sample(tickets, 6), rng.sample(tickets, 12)
    if renumbered := seed % 2:
        exported = [(n, *ticket[1:]) for n, ticket in enumerate(exported, 1)]
    kept = [0, 1, 2, 3] if renumbered else rng.choice([[2, 3], [0, 2, 3], [1, 2, 3]])
    header = ["id", "customer", "text", "label"]
    later = [header, *([*ticket, f"of {ticket[1]}"] for ticket in chosen)]
    paths = [
        save(as_csv([header[:3], *exported]), "export.csv"),
        save(as_csv([row[index] for index in kept] for row in later), "labels.csv"),
    ]
    id_column = rng.choice([None, "id"]) if 0 in kept else None
    if id_column and renumbered and not set(chosen) <= set(exported):
        with pytest.raises(TermKernelError, match="same ID"):
            read(*paths, group_column="customer", id_column=id_column)
        return
    found, _ = read_and_warnings(*paths, group_column="customer", id_column=id_column)
    rows = list(zip(found.group.fillna(""), found.text, found.label, strict=True))
    assert [row[:2] for row in rows[:12]] == [ticket[1:] for ticket in exported]
    assert sorted((label, text) for _, text, label in rows if label) == sorted(
        (f"of {who}", text) for _, who, text in chosen
    )
    assert all(who in ("", label.removeprefix("of ")) for who, _, label in rows if label)


def test_pasted_sheets_from_two_exports_label_one_row(save):
    source = save("text,label\nparcel late,\ninvoice wrong,billing\nbox torn,delivery\n", "feb.csv")
    header = "text,label,picked_as,picked_in_batch,from_row,label_was\n"
    first = 'parcel late,billing,unsure,1,"jan.csv, row 7",\n'
    corrected = 'parcel late,delivery,unsure,1,"feb.csv, row 2",billing\n'
    found = read(source, save(header + first + corrected, "all.csv"))
    assert found.label.tolist() == ["delivery", "billing", "delivery"]

    twin = corrected.replace("feb.csv", "jan.csv")  # January had two such rows
    found = read(source, save(header + first + twin, "all.csv"))
    assert len(found) == 4


def test_a_sheets_label_wins_over_any_export_in_any_order(save):
    export = "text,label\nparcel late,billing\ninvoice wrong,billing\nbox torn,delivery\n"
    sheet = save('text,label,from_row,label_was\nparcel late,delivery,"a.csv, row 2",billing\n')
    for paths in permutations([save(export, "a.csv"), save(export, "b.csv"), sheet]):
        found = read(*paths)
        assert found.label.tolist() == ["delivery", "billing", "delivery"]


def test_a_label_that_skip_rows_would_lose_gets_a_warning(save):
    rows = "parcel late,\ninvoice wrong,billing\nbox torn,\n"
    survey = save(f"text,label\nWhat went wrong?,Your code\n{rows}", "survey.csv")
    bare = save("text,label\nparcel late,delivery\nbox torn,delivery\n")
    _, warnings = read_and_warnings(survey, bare, skip_rows=1)
    assert says("\n".join(warnings), "t.csv", "row 2", "skipped")
