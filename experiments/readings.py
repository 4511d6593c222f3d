"""A table of values for the sources to send. docs/experiments.md shows its layouts."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import cycle

from hopseal.base.cells import Row
from hopseal.base.errors import GatewayError
from hopseal.base.headers import is_units_row, with_units
from hopseal.base.measures import Measures, conversion
from hopseal.base.names import without_decimals
from hopseal.base.notes import Notes, counted
from hopseal.base.numerals import is_numeral
from hopseal.base.remarks import without_remarks
from hopseal.base.table import Table, read_table
from hopseal.base.titles import column_key, marked_parts, marked_units, split_title
from hopseal.base.units import SENSED, Dimension
from hopseal.experiments.errors import ExperimentError
from hopseal.experiments.logs import check_no_clock, check_no_dates, check_not_a_log, counts_up
from hopseal.gateway import Value, encode_payload

NODE_TITLES = ("node", "nodeid", "mote", "moteid", "sensor", "sensorid", "name", "id")
TIME_TITLES = (
    "time", "timestamp", "date", "datetime", "epoch", "step", "t", "index", "", "ts", "times",
    "timems", "unixtime", "uptime", "elapsed", "seconds", "millis",
)  # fmt: skip
GAPS = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")

Series = Sequence[bytes | None]  # a payload an interval, or None for a gap


@dataclass(frozen=True)
class Readings:
    source: str
    named: Mapping[str, Series]
    unnamed: Sequence[Series] = ()
    notes: Notes | None = field(default=None, compare=False, repr=False)

    @property
    def largest_payload(self) -> int:
        everything = (*self.named.values(), *self.unnamed)
        return max((len(data) for series in everything for data in series if data), default=0)

    def check_names(self, nodes: Sequence[str]) -> None:
        if strangers := sorted(self.named.keys() - set(nodes)):
            raise ExperimentError(
                f"{self.source}: {strangers[0]!r} is neither a node nor the quantity to send"
            )

    def for_sources(self, sources: Sequence[str]) -> dict[str, Series]:
        if self.unnamed:
            return dict(zip(sources, cycle(self.unnamed)))
        return {name: self.named[name] for name in sources if name in self.named}


def read_readings(path: str, quantity: str, nodes: Collection[str]) -> Readings:
    """`nodes` are the topology's names, which tell a node's column from any other."""
    titles = (*NODE_TITLES, *filter(None, TIME_TITLES), *SENSED[quantity].words, "value")
    reader = _Reader(_with_numeric_header(read_table(path, titles)), quantity, set(nodes))
    readings = reader.titled() if reader.table.header else reader.untitled()
    if not readings.largest_payload:
        raise ExperimentError(f"{path}: the table holds no value")
    return readings


class _Reader:
    def __init__(self, table: Table, quantity: str, nodes: set[str]) -> None:
        self.table = table
        self._quantity, self._dimension, self._nodes = quantity, SENSED[quantity], nodes
        self._titles = table.header or ()
        self._node_column = table.column(*NODE_TITLES)
        # A long table, such as `hopseal readings` prints, may say what each row holds.
        self._unit_column = self._label_column("unit", "units", "unit of measurement")
        is_long = table.column("value") is not None
        self._quantity_column = self._label_column("quantity") if is_long else None
        self._rows = self._rows_of_quantity()
        self._columns: list[Measures] = []

    def titled(self) -> Readings:
        value_column = self._value_column()
        self._use(self._other_columns() if value_column is None else [value_column])
        if self._node_column is not None:
            return self._by_row(self._node_column)
        series = [[self._payload(row, column) for row in self._rows] for column in self._columns]
        if len(series) == 1:
            return self._readings("one series for every source", unnamed=series)
        names = [self._node_of(self._titles[column.column]) for column in self._columns]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise ExperimentError(f"{self.table.source}: two columns are named {twice[0]!r}")
        return self._readings("a column for each node", dict(zip(names, series, strict=True)))

    def untitled(self) -> Readings:
        table = self.table
        first_cells = (row.cells[0] for row in table.rows)
        if table.width > 1 and not any(is_numeral(c) or c.lower() in GAPS for c in first_cells):
            if table.rows[0].cells[0] not in self._nodes:
                check_no_dates(table)
            self._use(range(1, table.width))
            return self._by_row(0)
        if table.width > 1:
            check_not_a_log(table, len(self._nodes))
        self._use(range(table.width))
        rows = [[self._payload(row, column) for column in self._columns] for row in table.rows]
        if table.width == 1:
            return self._readings("one series for every source", unnamed=[[r[0] for r in rows]])
        layout = "a row for each source in turn and a column for each step"
        spare = counted(max(0, len(rows) - len(self._nodes) + 1), "row", "beyond the last source")
        return self._readings(layout, unnamed=rows, left_out=spare)

    def _label_column(self, *titles: str) -> int | None:
        """None if it holds only numbers or remarks, as when a building's units are meant."""
        column = self.table.column(*titles)
        if column is None or self._titles[column] in self._nodes:
            return None
        cells = {row.cells[column] for row in self.table.rows}
        words = (cell for cell in cells if not cell.isdigit())
        return column if any(without_remarks(word, self._dimension) for word in words) else None

    def _rows_of_quantity(self) -> Sequence[Row]:
        if (column := self._quantity_column) is None:
            return self.table.rows
        words = self._dimension.words
        if rows := [row for row in self.table.rows if row.cells[column].lower() in words]:
            return rows
        raise ExperimentError(
            f"{self.table.source}: no row has {self._quantity} in the column 'quantity'; "
            "set quantity to one that it names, or remove the column"
        )

    def _by_row(self, node_column: int) -> Readings:
        named: dict[str, list[bytes | None]] = {}
        is_long = len(self._columns) == 1
        for row in self._rows:
            name = without_decimals(row.cells[node_column])
            if not name:
                raise ExperimentError(f"{self.table.place(row, node_column)}: the node is missing")
            if name in named and not is_long:
                raise ExperimentError(
                    f"{self.table.place(row)}: a second row for {name!r}, "
                    f"and no column named {self._quantity}"
                )
            named.setdefault(name, []).extend(self._payload(row, c) for c in self._columns)
        layout = "a row for each node and a column for each step"
        return self._readings("a row for each reading" if is_long else layout, named)

    def _value_column(self) -> int | None:
        """The column named for the quantity, or else the only one that has a unit of it."""
        dimension = self._dimension
        words = (word for word in (*dimension.words, "reading") if word not in self._nodes)
        named = self.table.column(self._quantity, "value", *words, dimension=dimension)
        if named is not None:
            return named
        with_unit = [
            column
            for column, title in enumerate(self._titles)
            if any(map(dimension.knows, marked_units(title, dimension)))
            and column != self._node_column
            and self._node_of(title) not in self._nodes
        ]
        is_corner = with_unit == [0] and not self._nodes.isdisjoint(self._titles)
        return with_unit[0] if len(with_unit) == 1 and not is_corner else None

    def _other_columns(self) -> list[int]:
        source, titles = self.table.source, self._titles
        if "" in titles[1:]:
            raise ExperimentError(f"{source}: column {titles.index('', 1) + 1} has no title")
        columns = []
        for column, title in enumerate(titles):
            if column in (self._node_column, self._unit_column, self._quantity_column):
                continue
            if self._node_of(title) in self._nodes:
                columns.append(column)
            elif other := _other_quantity(title, self._quantity):
                raise ExperimentError(
                    f"{source}: there is a column {title[:40]!r}, but none named "
                    f"{self._quantity}; to send it, set quantity={other}"
                )
            elif column_key(title) not in NODE_TITLES + TIME_TITLES:
                columns.append(column)
        return columns

    def _use(self, columns: Sequence[int]) -> None:
        if not columns:
            raise ExperimentError(
                f"{self.table.source}: the table holds no value; name its column {self._quantity}"
            )
        check_no_clock(self.table, columns, self._quantity)
        # The top left cell may give the unit of the whole table, as in `node (°F)`.
        has_corner = self._titles and 0 not in columns
        corner = marked_units(self._titles[0], self._dimension) if has_corner else []
        is_label = corner and column_key(self._titles[0]) in NODE_TITLES + TIME_TITLES
        common = next(filter(self._dimension.knows, corner), "") if is_label else ""
        for column in columns:
            title = self._titles[column] if self._titles else ""
            is_bare = title in self._nodes or (common and not marked_units(title, self._dimension))
            unit = common if is_bare else None
            measures = Measures(self.table, column, self._dimension, unit, self._unit_column)
            self._columns.append(measures)

    def _node_of(self, title: str) -> str:
        is_name = title in self._nodes or not marked_parts(title)
        return without_decimals(title if is_name else split_title(title, self._dimension)[0])

    def _payload(self, row: Row, column: Measures) -> bytes | None:
        if row.cells[column.column].lower() in GAPS:
            return None
        try:
            return _encoded(self._quantity, column.at(row))
        except GatewayError as error:
            raise ExperimentError(f"{self.table.place(row, column.column)}: {error}") from error

    def _readings(
        self,
        layout: str,
        named: Mapping[str, Series] | None = None,
        unnamed: Sequence[Series] = (),
        left_out: tuple[str, ...] = (),
    ) -> Readings:
        used = {column.column for column in self._columns}
        title = f" from {self._titles[min(used)][:40]!r}" if self._titles and len(used) == 1 else ""
        read_as = (
            f"{self._quantity}{title}, {conversion(self._dimension, *self._columns)}: {layout}"
        )
        labels = (self._node_column, self._unit_column, self._quantity_column)
        used.update(column for column in labels if column is not None)
        notes = self.table.notes(read_as, used, *_doubt_of_gaps(self.table))
        others = counted(len(self.table.rows) - len(self._rows), "row", "of other quantities")
        notes = replace(notes, left_out=notes.left_out + others + left_out)
        return Readings(self.table.source, named or {}, unnamed, notes)


