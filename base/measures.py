"""A table's column of measurements, converted from the unit that the file gives."""

from hopseal.base.cells import Row
from hopseal.base.errors import TopologyError
from hopseal.base.notes import named
from hopseal.base.table import Table
from hopseal.base.titles import mentioned_units, remarks_beside, unit_of
from hopseal.base.units import BASE, HUMIDITY, Dimension

_DAMPEST = 150  # %RH; wet sensors do report over 100


class Measures:
    """The unit is the cell's own, or else the row's in `unit_column`, or else `unit`.

    By default `unit` is the one in the column's title.
    """

    def __init__(
        self,
        table: Table,
        column: int,
        dimension: Dimension,
        unit: str | None = None,
        unit_column: int | None = None,
    ) -> None:
        self.column, self._unit_column = column, unit_column
        self._table, self._dimension = table, dimension
        self._title = table.header[column] if table.header else ""
        try:
            self.unit = unit_of(self._title, dimension) if unit is None else unit
            self._scale = dimension.unit(self.unit) if self.unit else BASE
            mentioned = [] if self.unit else mentioned_units(table.remarks, dimension)
            self._doubts = [word for word in mentioned if not dimension.is_base(word)]
        except ValueError as error:
            raise TopologyError(f"{table.source}, column {self._title[:40]!r}: {error}") from None
        self.converted = {self.unit} if self._scale != BASE else set()
        self.remarks = remarks_beside(self._title, self.unit, dimension) if unit is None else []

    def at(self, row: Row) -> float:
        """The cell's value in the base unit."""
        numeral = self._table.numeral(row, self.column)
        scale = self._scale
        of_row = "" if self._unit_column is None else row.cells[self._unit_column]
        if unit := numeral.unit or of_row:
            try:
                scale = self._dimension.unit(unit)
            except ValueError as error:
                fix = "" if numeral.unit else "; if the column 'unit' holds no units, rename it"
                place = self._table.place(row, self.column)
                raise TopologyError(f"{place}: {error}{fix}") from None
            if scale != BASE:
                self.converted.add(unit)
        elif self._doubts:
            raise TopologyError(
                f"{self._table.source}: the lines above the table mention {self._doubts[0]!r}; "
                "give the unit in brackets after the title of each column"
            )
        value = self._dimension.convert(numeral.value, scale)
        if self._dimension is HUMIDITY and scale != BASE and value > _DAMPEST:
            raise TopologyError(
                f"{self._table.place(row, self.column)}: {numeral.value:g} is no ratio from 0 to "
                "1; for a percentage, give the unit as (%)"
            )
        return value

    def optional(self, row: Row) -> float | None:
        return self.at(row) if row.cells[self.column] else None


def conversion(dimension: Dimension, *columns: Measures) -> str:
    """The end of a sentence that says how the columns were read."""
    units = sorted({unit for column in columns for unit in column.converted})
    how = f"converted from {', '.join(map(repr, units))} to" if units else "in"
    remarks = named("remark", dict.fromkeys(r for column in columns for r in column.remarks))
    return f"{how} {dimension.base}" + "".join(f", ignoring {each}" for each in remarks)
