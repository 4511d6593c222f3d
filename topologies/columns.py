"""Finds what each column of a table of positions or links holds."""

from collections.abc import Sequence
from itertools import pairwise

from hopseal.base.errors import TopologyError
from hopseal.base.numerals import is_numeral, parse_numeral
from hopseal.base.table import Table
from hopseal.base.units import ANGLE, LENGTH, RATIO, STRENGTH
from hopseal.topologies.graph import components

Columns = dict[str, int]  # by role


def _axis_titles(axis: str) -> tuple[str, ...]:
    words = ("pos", "position", "coord", "coordinate", "location", "loc")
    return (axis, f"{axis} m", *(t for w in words for t in (f"{w} {axis}", f"{axis} {w}")))


# Where a table has several of a role's titles, the earliest here wins.
TITLES = {
    "name": (
        "name", "node name", "node", "node id", "id", "mote", "mote id", "sensor", "sensor id",
        "device", "device id", "label", "host", "hostname", "no", "#", "network address",
    ),
    "x": (*_axis_titles("x"), "easting"),
    "y": (*_axis_titles("y"), "northing"),
    "z": (*_axis_titles("z"), "height", "altitude", "elevation"),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "long", "lng", "longitude"),
    "alt": ("alt", "ele"),
    "src": (
        "src", "source", "from", "sender", "tx", "src id", "source id", "source node",
        "from node", "node 1", "node a", "child",
    ),
    "dst": (
        "dst", "dest", "destination", "target", "to", "receiver", "rx", "dst id", "target id",
        "target node", "destination node", "to node", "node 2", "node b", "parent",
    ),
    "pdr": (
        "pdr", "prr", "delivery ratio", "packet delivery ratio", "delivery", "ratio",
        "success ratio", "link quality", "quality", "probability", "weight", "pdr ab", "weight ab",
    ),
    "pdr_back": ("pdr back", "pdr reverse", "reverse pdr", "pdr ba", "weight ba"),
    "rssi": ("rssi", "mean rssi", "rssi dbm", "signal"),
    "unit": ("unit", "units"),
}  # fmt: skip
DIMENSIONS = {
    **dict.fromkeys(("x", "y", "z", "alt"), LENGTH),
    **{"lat": ANGLE, "lon": ANGLE, "pdr": RATIO, "pdr_back": RATIO, "rssi": STRENGTH},
}
_ADVICE = (
    "name the columns in a header row: name, x, y, z or name, lat, lon for positions, "
    "or src, dst, pdr, rssi for links"
)
_SAMPLE_ROWS = 1000
_STRONGEST_RSSI = -20  # dBm; a column that is all below this looks like signal strengths


def find_columns(table: Table) -> Columns:
    return _by_header(table) if table.header else _by_content(table)


def describe(table: Table, columns: Columns) -> str:
    """The columns in the file's order, with the role of each that is not called by it."""
    words = []
    for role in sorted(columns, key=columns.__getitem__):
        title = table.header[columns[role]] if table.header else role
        words.append(role if title.lower() == role else f"{title[:40]!r} as {role}")
    return ("columns " if table.header else "no header, so ") + ", ".join(words)


def _by_header(table: Table) -> Columns:
    found = {
        role: column
        for role, titles in TITLES.items()
        if (column := table.column(*titles, dimension=DIMENSIONS.get(role))) is not None
    }

    def having(*roles: str) -> Columns:
        return {role: found[role] for role in roles if role in found}

    titles = ", ".join(table.header or ())[:100]
    if len(having("src", "dst")) == 2:
        # Beside a ratio or a strength, a gain could be the antenna's.
        gain = None if having("pdr", "rssi") else table.column("gain", dimension=STRENGTH)
        if gain is not None:
            found["rssi"] = gain
        # Such a column may be the links' quality, and ignoring it would make every link perfect.
        cells = enumerate(table.rows[0].cells)
        known = {column for role, column in found.items() if role != "pdr_back"}
        if not having("pdr", "rssi") and any(is_numeral(c) for i, c in cells if i not in known):
            raise TopologyError(f"{table.source}: none of the columns {titles!r} is pdr or rssi")
        return having("src", "dst", "pdr", "pdr_back", "rssi")
    if len(having("x", "y")) == 2:
        columns = having("name", "x", "y", "z")
        # A building has units too, so only a column that holds a length's is taken.
        if "unit" in found and any(LENGTH.knows(row.cells[found["unit"]]) for row in table.rows):
            columns["unit"] = found["unit"]
    elif len(having("lat", "lon")) == 2:
        columns = having("name", "lat", "lon", "z" if "z" in found else "alt")
    else:
        raise TopologyError(f"{table.source}: cannot use the columns {titles!r}; {_ADVICE}")
    known = {column for role, column in found.items() if role not in ("src", "unit")}
    known.update(columns.values())
    others = [column for column in range(table.width) if column not in known]
    if "name" not in columns and len(others) > 1:
        raise TopologyError(f"{table.source}: none of the columns {titles!r} is 'name'")
    return {"name": others[0], **columns} if others else columns