def _with_numeric_header(table: Table) -> Table:
    """Nodes and steps are often numbered, and then the header looks like a row of values."""
    first, *rest = table.rows
    if table.header or not rest or column_key(first.cells[0]) not in NODE_TITLES + TIME_TITLES:
        return table
    is_index = first.cells[0] or counts_up([row.cells[0] for row in rest])
    if not is_index:
        return table
    if is_units_row(rest[0], rest[1:]):
        first = with_units(first, rest.pop(0))
    return replace(table, header=first.cells, rows=tuple(rest))


def _doubt_of_gaps(table: Table) -> list[str]:
    """In a table of one column, an empty cell is an empty line."""
    lines = table.rows[-1].line - table.rows[0].line + 1
    skipped = counted(lines - len(table.rows) if table.width == 1 else 0, "line")
    return [f"left out {each} between the values; write NaN for a gap" for each in skipped]


def _other_quantity(title: str, quantity: str) -> str | None:
    def is_named(dimension: Dimension) -> bool:
        return column_key(split_title(title, dimension)[0]) in map(column_key, dimension.words)

    return next((name for name, d in SENSED.items() if name != quantity and is_named(d)), None)


@lru_cache(maxsize=2**14)
def _encoded(quantity: str, number: float) -> bytes:
    return encode_payload([Value(quantity, number)])
