"""Prepares a run from the text of a table of readings."""

from hopseal.experiments.api import prepare
from hopseal.gateway import decode_payload


def prepared(tmp_path, text, **settings):
    (tmp_path / "table.csv").write_text(text)
    settings["readings"] = tmp_path / "table.csv"
    return prepare("collect", topology="star:2", settings=settings)


def series_of(tmp_path, text, **settings):
    experiment = prepared(tmp_path, text, **settings)
    return {
        node: [payload and decode_payload(payload)[0].value for payload in series]
        for node, series in experiment.readings.for_sources(["1", "2"]).items()
    }