def _by_content(table: Table) -> Columns:
    """`name x y [z]`, `src dst [pdr [rssi]]` or `src dst rssi`, where only one of them fits."""
    sample = table.rows[:_SAMPLE_ROWS]
    place = table.place(sample[0])
    if not 2 <= table.width <= 4:
        raise TopologyError(f"{place}: not a topology that Hopseal knows; {_ADVICE}")
    cells = list(zip(*(row.cells for row in sample), strict=True))
    values = [_values(column) for column in cells]
    is_text = [2 * len(numbers) < len(sample) for numbers in values]
    is_name = [
        text or all(number.is_integer() and number >= 0 for number in numbers)
        for text, numbers in zip(is_text, values, strict=True)
    ]
    sources, targets = cells[:2]
    could_be_links = is_name[0] and is_name[1] and all(map(str.__ne__, sources, targets))
    doubt = TopologyError(f"{place}: these could be positions or links; {_ADVICE}")

    if is_text[0] and is_text[1]:
        return _link_columns(values, place)
    if table.width == 2:
        shares_nodes = len({*sources, *targets}) < 2 * len(sample) or len(sample) == 1
        if could_be_links and shares_nodes:
            return _link_columns(values, place)
        raise doubt
    if could_be_links and not is_text[0]:
        third = values[2]
        pairs = set(zip(sources, targets, strict=True))
        # One repeated source could as well be a duplicate name among positions.
        repeats = len(sources) - len(set(sources)) > 1
        has_reverse = any((dst, src) in pairs for src, dst in pairs)
        if (_are_ratios(third) or _are_strengths(third)) and (is_text[1] or has_reverse or repeats):
            return _link_columns(values, place)
        are_weights = _are_strengths(third) or min(third, default=0) > 0
        is_network = repeats or (_is_tree_or_ring(pairs) and not _is_straight_line(values))
        if _are_ratios(third) or (are_weights and is_network):
            raise doubt
    if sum(is_text) != 1 and not is_name[0]:
        raise doubt
    name = 0 if is_name[0] else is_text.index(True)
    axes = [column for column in range(table.width) if column != name]
    return {"name": name, **dict(zip("xyz", axes, strict=False))}


def _link_columns(values: Sequence[Sequence[float]], place: str) -> Columns:
    is_gain = len(values) > 2 and _are_strengths(values[2])
    if len(values) == 4 and (is_gain or max(values[3], default=-1) >= 0):
        raise TopologyError(
            f"{place}: the last two columns are not a ratio and a strength in dBm; name the "
            "columns in a header row, from src, dst, pdr, pdr_back and rssi"
        )
    roles = ("src", "dst", "rssi") if is_gain else ("src", "dst", "pdr", "rssi")
    return dict(zip(roles, range(len(values)), strict=False))


def _values(cells: Sequence[str]) -> list[float]:
    numerals = filter(None, map(parse_numeral, cells))
    return [numeral.value / (100 if numeral.unit == "%" else 1) for numeral in numerals]


def _are_ratios(numbers: Sequence[float]) -> bool:
    in_range = bool(numbers) and all(0 <= number <= 1 for number in numbers)
    return in_range and (0 not in numbers or any(0 < number < 1 for number in numbers))


def _are_strengths(numbers: Sequence[float]) -> bool:
    return max(numbers, default=0) <= _STRONGEST_RSSI


def _is_straight_line(values: Sequence[Sequence[float]]) -> bool:
    """Three or more nodes at one x, with y rising in equal steps."""
    _, xs, ys, *_ = values
    steps = {round(b - a, 6) for a, b in pairwise(ys)}
    return len(ys) > 2 and len(set(xs)) == len(steps) == 1 and 0 < ys[0] < ys[1]


def _is_tree_or_ring(pairs: set[tuple[str, str]]) -> bool:
    """The networks that people list with one row for each node."""
    adjacent: dict[str, list[str]] = {}
    for a, b in pairs:
        adjacent.setdefault(a, []).append(b)
        adjacent.setdefault(b, []).append(a)
    is_ring = all(len(neighbours) == 2 for neighbours in adjacent.values())
    return len(components(adjacent)) == 1 and (is_ring or len(adjacent) > len(pairs))
