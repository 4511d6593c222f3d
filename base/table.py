"""A table as a spreadsheet saves it or a person types it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hopseal.base.cells import ONE_COLUMN, Row, find_separator, leading_comments, split_rows
from hopseal.base.errors import TopologyError
from hopseal.base.headers import TOP_ROWS, find_header, first_data_row, is_units_row, with_units
from hopseal.base.limits import MAX_CELLS, check_document_size, check_lines
from hopseal.base.notes import Notes, named
from hopseal.base.numerals import Numeral, parse_numeral
from hopseal.base.text import read_text
from hopseal.base.titles import column_key, first_marked, split_title
from hopseal.base.units import Dimension

_TOTALS = ("total", "totals", "sum", "grandtotal")
_REMARKS_LENGTH = 2000


@dataclass(frozen=True)
class Table:
    """Cells as text. Every row is as wide as the table, and knows its line in the file."""

    source: str
    header: tuple[str, ...] | None
    rows: tuple[Row, ...]
    separator: str
    headings: tuple[Row, ...] = ()  # the rows above the table
    remarks: str = ""  # their text, and that of the comments there
    total: Row | None = None
    row_word: str = "line"  # what messages call a row

    @property
    def width(self) -> int:
        return len(self.rows[0].cells)

    def column(self, *names: str, dimension: Dimension | None = None) -> int | None:
        """The column with the first of these names that the header has.

        Case, spaces, punctuation and a unit in brackets are ignored. So is any unit of `dimension`.
        """
        keys = self._keys
        found = self._find(names, keys)
        if found is None and dimension:
            keys = [column_key(split_title(title, dimension)[0]) for title in self.header or ()]
            found = self._find(names, keys)
        return found

    def _find(self, names: Collection[str], keys: list[str]) -> int | None:
        for name in map(column_key, names):
            if keys.count(name) > 1:
                raise TopologyError(f"{self.source}: two columns are named {name!r}")
            if name in keys:
                return keys.index(name)
        return None

    @cached_property
    def _keys(self) -> list[str]:
        return [column_key(title) for title in self.header or ()]

    def unit(self, column: int) -> str:
        """What the column's title has in brackets, as in `x (cm)`."""
        return first_marked(self.header[column] if self.header else "")

    def place(self, row: Row, column: int | None = None) -> str:
        """The file, line and column, to start a message with."""
        place = f"{self.source}, {self.row_word} {row.line}"
        if column is None:
            return place
        title = self.header[column] if self.header else ""
        return f"{place}, column {repr(title[:40]) if title else column + 1}"

    def numeral(self, row: Row, column: int) -> Numeral:
        """The cell's finite value, and the unit that follows it."""
        cell = row.cells[column]
        numeral = parse_numeral(cell)
        if numeral is None:
            cause = f"{cell[:40]!r} is not a number" if cell else "the number is missing"
            raise TopologyError(f"{self.place(row, column)}: {cause}")
        if self._is_ambiguous(numeral):
            raise TopologyError(
                f"{self.place(row, column)}: in {cell!r} the {numeral.mark!r} could mark decimals "
                "or thousands; use one decimal mark throughout, and no thousands separator"
            )
        return numeral

    def number(self, row: Row, column: int, units: Mapping[str, float] | None = None) -> float:
        """The cell's finite value. `units` maps each allowed unit, in lower case, to its factor."""
        numeral = self.numeral(row, column)
        unit = (numeral.unit or (self.unit(column) if units else "")).lower()
        if not unit:
            return numeral.value
        if not units or unit not in units:
            cause = f"the unit {unit!r} is not one of {', '.join(units)}" if units else ""
            cause = cause or f"{row.cells[column]!r} is not a number"
            raise TopologyError(f"{self.place(row, column)}: {cause}")
        return round(numeral.value * units[unit], 12)

    def notes(self, read_as: str, used: Collection[int], *warnings: str) -> Notes:
        """Adds to a reader's account what lay outside the `used` columns and the data's rows."""
        titles = self.header or ()
        unused = [title for column, title in enumerate(titles) if column not in used]
        left_out = (*named("heading", map(_text, self.headings)), *named("column", unused))
        if self.total:
            warnings += (
                f"line {self.total.line}, {_text(self.total)[:40]!r}, is left out as a total; "
                "if it is data, move it up",
            )
        return Notes(self.source, read_as, left_out, warnings)

    def _is_ambiguous(self, numeral: Numeral) -> bool:
        if not numeral.doubtful:
            return False
        if self._decimal_marks:
            return self._decimal_marks != {numeral.mark}
        return numeral.mark == "," and self.separator != ";"

    @cached_property
    def _decimal_marks(self) -> set[str]:
        cells = {cell for row in self.rows for cell in row.cells}
        return {n.mark for n in map(parse_numeral, cells) if n and n.mark and not n.doubtful}


