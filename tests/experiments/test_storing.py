"""A run's gateway finds every packet in a console line, as the gateway of a real network does."""

import pytest

from hopseal.console.codec import decode_line
from hopseal.experiments.engines.base import ConsoleLine
from hopseal.experiments.storing import RunGateway
from hopseal.gateway import Ingest, Keystore
from tests.gateway.reference import console_line

FOREIGN = console_line("packet network=00 hops=1 data=00")
DROPS = console_line("drops duplicate=1")


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (DROPS, {}),
        (FOREIGN, {"other-network": 1}),
        (FOREIGN + DROPS, {"other-network": 1}),
        (FOREIGN + FOREIGN, {"other-network": 2}),
        (FOREIGN[:20] + FOREIGN, {"damaged-line": 1, "other-network": 1}),
    ],
)
def test_lines_that_a_lost_line_end_has_joined_count_one_by_one(tmp_path, text, counts):
    with Ingest(Keystore.create(tmp_path / "keys.json"), tmp_path / "readings.sqlite") as ingest:
        RunGateway(ingest, lambda: None).hear(ConsoleLine(1.0, "sink", text), decode_line(text))
    assert ingest.counts == counts
