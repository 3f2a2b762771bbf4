"""Glossaries as tables: a column for each language, a row for each translation, or a row for each term."""

import re

from core.errors import Refusal
from core.languages import same_language
from core.wording import listed
from exchange.formats.files import InputFile, Problem
from exchange.formats.glossaries.columns import KNOWN, GlossaryColumn, Holds, column_named, language_named
from exchange.formats.glossaries.concepts import (
    KEEPING,
    NO,
    YES,
    Concept,
    ConceptTerm,
    forbids,
    is_source_term,
)
from exchange.formats.listings.languages import normalised
from exchange.formats.table import NO_HEADER, FileTable, Row, column_key, read_table

_SYNONYMS = re.compile(r"[|;]")  # a term cut in two would be found where it is not
_ALTERNATIVES = re.compile(r"[|;\n；、]|, | / ")
_BLANK = ("", "-", "–", "n/a")
_WORDS = (Holds.SOURCE, Holds.TARGET, Holds.TERM)
# As DeepL and Google write a glossary, without a header.
_UNNAMED = [
    GlossaryColumn(Holds.SOURCE),
    GlossaryColumn(Holds.TARGET),
    GlossaryColumn(Holds.SOURCE_LANGUAGE),
    GlossaryColumn(Holds.LANGUAGE),
]


def read(file: InputFile, source_language: str, encoding: str | None) -> tuple[list[Concept], list[Problem]]:
    table = read_table(file.path, name=file.name, known=KNOWN, encoding=encoding)
    columns, problems = [column_named(name) for name in table.columns], []
    if not table.columns:
        return [], []
    if _lacks_header(table, columns):
        table = read_table(file.path, name=file.name, encoding=encoding, header_row=NO_HEADER)
        columns = _UNNAMED[: len(table.columns)]
        problems.append(
            Problem(None, "It has no known header, so each row is read as a term and its translation.")
        )
    roles = {column.role for column in columns}
    has_row_per_term = {Holds.CONCEPT, Holds.LANGUAGE} <= roles and not roles & {
        Holds.SOURCE,
        Holds.TARGET,
    }
    if not has_row_per_term:
        columns = _with_sides(columns, source_language)
    if not roles & {*_WORDS, Holds.KEEP, Holds.FORBIDDEN} or len(columns) != len(table.columns):
        raise Refusal(
            f"{file.name} needs columns named “source” and “target”, or one for each language, such as “en” "
            f"and “de”. Its columns are: {', '.join(name[:40] for name in table.columns[:12])}."
        )
    if unread := [
        f"“{name[:40]}”" for name, each in zip(table.columns, columns, strict=True) if not each.role
    ]:
        problems.append(Problem(None, f"These columns are left out: {listed(unread[:12])}."))
    if others := [f"“{sheet}”" for sheet in table.sheets if sheet != table.sheet]:
        problems.append(
            Problem(None, f"Only the sheet “{table.sheet}” is read, and not {listed(others, 'or')}.")
        )
    concepts: dict[object, Concept] = {}
    for row in table.rows():
        id = _cell(row, columns, Holds.CONCEPT) if has_row_per_term else ""
        concept = concepts.setdefault(id or row.number, Concept(f"row {row.number}"))
        _add_row(concept, table, row, columns, source_language)
    return list(concepts.values()), problems


def _lacks_header(table: FileTable, columns: list[GlossaryColumn]) -> bool:
    if len(columns) == 4 and all(len(name) == 2 and language_named(name) for name in table.columns[2:]):
        return not any(column.role for column in columns[:2])
    return len(columns) == 2 and not any(column.role for column in columns)


def _with_sides(columns: list[GlossaryColumn], source_language: str) -> list[GlossaryColumn]:
    """A column named "term" is the source, unless another is."""
    has_source = any(
        role == Holds.SOURCE or (role == Holds.TERM and language and same_language(language, source_language))
        for role, language in columns
    )
    sided = []
    for column in columns:
        if column == GlossaryColumn(Holds.TERM):
            beside_source = None if GlossaryColumn(Holds.TARGET) in columns else Holds.TARGET
            column, has_source = GlossaryColumn(beside_source if has_source else Holds.SOURCE), True
        sided.append(column)
    return sided


def _cell(row: Row, columns: list[GlossaryColumn], role: Holds) -> str:
    return next((cell for cell, column in zip(row.cells, columns, strict=True) if column.role == role), "")


