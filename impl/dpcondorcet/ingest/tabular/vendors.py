"""The headers of form and voting-system exports, flattened to one Field for each column."""

import re
from collections.abc import Sequence
from itertools import takewhile, zip_longest

from ...election.names import normalize_name
from .cells import is_rank_cell, parse_number
from .header_words import extract_words
from .schema import Field, Header

Rows = Sequence[Sequence[str]]

_CLEAR_BALLOT = re.compile(r"(?i)Choice_\d++_\d++:(.{1,500}?):(\d{1,4}):[^:]*+:(.*):[^:]*+")
_NAME_AND_RANK = re.compile(r"(.*\S)\s*+\((\d{1,4})\)")
_QUALTRICS_CODE = re.compile(r"(.+)_\d{1,4}")
_BETTERVOTING_COLUMNS = {"overvote rank", "has duplicate rank"}
_MICROSOFT_FORMS_COLUMNS = re.compile(
    r"id|start time|completion time|email|name|last modified time|total points|quiz feedback"
    r"|grade posted time|language"
)
_SURVEYMONKEY_ANSWERS = re.compile(r"(?:open ended )?response|other please specify|")


def parse_single_row(cells: Sequence[str], is_indicator_format: bool = False) -> Header:
    texts = [normalize_name(cell) for cell in cells]
    fields = [_parse_field(text, is_indicator_format) for text in texts]
    words = set(map(extract_words, texts[:50]))
    if extract_words(texts[0]) == "ballot id" and _BETTERVOTING_COLUMNS & set(
        map(extract_words, texts)
    ):
        return Header(list(map(_parse_bettervoting_field, fields)), vendor="BetterVoting")
    if words >= {"id", "start time", "completion time"}:
        fields = [
            field._replace(is_metadata=_is_microsoft_forms_metadata(field.text)) for field in fields
        ]
        return Header(fields, vendor="Microsoft Forms")
    if words >= {"voter id", "vote time", "poll id"}:
        return Header(fields, vendor="star.vote")
    is_clear_ballot = any(field.rank is not None and field.question for field in fields)
    return Header(fields, vendor="Clear Ballot" if is_clear_ballot else None)


def _parse_field(text: str, is_indicator_format: bool) -> Field:
    if match := _CLEAR_BALLOT.fullmatch(text[:2000]):
        return Field(text, match[1], normalize_name(match[3]), int(match[2]))
    if is_indicator_format and (match := _NAME_AND_RANK.fullmatch(text[:1000])):
        return Field(text, "", match[1], int(match[2]))
    race, separator, name = text.partition("!!")
    if separator and race and name:
        if extract_words(name) in _BETTERVOTING_COLUMNS:
            return Field(text, is_metadata=True)
        return Field(text, race, normalize_name(name))
    if text.endswith("]") and "[" in text[:-2]:
        start = _find_opening_bracket(text)
        return Field(text, text[:start].strip(), normalize_name(text[start + 1 : -1]))
    return Field(text)


def _find_opening_bracket(text: str) -> int:
    """Return the index of the bracket that the final one closes. A name can contain brackets."""
    depth = 0
    for match in reversed(list(re.finditer(r"[\[\]]", text))):
        depth += 1 if match[0] == "]" else -1
        if not depth:
            return match.start()
    return text.index("[")


def _parse_bettervoting_field(field: Field) -> Field:
    if "!!" in field.text:
        return field
    if extract_words(field.text) in ("ballot id", "precinct", "", *_BETTERVOTING_COLUMNS):
        return Field(field.text, is_metadata=True)
    return Field(field.text, "", field.text)


def _is_microsoft_forms_metadata(text: str) -> bool:
    is_quiz_column = text.startswith(("Points - ", "Feedback - "))
    return is_quiz_column or bool(_MICROSOFT_FORMS_COLUMNS.fullmatch(extract_words(text)))


