"""The chain and star of Eldstål-Damlin and Riliskis, the star against their Table II."""

import statistics

import pytest

from hopseal.bench.costs import load_costs
from hopseal.experiments.api import prepare, run

SOURCES = 5


def star(folder, **settings):
    """Received and dropped, per source."""
    counts = []
    for seed in range(1, 5):
        experiment = prepare("star", seed=seed, settings={"bitrate": 40_000, **settings})
        summary = run(experiment, folder / str(seed), report=False)
        counts.append((summary["delivered"], summary["dropped"].get("busy", 0)))
    return tuple(statistics.mean(column) / SOURCES for column in zip(*counts, strict=True))


def test_plain(tmp_path):
    assert star(tmp_path, profile="plain", board="mulle") == (pytest.approx(158.5, rel=0.05), 0)


def test_ccm(tmp_path):
    received, dropped = star(tmp_path, profile="shared", board="mulle")
    assert (received, dropped) == pytest.approx((84.25, 71.25), rel=0.15)
    assert dropped / (received + dropped) == pytest.approx(0.46, abs=0.05)


def test_scm(tmp_path):
    counts = star(tmp_path, profile="shared", board="mulle-scm", suite="aes128-ctr-umac")
    assert counts == (pytest.approx(156.25, rel=0.15), 0)


def test_polls_cost_the_chain_no_reading(tmp_path):
    settings = {"board": "iotlab-m3", "aes": "software"}
    counts = []
    for seed in range(1, 5):
        experiment = prepare("chain", seed=seed, settings=settings)
        counts.append(run(experiment, tmp_path / str(seed), report=False)["delivered"])
    # Every link polls after 240 readings, and a lost reading stops the source for 1 s of the 20.
    assert min(counts) > max(240, max(counts) * 39 / 40)


@pytest.mark.parametrize(
    ("board", "suite", "table_1"),
    [
        ("mulle", "aes128-ccm", [24712, 24712, 24712]),
        ("mulle-scm", "aes128-ctr-umac", [14039, 4886, 16525]),
    ],
)
def test_the_profiles_give_table_1_for_a_packet_of_64_bytes(board, suite, table_1):
    costs = load_costs(board, "software", suite)
    times = [
        cost.fixed_us + 7 * cost.header_byte_us + 64 * cost.body_byte_us
        for cost in (costs.seal, costs.verify, costs.open)
    ]
    assert times == pytest.approx(table_1, abs=0.5)
