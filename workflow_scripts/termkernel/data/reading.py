"""A user's tables or folders as a `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from termkernel.data.class_file import class_list_of
from termkernel.data.dataset import Dataset, Schema
from termkernel.data.fields import Field, is_table, names_of
from termkernel.data.files import Files, check_machine_column, read_files
from termkernel.data.records import Record
from termkernel.data.relabelling import Renamer
from termkernel.data.renaming import NO_RENAMING
from termkernel.data.rows import SizeCheck
from termkernel.data.settling import check_can_be_learned, settled, settled_for_model
from termkernel.data.table_fields import choose_fields, note_helpful_columns, with_fields
from termkernel.errors import NoLabelsError, TermKernelError
from termkernel.io.notes import Notes
from termkernel.io.references import Citation, citation_reader
from termkernel.options import ReadOptions, option

Paths = Path | str | Sequence[Path | str]


def read_dataset(
    path: Paths, *, check_size: SizeCheck | None = None, with_answers: bool = True, **given: Any
) -> Dataset:
    """Data to learn from, with the `ReadOptions` given. It need not have people's labels."""
    options = ReadOptions(**given)
    dataset, _ = read_with_files(path, options, options.classes is None, check_size, with_answers)
    check_can_be_learned(dataset)
    return dataset


def read_with_files(
    path: Paths,
    options: ReadOptions,
    labelled: bool,
    check_size: SizeCheck | None = None,
    with_answers: bool = True,
) -> tuple[Dataset, Files]:
    """The files have a record for each row. Unless `labelled`, they may have no labels."""
    paths = [Path(each).expanduser() for each in ([path] if isinstance(path, Path | str) else path)]
    _check_split(paths, options)
    class_list = class_list_of(options)
    renaming = class_list.renaming if class_list else NO_RENAMING
    files = Files(
        listed_classes=renaming.all_names,
        renamer=Renamer(renaming),
        check_size=check_size,
        with_answers=with_answers,
    )
    needs_test_rows, labelled = labelled, labelled and not options.machine_label
    read_files(paths, options, "train", labelled, files)
    check_machine_column(files, options.machine_label)
    name = files.name
    if labelled and not any(each.part == "train" and each.labels for each in files.documents):
        advice = " Put the text files into one folder for each class." if paths[0].is_dir() else ""
        raise NoLabelsError(
            f"{name} has no training documents with both a text and a label.{advice}"
        )
    notes = files.all_notes
    test = _add_test_file(files, options) if options.test else files
    notes += test.all_notes if options.test else []
    has_split = options.test or options.split_column
    if needs_test_rows and has_split and all(each.part != "test" for each in files.documents):
        raise TermKernelError(f"{test.name} has no test documents with both a text and a label.")

    if with_answers or not options.machine_label:
        files.renamer.check_all_were_met()
    notes.append(Notes(name))
    fields: Sequence[Field] = ()
    text_columns = files.text_columns
    if options.has_fields:
        fields = with_fields(files, choose_fields(files, options, notes[-1]), options, notes[-1])
        text_columns = names_of("text", fields)
    else:
        note_helpful_columns(files, options, notes[-1])
    schema = Schema(
        text_columns=text_columns,
        label_columns=files.label_columns,
        fields=fields if is_table(fields) else (),
        separator=options.separator,
        unlabelled=options.unlabelled,
        second_header=files.second_header,
    )
    dataset = Dataset.of(
        files.documents,
        places=[record.place for record in files.records],
        citations=_citations(files.records),
        schema=schema,
        class_list=class_list,
    )
    return settled(dataset, options.multi_label, notes), files


def read_test_set(
    paths: Sequence[Path], options: ReadOptions, schema: Schema, single_label: bool
) -> Dataset:
    """Labelled rows, read as those of a model with this `schema` were."""
    files = read_for_model(paths, options, schema, single_label, labelled=True)
    dataset = Dataset.of(files.documents, schema=schema, class_list=class_list_of(options))
    dataset = _as_the_model_names_them(dataset, files.class_names)
    return settled_for_model(dataset, single_label, [*files.all_notes, Notes(files.name)])


def read_for_model(
    paths: Sequence[Path], options: ReadOptions, schema: Schema, single_label: bool, labelled: bool
) -> Files:
    options = replace(
        options,
        separator=options.separator or schema.separator,
        unlabelled=options.unlabelled or schema.unlabelled,
        column=[field.name for field in schema.fields],
        multi_label=not single_label,
    )
    renaming = (class_list_of(options) or schema).renaming
    files = Files(
        text_columns=schema.text_columns,
        label_columns=schema.label_columns,
        listed_classes=[*schema.names, *renaming.all_names],
        renamer=Renamer(renaming),
        second_header=schema.second_header,
    )
    read_files(paths, options, "test" if labelled else "train", labelled, files)
    check_machine_column(files, options.machine_label)
    if options.has_fields:
        with_fields(files, schema.fields, options, files.on_all)
    return files


def _check_split(paths: Sequence[Path], options: ReadOptions) -> None:
    if options.split_column and options.test:
        raise TermKernelError(
            f"Give either {option('test')} or {option('split_column')}, not both."
        )
    if options.split_column and (folder := next(filter(Path.is_dir, paths), None)):
        raise TermKernelError(
            f"{folder} is a folder, so it has no split column. Use {option('test')}."
        )


def _add_test_file(files: Files, options: ReadOptions) -> Files:
    """Its rows are merged with none of the others. Return it alone."""
    test = Files(class_names=files.class_names, listed_classes=files.listed_classes)
    test.with_answers, test.renamer = files.with_answers, files.renamer
    # Being one file, it can have several coders only as columns.
    own = replace(options, coders=bool(options.coder_columns))
    read_files([Path(str(options.test)).expanduser()], own, "test", True, test)
    name = files.name
    files.layouts += test.layouts
    for record in test.records:
        document = record.document._replace(id=f"test:{record.document.id}")
        files.records.append(record._replace(document=document))
    if len({document.id for document in files.documents}) < len(files.records):
        raise TermKernelError(f"{name}: IDs that begin with 'test:' clash with {test.name}.")
    return test


def _citations(records: Sequence[Record]) -> list[Citation]:
    layouts = {record.layout for record in records}
    readers = {layout: citation_reader(layout.table.columns) for layout in layouts}
    return [readers[record.layout](record.row.cells) for record in records]


def _as_the_model_names_them(dataset: Dataset, class_names: Sequence[str]) -> Dataset:
    """A model may know the classes by their numbers, where the file has names for them."""
    numbers = {name: str(number) for number, name in enumerate(class_names)}
    known = set(dataset.schema.names) - {"-1"}
    if known <= numbers.keys() or not known <= set(numbers.values()):
        return dataset

    def numbered(labels: Sequence[str]) -> tuple[str, ...]:
        return tuple(numbers.get(name, name) for name in labels)

    answers = [each and numbered(each) for each in dataset.machine_labels]
    return replace(dataset, labels=list(map(numbered, dataset.labels)), machine_labels=answers)
