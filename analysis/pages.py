"""Fills the templates of reports and maps."""

from decimal import Decimal
from pathlib import Path

from hopseal.base.templates import templates_in

NO_VALUE = "\N{EN DASH}"


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def format_quantity(value: float | None, unit: str) -> str:
    """Three digits, with a prefix: 0.0123 s is 12.3 ms."""
    if value is None:
        return NO_VALUE
    value = float(f"{value:.3g}")
    for prefix, factor in (("k", 1e3), ("", 1.0), ("m", 1e-3), ("µ", 1e-6)):
        if abs(value) >= factor and (prefix, unit) != ("k", "s"):
            return f"{value / factor:,g}\N{NO-BREAK SPACE}{prefix}{unit}"
    return f"0\N{NO-BREAK SPACE}{unit}"


def format_share(part: int, whole: int) -> str:
    """Never rounded up to 100%, which therefore means that nothing was lost."""
    if not whole:
        return NO_VALUE
    if 0 < 1000 * part < whole:
        return "<0.1%"
    return "100%" if part == whole else f"{min(100 * part / whole, 99.9):.1f}%"


def format_digits(value: float | None, digits: int = 3) -> str:
    """So many significant digits, with no exponent: 1315.7 is 1,320."""
    if value is None:
        return NO_VALUE
    return f"{Decimal(f'{value:.{digits}g}'):,f}"


def format_percent(share: float | None) -> str:
    return NO_VALUE if share is None else f"{format_digits(100 * share)}%"


_TEMPLATES = templates_in(
    Path(__file__).parent / "templates",
    quantity=format_quantity,
    share=format_share,
    digits=format_digits,
    percent=format_percent,
    commas="{:,}".format,
)
# A page is filled once, so folding its constants would take longer than it saves.
_TEMPLATES.optimized = False
_TEMPLATES.globals["no_value"] = NO_VALUE
