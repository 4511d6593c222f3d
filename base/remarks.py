"""Tells a remark in a title's brackets, as in `temperature (DS18B20)`, from what may be a unit.

Any unknown word may be a unit, so only listed words and known shapes are remarks.
"""

import re
from functools import cache

from hopseal.base.units import COUNT, SENSED, Dimension, is_unit

_STATISTICS = r"avg|average|mean|median|min|max|minimum|maximum|measured"
_PLACES = (
    r"(in|out)(doors?|side)|(in|ex)ter(nal|ior)|ambient|air|soil|water|ground|surface|depth|height|"
    r"north|south|east|west|left|right|top|bottom|upper|lower|front|back|rear|middle|cent(re|er)|"
    r"wall|roof|ceiling|window|door|shade|sun|inlet|outlet|supply|return|(up|down)stairs|"
    r"kitchen|(bed|bath|living ?|server ?|class)room|office|lab|hall(way)?|corridor|attic|cellar|"
    r"basement|garage|garden|balcony|greenhouse|barn|shed|warehouse|fridge|freezer|tank|"
    r"cpu|mcu|chip|(on-?)?board|battery"
)
_PREPOSITIONS = r"(at|near|on|in(?! water)) (the )?"  # "in water" may be inches of it
_METHODS = (
    r"calibrated|corrected|compensated|filtered|smoothed|interpolated|simulated|estimated|"
    r"observed|actual|reference|float|hourly|daily|weekly|monthly|morning|noon|evening|night|"
    r"thermistor|thermocouple|type[ -][bejknrst]|[bejknrst][ -]type|(dry|wet)[ -]bulb|"
    r"ntc( ?\d+k)?|rtd|ldr|i2c|spi|1-wire|lgr|sen"
)
# These may have a number or a serial number after them.
_LABELS = r"sensor|probe|node|mote|logger|channel|ch|pin|gpio|room|floor|zone|site|id|s/n|no|#"
_NUMBERED = (
    rf"({_LABELS})[ .:#]*[a-z]?\d[\w-]*|sensor|probe|room|floor|[ad]\d\d?|"
    r"\d{4}-\d\d-\d\d|\d\d?:\d\d|[0-9a-f]{2}-[0-9a-f]{8,}|± ?\d[\d.,]*|"
    r"(at )?\d[\d.,]* ?([cm]?m|ft|s|min|h)"  # a height or a period
)
_OF_QUANTITY = {
    "humidity": r"rel|relative",
    "pressure": r"abs|absolute|barometric|atmospheric|station|sea[ -]level",
    "light": r"visible",
    "voltage": r"dc|ac|batt?|vbatt?|vcc|vdd|solar|cell|(\d ?x ?)?aaa?",
}
_PART_NUMBER = re.compile(r"(?<![\w°%/^-])([A-Za-z]{2,})-?\d{2,}[A-Za-z0-9-]*(?![\w/^])")
# These look like part numbers: a factor, a register's width, and water with a zero for its O.
_NO_PART = re.compile(r"(.*x|div|mul|times|per|scale)10+|(adc|raw|u?int)\d+|.*h20", re.IGNORECASE)
_SERIAL = re.compile(r"(?!10+$)[1-9]\d*")
_THING = re.compile(r"\b([A-Z]?[a-z]{2,}|[A-Z]{3,})\b")


def without_remarks(text: str, dimension: Dimension) -> str:
    """What is left may be a unit: `°C` of `avg °C`, and nothing of `probe 2`."""
    if dimension.knows(text):
        return text
    rest = _phrases(dimension).sub("", text)
    if dimension in SENSED.values():
        rest = "" if _SERIAL.fullmatch(text) else _PART_NUMBER.sub(_unless_part_number, rest)
    if dimension is COUNT:
        rest = _THING.sub(lambda word: word[0] if is_unit(word[0]) else "", rest)
    return rest.strip(" -_:")


def _unless_part_number(match: re.Match[str]) -> str:
    return match[0] if is_unit(match[1]) or _NO_PART.fullmatch(match[0]) else ""


@cache
def _phrases(dimension: Dimension) -> re.Pattern[str]:
    phrases = [_STATISTICS]
    # Of a position, `floor` or `10 cm` could be the unit.
    if dimension in SENSED.values():
        places = rf"({_PREPOSITIONS})?({_PLACES})"
        phrases += [_NUMBERED, places, _METHODS, _OF_QUANTITY.get(dimension.words[0], "")]
    either = "|".join(filter(None, phrases))
    return re.compile(rf"(?<![^\W_])(?<![°/.])({either})(?![^\W_]|[°/])\.?", re.IGNORECASE)
