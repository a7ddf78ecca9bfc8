"""Which row of a file is its header, and whether a text file is a table at all."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from ..errors import LexpectError
from .atomic import PathLike
from .text import normalise

Row = list[Any]
IsHeader = Callable[[set[str]], bool]
"""Says whether a row with these column keys has what a command needs."""

SEARCHED_ROWS = 60
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:e[-+]?\d+)?%?")
_LIST_NUMBER = re.compile(r"^\s*\(?\d+[a-z]?[.)]\s")
_IBEX = re.compile(r"^\W*# (Results on |Columns below this comment)", re.MULTILINE)


@lru_cache(maxsize=100_000, typed=True)
def column_key(name: object) -> str:
    """What is left of a column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", normalise(str(name))).casefold()


def filled(row: Row) -> int:
    """The width of a row up to its last cell with content."""
    width = len(row)
    while width and not str(row[width - 1]).strip():
        width -= 1
    return width


def _kind(cell: object) -> str:
    text = str(cell).strip()
    if text in ("", "NA"):
        return ""
    return "number" if _NUMBER.fullmatch(text) else "phrase" if " " in text else "word"


def find_header(rows: Sequence[Row], is_header: IsHeader) -> int | None:
    """The first row that names the needed columns and, unlike a title, spans the rows below."""
    fitting = [i for i, row in enumerate(rows) if is_header({column_key(cell) for cell in row})]
    fitting = [i for i in fitting if not _is_data(rows, i)]
    for i in fitting:
        below = Counter(filled(row) for row in rows[i + 1 :] if filled(row))
        if not below or filled(rows[i]) + 1 >= below.most_common(1)[0][0]:
            return i
    return fitting[0] if fitting else None


def _is_data(rows: Sequence[Row], place: int) -> bool:
    """Whether a row is just one more of a table that began above it, though it says 'word'."""
    kinds = [list(map(_kind, row)) for row in rows]
    own, below = kinds[place], kinds[place + 1 :]
    above = [row for row in kinds[:place] if sum(map(bool, row)) >= sum(map(bool, own))]
    if not above or (not any(kinds[place - 1]) and any(map(any, below[:1]))):
        return False  # only titles are above it, or an empty row sets it apart
    for column, kind in enumerate(own):
        under, over = (
            {row[column] for row in part if column < len(row)} for part in (below, above)
        )
        under -= {""}
        heads_other_cells = kind and kind not in under and under in ({"number"}, {"phrase"})
        if (heads_other_cells and not under & over) or (over == {"phrase"} and under == {"word"}):
            return False
    return True


def likeliest_header(rows: Sequence[Row]) -> int:
    """For a message about missing columns: the first row that spans the usual width."""
    widths = list(map(filled, rows))
    usual = Counter(filter(None, widths)).most_common(1)
    return next(i for i, width in enumerate(widths) if width >= usual[0][0]) if usual else 0


def names_columns(text: str, is_header: IsHeader) -> bool:
    """Prose has commas too, so they separate columns only on a file's first line."""
    lines = text[:20_000].strip().splitlines()[:20]
    rows = [re.split('[,;]|" "', line) for line in lines[:1]]
    rows += [line.split("\t") for line in lines if "\t" in line]
    return any(is_header({column_key(cell) for cell in row}) for row in rows) and len(lines) > 1


def has_fields(text: str) -> bool:
    """Whether most lines are records, and not sentences with their punctuation or region marks."""
    lines = [_LIST_NUMBER.sub("", line).strip() for line in text[:20_000].splitlines()]
    lines = list(filter(None, lines))

    def is_record(line: str) -> bool:
        first, *fields = re.split(r"\s*[\t|]\s*|;(?=\S)|(?<!\d),(?=[^\s'\"’”])|,(?=[^\W\d])", line)
        if fields and any(_kind(field) == "number" for field in (first, *fields)):
            return True
        has_sentence = any(re.match(r'"?[A-Z]\S* \S+ ', field) for field in fields)
        is_joined = "\t" not in line and "|" not in line and bool(fields)
        return " " not in first and (has_sentence or is_joined)

    words = [line.split() for line in lines[1:]]
    numbers = [{i for i, word in enumerate(line) if word.isdigit()} for line in words]
    is_spaced = len(set(map(len, words))) == 1 < len(words) and len(set.intersection(*numbers)) > 2
    return is_spaced or 2 * sum(map(is_record, lines)) > len(lines)


def check_not_ibex(path: PathLike, text: str) -> None:
    if _IBEX.search(text[:5000]):
        raise LexpectError(
            f"{path} holds raw Ibex results, whose columns change from row to row. Make a table "
            "of the reading trials, with one header and a row for each word read: subject, item, "
            "sentence, position (Ibex's word number) and rt."
        )