def _language(table: FileTable, row: Row, columns: list[GlossaryColumn], role: Holds) -> str:
    text = _cell(row, columns, role)
    if text.lower() in ("", "*", "all", "any"):
        return ""
    if language := language_named(text) or normalised(text):
        return language
    raise Refusal(f"{table.location(row)}: “{text[:40]}” is not a language. Write a tag such as de or pt-BR.")


def _add_row(
    concept: Concept, table: FileTable, row: Row, columns: list[GlossaryColumn], source_language: str
) -> None:
    language = _language(table, row, columns, Holds.LANGUAGE)
    source_language = _language(table, row, columns, Holds.SOURCE_LANGUAGE) or source_language
    cells = [(at, cell, columns[at]) for at, cell in enumerate(row.cells) if cell.lower() not in _BLANK]
    has_term = any(column.role in _WORDS for *_, column in cells)
    terms: dict[int, list[ConceptTerm]] = {}
    forbidding = []
    for at, cell, (role, own) in cells:
        answer = cell.lower()
        if _keeps(role, cell):
            concept.do_not_translate = True
        elif role == Holds.SOURCE:
            terms[at] = _terms(cell, own or source_language, is_source=True)
        elif role == Holds.TARGET:
            terms[at] = _terms(cell, own or language, is_source=False)
        elif role == Holds.TERM:
            is_source = same_language(own or language, source_language)
            terms[at] = [term._replace(is_source=None) for term in _terms(cell, own or language, is_source)]
        elif role == Holds.NOTE:
            concept.notes.append((cell, own))
        elif role == Holds.KEEP and answer not in NO:
            if has_term:
                place = table.location(row, at)
                raise Refusal(f"{place}: “{cell[:40]}” is neither yes nor no. Write one of those.")
            concept.do_not_translate = True  # the column is a list of names
            terms[at] = _terms(cell, source_language, is_source=True)
        elif _is_forbidding(role, cell):
            forbidding.append(at)
        elif role == Holds.FORBIDDEN and answer not in NO:
            words = _terms(cell, own or language or _language_beside(columns, at), is_source=False)
            terms[at] = [term._replace(is_forbidden=True) for term in words]
    for at in forbidding:
        _forbid(terms, columns, at, language, source_language)
    concept.terms += [term for own in terms.values() for term in own]
    if language and concept.do_not_translate:
        concept.terms += [
            ConceptTerm(term.text, language, False, False) for term in concept.terms if term.is_source
        ]


def _terms(cell: str, language: str, is_source: bool) -> list[ConceptTerm]:
    texts = (_SYNONYMS if is_source else _ALTERNATIVES).split(cell)
    return [ConceptTerm(text, language, False, is_source) for text in texts if text.strip()]


def _keeps(role: Holds | None, cell: str) -> bool:
    if role == Holds.STATUS:
        return any(column_key(part) in {*KEEPING, "brand", "keep"} for part in re.split("[,;]", cell))
    if role == Holds.TRANSLATABLE:
        return cell.lower() in NO
    says_so = role in (*_WORDS, Holds.KEEP) and column_key(cell) in KEEPING
    return says_so or (role == Holds.KEEP and cell.lower() in YES)


def _is_forbidding(role: Holds | None, cell: str) -> bool:
    if role == Holds.STATUS:
        return any(map(forbids, re.split("[,;]", cell)))
    return role == Holds.FORBIDDEN and cell.lower() in YES


def _language_beside(columns: list[GlossaryColumn], at: int) -> str:
    """That of the nearest column of terms to the left, if each has a column like this one."""
    languages = [each.language for each in columns[:at] if each.role in _WORDS]
    return languages[-1] if languages and columns.count(columns[at]) > 1 else ""


def _forbid(
    terms: dict[int, list[ConceptTerm]],
    columns: list[GlossaryColumn],
    flag: int,
    language: str,
    source_language: str,
) -> None:
    """A flag is about its language, or the column before it if each has one, or else all translations."""
    filled = [at for at, own in terms.items() if own]
    if columns[flag].language:
        meant = [at for at in filled if columns[at].language == columns[flag].language]
    elif columns.count(columns[flag]) > 1:
        meant = [at for at in range(flag) if columns[at].role in _WORDS][-1:]
    else:
        meant = [at for at in filled if not is_source_term(terms[at][0], source_language)]
        if (
            not meant and GlossaryColumn(Holds.TERM) not in columns
        ):  # a word on its own, which no output may have
            terms |= {
                at: [ConceptTerm(term.text, language, True, False) for term in terms[at]] for at in filled
            }
    terms |= {at: [term._replace(is_forbidden=True) for term in terms.get(at, [])] for at in meant}
