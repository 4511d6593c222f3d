"""The units in which people write what Hopseal reads, and their conversion."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

_PREFIXES = {
    "q": -30, "r": -27, "y": -24, "z": -21, "a": -18, "f": -15, "p": -12, "n": -9, "u": -6,
    "\N{GREEK SMALL LETTER MU}": -6, "m": -3, "c": -2, "d": -1, "da": 1, "h": 2, "k": 3, "M": 6,
    "G": 9, "T": 12, "P": 15, "E": 18, "Z": 21, "Y": 24, "R": 27, "Q": 30,
}  # fmt: skip
# With these, a word such as `flux`, `PV` or `ym` would pass for a unit.
_FAR_PREFIXES = "qryzafTPEZYRQ"
_PREFIX_WORDS = {
    "": 0, "nano": -9, "micro": -6, "milli": -3, "centi": -2, "deci": -1, "deca": 1, "hecto": 2,
    "kilo": 3, "mega": 6,
}  # fmt: skip


class Unit(NamedTuple):
    """A value in the base unit is `value * factor + offset`."""

    factor: float = 1.0
    offset: float = 0.0


BASE = Unit()


@dataclass(frozen=True, eq=False)
class Dimension:
    base: str  # as messages name it
    examples: str
    usual: Mapping[str, Unit]  # in any letter case
    symbols: Mapping[str, Unit] = field(default_factory=dict)  # after any SI prefix
    names: Mapping[str, Unit] = field(default_factory=dict)  # as in "kilometre" and "kilometres"
    words: tuple[str, ...] = ()  # what a column of it is called
    decimals: int = 12  # of a converted value

    def knows(self, spelling: str) -> bool:
        return bool(self._meanings(spelling))

    def is_likely(self, spelling: str) -> bool:
        """Whether to take it for a unit where nothing, such as brackets, marks it as one."""
        is_far = spelling[:1] in _FAR_PREFIXES and _symbol(spelling[1:]) in self.symbols
        return self.knows(spelling) and not is_far

    def refusal(self, spelling: str) -> str:
        return f"the unit {spelling[:40]!r} is not one like {self.examples}"

    def is_base(self, spelling: str) -> bool:
        return self._meanings(spelling) == {BASE}

    def unit(self, spelling: str) -> Unit:
        """Raises ValueError unless the spelling has exactly one meaning."""
        meanings = self._meanings(spelling)
        if len(meanings) > 1:
            raise ValueError(f"in the unit {spelling!r}, M could mean mega or milli")
        if not meanings:
            raise ValueError(self.refusal(spelling))
        return meanings.pop()

    def convert(self, value: float, unit: Unit) -> float:
        # Adding 0.0 turns the -0.0 that rounding may leave into 0.0.
        converted = round(value * unit.factor + unit.offset, self.decimals) + 0.0
        return value if unit == BASE else converted

    def _meanings(self, spelling: str) -> set[Unit]:
        symbol = _symbol(spelling)
        word = re.sub(r"[\s_.]+", "", symbol).lower()
        return set(filter(None, [self._by_symbol.get(symbol), self._by_word.get(word)]))

    @cached_property
    def _by_symbol(self) -> dict[str, Unit]:
        return _prefixed(self.symbols, {"": 0, **_PREFIXES})

    @cached_property
    def _by_word(self) -> dict[str, Unit]:
        singular = _prefixed(self.names, _PREFIX_WORDS)
        return {**singular, **{f"{name}s": unit for name, unit in singular.items()}, **self.usual}


def _symbol(spelling: str) -> str:
    """Other gaps stay, since `y_m` is y in metres and `p_Pa` is p in pascals."""
    return unicodedata.normalize("NFKC", spelling).replace("° ", "°").strip(" _.")


def _prefixed(units: Mapping[str, Unit], prefixes: Mapping[str, int]) -> dict[str, Unit]:
    return {
        prefix + name: Unit(unit.factor * 10.0**power, unit.offset)
        for name, unit in units.items()
        for prefix, power in prefixes.items()
    }


def _units(*groups: tuple[str, float] | tuple[str, float, float]) -> dict[str, Unit]:
    return {name: Unit(*scale) for names, *scale in groups for name in names.split()}


def _degrees(letter: str, name: str) -> str:
    # What people type for a degree sign, once normalised, and what a wrong encoding makes of it.
    signs = ("°", "o", "\N{COMBINING RING ABOVE}", "*", "'", "?", "\ufffd", "â°")
    marks = ("", *signs, "deg", "degree", "degrees", "grad")
    spellings = {mark + scale for mark in marks for scale in (letter, name)} - {"ok"}
    return " ".join((*spellings, f"{letter}°"))


LENGTH = Dimension(
    "m",
    "m, cm, km or ft",
    _units(
        ("m", 1), ("mm", 1e-3), ("cm", 1e-2), ("km", 1e3), ("in inch inches", 0.0254),
        ("ft foot feet", 0.3048), ("yd yard yards", 0.9144), ("mi mile miles", 1609.344),
    ),
    symbols=_units(("m", 1)),
    names=_units(("metre meter", 1)),
)  # fmt: skip
ANGLE = Dimension(
    "degrees",
    "° or rad",
    _units(
        ("° o deg degree degrees decimaldegrees dd wgs84 °n °e", 1),
        ("rad radian radians", 180 / math.pi),
    ),
)
RATIO = Dimension("0 to 1", "% or 0-1", _units(("0-1 ratio", 1), ("% percent pct", 0.01)))
STRENGTH = Dimension("dBm", "dBm", _units(("dbm db", 1)))

TEMPERATURE = Dimension(
    "°C",
    "°C, °F or K",
    _units(
        (_degrees("c", "celsius") + " cel centigrade", 1),
        (_degrees("f", "fahrenheit"), 5 / 9, -160 / 9),
        (_degrees("k", "kelvin"), 1, -273.15),
        ("rankine", 5 / 9, -273.15),
        ("mc mdegc millicelsius", 1e-3),
    ),
    symbols=_units(("°C Cel", 1), ("K oK", 1, -273.15)),
    names=_units(("kelvin", 1, -273.15)),
    words=("temperature", "temp"),
    decimals=2,
)
HUMIDITY = Dimension(
    "%RH",
    "% or 0-1",
    _units(("% %rh rh% rh %rf %hr %h percent pct 0-100 0-100%", 1), ("0-1 ratio fraction", 100)),
    words=("humidity", "relative humidity", "hum", "rh"),
)
PRESSURE = Dimension(
    "Pa",
    "Pa, hPa, mbar, psi or mmHg",
    _units(
        ("pa", 1), ("hpa mbar mb", 100), ("kpa", 1e3), ("bar", 1e5), ("atm", 101_325),
        ("psi", 6894.757293), ("mmhg", 133.322387), ("inhg", 3386.389), ("torr", 101_325 / 760),
    ),
    symbols=_units(("Pa N/m2 N/m^2", 1), ("bar", 1e5)),
    names=_units(("pascal", 1), ("bar", 1e5)),
    words=("pressure",),
    decimals=6,
)  # fmt: skip
LIGHT = Dimension(
    "lx",
    "lx, klx or fc",
    _units(("lx lm/m2 lumen/m2", 1), ("klx klux", 1e3), ("fc footcandles foot-candles", 10.76391)),
    symbols=_units(("lx lux", 1)),
    names=_units(("lux", 1)),
    words=("light", "illuminance"),
)
VOLTAGE = Dimension(
    "V",
    "V or mV",
    _units(("v", 1), ("mv", 1e-3), ("kv", 1e3)),
    symbols=_units(("V VDC Vdc", 1)),
    names=_units(("volt", 1)),
    words=("voltage", "vbat"),
)
COUNT = Dimension(
    "counts",
    "count",
    _units(("count counts n # events pulses packets people", 1)),
    words=("count",),
)

# By the name of the protocol's quantity.
SENSED = {d.words[0]: d for d in (TEMPERATURE, HUMIDITY, PRESSURE, LIGHT, VOLTAGE, COUNT)}
DIMENSIONS = (LENGTH, ANGLE, RATIO, STRENGTH, *SENSED.values())


def is_unit(spelling: str) -> bool:
    return any(dimension.knows(spelling) for dimension in DIMENSIONS)
