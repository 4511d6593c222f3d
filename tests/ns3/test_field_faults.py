"""Sleeping nodes when there is no network, when a relay dies, and when a channel is jammed."""

from collections import Counter

import pytest

from tests.ns3.testbed import MOST_RADIO_TIME, run_cc2538_field
from tests.support.needs import shared
from tests.support.runs import event, packets_of, record_of, said

GRENOBLE = "data/grenoble.k7.gz"
RECOVERY_SECONDS = 120


def test_a_node_with_no_network_in_range_spares_its_radio_for_eight_hours(tmp_path):
    (tmp_path / "far.csv").write_text("name,x,y\nsink,0,0\nnear,5,0\nfar,5000,0\n")
    # It boots within the measurement, so that its first scans count.
    events = [event(0, "power-off", node="far"), event(1, "power-on", node="far")]
    settings = {"sink": "sink", "duration": "8h", "interval": 600, "events": events}
    summary = run_cc2538_field(tmp_path / "run", tmp_path / "far.csv", **settings)
    nodes = summary["nodes"]
    assert nodes["near"]["duty_cycle"] < nodes["far"]["duty_cycle"] <= MOST_RADIO_TIME


def parents_at_the_start(folder):
    record = record_of(folder)
    names = {str(address): name for name, address in record["addresses"].items()}
    return {
        node: names.get(fields["address"])
        for time, node, fields in said(folder, "parent")
        if time < record["measurement"]["start"]
    }


def recovery_times(folder, topology, seed, **settings):
    """Kills the relay with the most children. Gives the seconds until each delivers again."""
    settings = {"sink": 0, "warmup": "20min"} | settings
    run_cc2538_field(folder / "before", topology, seed, duration=1, **settings)
    parents = parents_at_the_start(folder / "before")
    ((relay, _),) = Counter(p for p in parents.values() if p not in ("0", None)).most_common(1)

    events = [event(0, "power-off", node=relay)]
    run_cc2538_field(folder / "after", topology, seed, duration="10min", events=events, **settings)
    assert parents_at_the_start(folder / "after") == parents
    death = record_of(folder / "after")["measurement"]["start"]
    arrivals = [row for row in packets_of(folder / "after") if row["fate"] == "delivered"]
    return {
        child: min((float(row["arrived"]) for row in arrivals if row["node"] == child), default=1e9)
        - death
        for child, parent in parents.items()
        if parent == relay
    }


@pytest.mark.parametrize("seed", [1, 2])
def test_a_dead_relays_children_deliver_again_within_two_minutes(tmp_path, seed):
    times = recovery_times(tmp_path, "grid:3x3", seed, interval=20)
    assert 0 < max(times.values()) <= RECOVERY_SECONDS, times


@pytest.mark.long
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_they_do_so_on_the_grenoble_trace(tmp_path, seed):
    times = recovery_times(tmp_path, shared(GRENOBLE), seed, interval=60, payload=24)
    assert 0 < max(times.values()) <= RECOVERY_SECONDS, times


def delivery_while_jammed(folder, topology, channel, seconds, **settings):
    events = [event(0, "interfere", channels=[channel], share=1, seconds=2 * seconds)]
    summary = run_cc2538_field(
        folder, topology, sink=0, warmup="20min", duration=seconds, events=events, **settings
    )
    assert summary["sent"] >= 400
    return summary["delivered"] / summary["sent"]


def test_delivery_holds_with_one_of_the_four_channels_jammed(tmp_path):
    assert delivery_while_jammed(tmp_path, "grid:3x3", 20, 1800, interval=30) >= 0.99


@pytest.mark.long
@pytest.mark.parametrize("channel", [15, 20, 25, 26])
def test_it_holds_on_the_grenoble_trace(tmp_path, channel):
    trace = shared(GRENOBLE)
    assert delivery_while_jammed(tmp_path, trace, channel, 7200, interval=60, payload=24) >= 0.99
