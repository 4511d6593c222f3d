"""What a column's title says: a name, and perhaps a unit."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from hopseal.base.remarks import without_remarks
from hopseal.base.units import DIMENSIONS, Dimension

_BRACKETED = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_BETWEEN_PARTS = re.compile(r";|,(?!\d)")
_SIGNED = re.compile(r"(?:(?<![^\W_])[mcdCF]°|[°%]) ?[A-Za-z]*")
_FACTOR = re.compile(
    r"(?<![^\W_])(x ?10+|(?i:tenths?|(hundred|thousand|million)(ths?|s)|dozens))(?![^\W_])"
    r"|[*\N{MULTIPLICATION SIGN}] ?10+\b"
)
_BARE_FACTOR = re.compile(r"(?i)[x*/÷\N{MULTIPLICATION SIGN}]? ?\d[\d.,^e/-]*")
_WORD = re.compile(r"[^\W_]+")
_LONGEST_UNIT = 24


def column_key(title: str) -> str:
    """The title without its letter case, spaces, punctuation and brackets."""
    title = _BRACKETED.sub("", unicodedata.normalize("NFKC", title)).casefold()
    return "#" if title.strip() == "#" else re.sub(r"[\W_]+", "", title)


def marked_parts(title: str) -> list[str]:
    """What stands in brackets, and then what follows a degree or per cent sign."""
    title = unicodedata.normalize("NFKC", title)
    parts = [part for inner in _BRACKETED.findall(title) for part in _BETWEEN_PARTS.split(inner)]
    return [part.strip() for part in (*parts, *_SIGNED.findall(_BRACKETED.sub("", title)))]


def first_marked(title: str) -> str:
    """All that the first brackets hold, so that `(cm, x10)` is not taken for `cm`."""
    bracketed = _BRACKETED.search(title)
    return bracketed[1].strip() if bracketed else next(iter(marked_parts(title)), "")


def marked_units(title: str, dimension: Dimension) -> list[str]:
    """The marked parts that may be units, known or not."""
    return [unit for part in marked_parts(title) if (unit := _unit_in(part, dimension))]


def remarks_beside(title: str, unit: str, dimension: Dimension) -> list[str]:
    parts = marked_parts(title)
    return [p for p in parts if p.strip("-") and not (unit and _unit_in(p, dimension) == unit)]


def split_title(title: str, dimension: Dimension) -> tuple[str, str]:
    """The name and the unit in `x (cm)`, `x_cm`, `x in cm`, `x/cm` or `tempF`.

    Brackets count unless they hold a remark, so that an unknown unit is refused and not dropped.
    """
    name = _BRACKETED.sub("", title).strip()
    if marked := marked_units(title, dimension):
        return _SIGNED.sub("", name).strip(" _/,"), next(filter(dimension.knows, marked), marked[0])
    for start in _unit_starts(name, dimension):
        if dimension.is_likely(name[start:]):
            return re.sub(r"([\W_]in)?[\W_]*$", "", name[:start]), name[start:]
    return name, ""


def bare_keys(title: str) -> set[str]:
    """The keys that the title has with and without a unit at its end."""
    return {column_key(title), *(column_key(split_title(title, d)[0]) for d in DIMENSIONS)} - {""}


def unit_of(title: str, dimension: Dimension) -> str:
    """Raises ValueError where a word could be a unit or part of a name, as in `room F`."""
    if factor := _FACTOR.search(title):
        raise _scaled(factor[0])
    if marked := marked_units(title, dimension):
        return _only_unit(marked, dimension)
    name, unit = split_title(title, dimension)
    is_sure = len(unit) > 1 or name.lower().endswith(dimension.words)
    if unit and (is_sure or dimension.is_base(unit)):
        return unit
    for word in _WORD.findall(_BRACKETED.sub("", title)):
        if word != "of" and dimension.is_likely(word) and not dimension.is_base(word):
            raise ValueError(f"{word!r} could be a unit; give the unit in brackets")
    return ""


@lru_cache(maxsize=8)
def mentioned_units(text: str, dimension: Dimension) -> tuple[str, ...]:
    """The units that a line of prose gives, as in `All in cm`, `unit: hPa` or `Log (°F)`."""
    said = re.findall(r"(?i:\bin|\bunits?\W)\s+((?:degrees )?[^\s,;.()]{2,})", text)
    candidates = (*_BRACKETED.findall(text), *_SIGNED.findall(text), *said)
    return tuple(unit for unit in candidates if len(unit) > 1 and dimension.is_likely(unit))


def _only_unit(marked: list[str], dimension: Dimension) -> str:
    """Beside a known unit, any other word is a remark."""
    known = list(filter(dimension.knows, marked))
    if not known:
        raise ValueError(
            f"{dimension.refusal(marked[0])}; convert the values or, if it is a remark, "
            "add the unit in brackets of its own"
        )
    if factor := next((m for m in marked if m not in known and _BARE_FACTOR.fullmatch(m)), None):
        raise _scaled(factor)
    if other := next((u for u in known if dimension.unit(u) != dimension.unit(known[0])), None):
        raise ValueError(f"the unit could be {known[0]!r} or {other!r}; leave only one")
    return known[0]


def _scaled(factor: str) -> ValueError:
    return ValueError(f"{factor!r} could scale either way; give the values in a plain unit")


def _unit_in(part: str, dimension: Dimension) -> str:
    unit = without_remarks(part, dimension)
    bare = re.sub(r"(?i)^in\s+", "", unit)
    return bare if dimension.knows(bare) else unit


def _unit_starts(title: str, dimension: Dimension) -> Iterator[int]:
    earliest = max(0, len(title) - _LONGEST_UNIT)
    for start in range(earliest, len(title)):
        before = title[:start].lower()
        if title[start].isalpha() and (
            not before[-1:].isalnum() or before.endswith(dimension.words)
        ):
            yield start