def parse_survey_header(rows: Rows) -> Header | None:
    """Return the Qualtrics or SurveyMonkey header that starts at `rows[0]`, if there is one."""
    if len(rows) < 2:
        return None
    words = set(map(extract_words, rows[0][:50]))
    if "respondent id" in words and "collector id" in words:
        return _parse_surveymonkey(rows[0], rows[1])
    is_import_id = [
        cell.lstrip().startswith('{"ImportId"') for row in rows[2:3] for cell in row if cell
    ]
    has_import_ids = 2 * sum(is_import_id) > len(is_import_id)
    # Workbook exports have no ImportId row.
    codes, labels = ({cell.strip().lower() for cell in row[:50]} for row in rows[:2])
    has_signature = {"startdate", "enddate"} <= codes and {"start date", "end date"} <= labels
    if not (has_import_ids or has_signature):
        return None
    fields = _parse_qualtrics(rows[0], rows[1])
    items = [field.item for field in fields if field.question is not None]
    if all(parse_number(item) is not None for item in items) and not (
        has_signature and has_import_ids
    ):
        return None  # The second row could be a ballot.
    return Header(fields, 3 if has_import_ids else 2, "Qualtrics")


def _parse_qualtrics(codes: Sequence[str], labels: Sequence[str]) -> list[Field]:
    pairs = [tuple(map(normalize_name, pair)) for pair in zip_longest(codes, labels, fillvalue="")]
    fields = [Field(label or code, aliases=(code,), is_metadata=True) for code, label in pairs]
    columns_by_code: dict[str, list[int]] = {}
    for column, (code, _) in enumerate(pairs):
        match = _QUALTRICS_CODE.fullmatch(code)
        if match and not match[1].endswith("_DO"):  # _DO columns hold the display order.
            columns_by_code.setdefault(match[1], []).append(column)
    for question_code, columns in columns_by_code.items():
        texts = [fields[column].text for column in columns]
        # The question is what all labels share, up to the last " - " in it.
        length = sum(
            1
            for _ in takewhile(
                lambda characters: len(set(characters)) == 1, zip(*texts, strict=False)
            )
        )
        question, separator, _ = texts[0][:length].rpartition(" - ")
        for column, text in zip(columns, texts, strict=True):
            item = text[len(question + separator) :]
            aliases = pairs[column][0], question_code, question
            fields[column] = Field(
                text, f"{question_code} {question}".strip(), item, aliases=aliases
            )
    return fields


def _parse_surveymonkey(questions: Sequence[str], answers: Sequence[str]) -> Header | None:
    """The first row has each question over its first column, and the second row its items."""
    spans: list[tuple[str, list[str]]] = []
    for text, answer in zip_longest(questions, answers, fillvalue=""):
        if text.strip() or not spans:
            spans.append((normalize_name(text), []))
        spans[-1][1].append(normalize_name(answer))
    fields = []
    for question, items in spans:
        has_items = sum(not _SURVEYMONKEY_ANSWERS.fullmatch(extract_words(i)) for i in items) > 1
        fields += [
            Field(f"{question} - {item}", question, item)
            if has_items and item and not item.lower().endswith("(please specify)")
            else Field(question if index == 0 else item, is_metadata=True)
            for index, item in enumerate(items)
        ]
    names = [field.item for field in fields if field.question is not None]
    is_ballot = any(answer.strip() for answer in answers[:2]) or all(map(is_rank_cell, names))
    return None if is_ballot else Header(fields, 2, "SurveyMonkey")


def parse_dominion_header(rows: Rows) -> Header | None:
    """Return the header of the rows for election, contest, Name(RANK), and metadata headers."""
    # The first of the four may have been deleted.
    row_count = next((n for n in (4, 3) if len(rows) >= n and _has_dominion_labels(rows[n - 1])), 0)
    if not row_count:
        return None
    fields = []
    for contest, choice, label in zip_longest(*rows[row_count - 3 : row_count], fillvalue=""):
        question = re.sub(r"\s?\((?:Number of|Vote For)[^()]*+\)\Z", "", normalize_name(contest))
        text = f"{question}: {normalize_name(choice)}" if choice else normalize_name(label)
        if match := _NAME_AND_RANK.fullmatch(normalize_name(choice)[:1000]):
            fields.append(Field(text, question, match[1], int(match[2])))
        else:
            fields.append(Field(text, is_metadata=True))
    return Header(fields, row_count, "Dominion") if any(field.rank for field in fields) else None


def _has_dominion_labels(row: Sequence[str]) -> bool:
    labels = {extract_words(cell).replace(" ", "") for cell in row[:20]}
    return not labels.isdisjoint(("cvrnumber", "tabulatornum", "imprintedid"))
