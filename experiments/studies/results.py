"""A study's tables and plots, from the runs that finished."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hopseal.analysis.figures import METRICS
from hopseal.analysis.intervals import Estimate, Row, estimates, grouped
from hopseal.analysis.tables import write_table
from hopseal.analysis.timeline import Interval, Marker, Timeline
from hopseal.experiments.studies.cells import Cell, factor_column
from hopseal.experiments.studies.definition import OVER_TIME, Study
from hopseal.experiments.studies.notes import notes_on

RESULTS = "results.csv"
MEANS = "means.csv"
INTERVALS = "over_time.csv"
PEERS = "peers.csv"
NOT_COLUMNS = ("node_names", "never_joined", "intervals", "markers", "is_inherited")


class Comparison(NamedTuple):
    """A figure that the study quotes from elsewhere, beside its own."""

    where: str
    metric: str
    quoted: float
    ours: Estimate


@dataclass(frozen=True)
class StudyResults:
    rows: Sequence[Row]  # as in results.csv
    failed: Mapping[str, str]  # a run's name, to why it failed
    notes: Sequence[str]
    comparisons: Sequence[Comparison]
    plots: Sequence[Path]
    beside_peers: Sequence[Row] = ()  # as in peers.csv


def write_results(
    study: Study,
    folder: Path,
    finished: Sequence[tuple[Cell, Mapping[str, Any]]],
    failed: Mapping[str, str],
    plot_format: str,
) -> StudyResults:
    # Matplotlib is slow to load, and the workers, which import this package, never draw.
    from hopseal.analysis.plots.sheet import Subject
    from hopseal.experiments.studies.plotting import draw_plots

    factors = [factor_column(name) for name in study.vary]
    runs = [
        {**cell.labels, **figures, "run": cell.name, "is_inherited": cell.is_inherited}
        for cell, figures in finished
    ]
    notes = notes_on(study, runs)
    rows = [{k: value for k, value in run.items() if k not in NOT_COLUMNS} for run in runs]
    if not rows:
        return StudyResults(rows, failed, notes, [], [])
    columns = [*factors, "variant"]
    timelines = {run["run"]: _timeline(run) for run in runs if run.get("intervals")}
    beside_peers = _beside_peers(study, rows, factors)
    _write_table(folder / RESULTS, rows)
    _write_table(folder / MEANS, list(_means(rows, columns)))
    if OVER_TIME in study.plots:
        _write_table(folder / INTERVALS, list(_intervals(rows, [*columns, "seed"], timelines)))
    if beside_peers:
        _write_table(folder / PEERS, beside_peers)

    quoted = _quoted(study, rows)
    subject = Subject(study.title, rows, factors, list(_remarks(study, rows)))
    plots = list(draw_plots(study, subject, folder, plot_format, timelines, quoted))
    comparisons = list(_compare(rows, columns, quoted))
    return StudyResults(rows, failed, notes, comparisons, plots, beside_peers)


def _timeline(run: Row) -> Timeline:
    return Timeline(
        list(map(Interval._make, run["intervals"])), list(map(Marker._make, run["markers"]))
    )


def _remarks(study: Study, rows: Sequence[Row]) -> Iterable[str]:
    if most := max(row["unreachable"] or 0 for row in rows):
        yield f"Nodes that never joined, up to {most} in a run, sway these figures."
    if study.note:
        yield study.note


def _intervals(
    rows: Sequence[Row], columns: Sequence[str], timelines: Mapping[str, Timeline]
) -> Iterable[Row]:
    for row in rows:
        for part in timelines.get(row["run"], Timeline([], [])).intervals:
            yield {column: row[column] for column in columns} | part._asdict()


def _beside_peers(study: Study, rows: Sequence[Row], factors: Sequence[str]) -> list[Row]:
    """Our means and then the peers, in the figures that any peer has."""
    if not study.peers:
        return []
    metrics = [metric for metric in METRICS if any(metric in peer for peer in study.peers)]
    table: list[Row] = []
    for (variant, *values), own in grouped(rows, ["variant", *factors]).items():
        setting = " ".join(f"{k}={value}" for k, value in zip(factors, values, strict=True))
        found = {metric: estimates(own, [], metric).get(()) for metric in metrics}
        means = {metric: each.mean if each else None for metric, each in found.items()}
        table.append({"name": variant, "setting": setting, "origin": own[0]["origin"], **means})
    for peer in study.peers:
        about = {"name": peer["name"], "setting": peer.get("setting", ""), "origin": "quoted"}
        table.append(about | {metric: peer.get(metric) for metric in metrics})
    return table


def _quoted(study: Study, rows: Sequence[Row]) -> list[Row]:
    """Those that the settings on the command line have left comparable."""
    return [
        {factor_column(name): value for name, value in quote.items()}
        for quote in study.quoted
        if all(name in quote and rows[0].get(name) == quote[name] for name in study.overrides)
    ]


def _means(rows: Sequence[Row], columns: Sequence[str]) -> Iterable[Row]:
    for metric in METRICS:
        for key, found in estimates(rows, columns, metric).items():
            bounds = found.bounds(metric) or (None, None)
            yield {
                **dict(zip(columns, key, strict=True)),
                **{"metric": metric, "runs": found.runs, "mean": found.mean},
                **dict(zip(("low", "high"), bounds, strict=True)),
            }


def _compare(
    rows: Sequence[Row], columns: Sequence[str], quoted: Sequence[Row]
) -> Iterable[Comparison]:
    for quote in quoted:
        key = tuple(quote[column] for column in columns)
        for metric in METRICS:
            if metric in quote and (ours := estimates(rows, columns, metric).get(key)):
                yield Comparison(" ".join(map(str, key)), metric, quote[metric], ours)


def _write_table(path: Path, rows: Sequence[Row]) -> None:
    write_table(path, rows[0] if rows else (), (row.values() for row in rows), line_end="\n")