def read_table(path: str | Path, titles: Collection[str] = ()) -> Table:
    """Reads a table of numbers. `titles`, the column names expected, help to find the header."""
    text = read_text(path)
    table = parse_table(text, str(path), titles)
    could_be_decimals = (
        table.separator == ","
        and table.header is None
        and all(re.fullmatch(r"-?\d+,\d*", ",".join(row.cells)) for row in table.rows)
    )
    if not could_be_decimals:
        return table
    table = parse_table(text, str(path), titles, ONE_COLUMN)
    if table.header is None:
        raise TopologyError(
            f"{table.place(table.rows[0])}: {table.rows[0].cells[0]!r} could be one number or "
            "two; add a header row that names the columns"
        )
    return table


def parse_table(
    text: str, where: str, titles: Collection[str] = (), separator: str | None = None
) -> Table:
    check_document_size(text, where)
    check_lines(text, where)
    separator = separator or find_separator(text)
    rows = list(split_rows(text, separator, where))
    if not rows:
        raise TopologyError(f"{where}: the file is empty")
    comments = list(leading_comments(text, separator))
    header = find_header(comments, rows, titles)
    start = (header or rows[first_data_row(rows)]).line
    headings = tuple(row for row in rows if row.line < start)
    remarks = "\n".join(_text(row) for row in (*comments, *headings) if row != header)
    rows = rows[len(headings) :]
    if header:
        rows = [row for row in rows if row.cells != header.cells]
        if rows and is_units_row(rows[0], rows[1:TOP_ROWS]):
            header = with_units(header, rows.pop(0))
    has_total = rows and column_key(next(filter(None, rows[-1].cells))) in _TOTALS
    total = rows.pop() if has_total else None
    if not rows:
        raise TopologyError(f"{where}: there is a header, but no rows under it")
    table = _squared(where, header, rows, separator)
    return replace(table, headings=headings, remarks=remarks[:_REMARKS_LENGTH], total=total)


def _text(row: Row) -> str:
    return " ".join(filter(None, row.cells))


def _squared(where: str, header: Row | None, rows: list[Row], separator: str) -> Table:
    """Drops the columns that are empty throughout, and refuses a row that sticks out."""
    if header:
        width = len(header.cells)
    else:
        width = max(len(rows[0].cells), Counter(len(r.cells) for r in rows).most_common(1)[0][0])
    used = {column for column, title in enumerate(header.cells if header else ()) if title}
    for row in rows:
        if len(row.cells) > width:
            hint = "; with decimal commas, separate the columns by semicolons" * (separator == ",")
            raise TopologyError(
                f"{where}, line {row.line}: {len(row.cells)} cells in a table of {width} "
                f"columns{hint}"
            )
        if len(used) < width:
            used.update(column for column, cell in enumerate(row.cells) if cell)
    columns = sorted(used)
    if len(columns) * len(rows) > MAX_CELLS:
        raise TopologyError(f"{where}: more than the limit of {MAX_CELLS:,} cells")

    def square(row: Row) -> Row:
        if len(row.cells) == len(columns) == width:
            return row
        return Row(row.line, tuple(row.cells[c] if c < len(row.cells) else "" for c in columns))

    titles = square(header).cells if header else None
    return Table(where, titles, tuple(map(square, rows)), separator)
