"""Writes the CSV tables of runs and studies."""

import csv
from collections.abc import Iterable
from pathlib import Path

from hopseal.base.printing import guard_formula


def write_table(
    path: Path, header: Iterable[str], rows: Iterable[Iterable[object]], line_end: str = "\r\n"
) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator=line_end)
        writer.writerow(header)
        writer.writerows(map(spreadsheet_cell, row) for row in rows)


def spreadsheet_cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.9g}"
    if not isinstance(value, str):
        return value
    # These tables are read back, by taking one apostrophe off.
    return f"'{value}" if value.startswith("'") else guard_formula(value)
