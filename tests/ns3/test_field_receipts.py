"""No lost readings, true times and health, against the simulator's own record of what was sent."""

from collections import Counter
from importlib.metadata import version

import pytest

from hopseal.gateway import Database, Gateway
from tests.ns3.testbed import run_cc2538_field
from tests.support.needs import shared
from tests.support.runs import event, packets_of, record_of, said

DRAIN_SECONDS = 1800


def outage(start, seconds, relay):
    """The relay goes before the gateway does, and is back after it."""
    return [
        event(start - 120, "power-off", node=relay),
        event(start, "gateway-off"),
        event(start + seconds, "gateway-on"),
        event(start + seconds + 600, "power-on", node=relay),
    ]


def stored_and_sent(folder, database="readings.sqlite"):
    """Each stored reading, with the time at which its node printed `sent`."""
    sent = {(node, int(fields["sequence"])): time for time, node, fields in said(folder, "sent")}
    with Database(folder / database) as stored:
        readings = list(stored.readings())
    assert Counter((each.node, each.sequence) for each in readings) == Counter(sent.keys())
    return [(each, sent[each.node, each.sequence]) for each in readings]


def check_times(pairs):
    errors = [(abs(reading.sampled - sent), reading.uncertainty) for reading, sent in pairs]
    assert [each for each in errors if each[0] > each[1]] == []
    assert sum(error <= 1 for error, _ in errors) >= 0.97 * len(errors)


def check_recovery(folder, back):
    """`back` is when the gateway returned, in the measurement."""
    pairs = stored_and_sent(folder)
    check_times(pairs)
    record = record_of(folder)
    back += record["measurement"]["start"]
    off = {each["node"] for each in record["events"] if each["action"] == "power-off"}
    backlog = [each.time for each, sent in pairs if sent < back and each.node not in off]
    assert back < max(backlog) <= back + DRAIN_SECONDS
    with Database(folder / "readings.sqlite") as database:
        assert list(database.gaps()) == []


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("troubled") / "run"
    settings = {"interval": 30, "duration": "40min", "reboots": 6, "sink": "0,8"}
    run_cc2538_field(folder, "grid:3x3", 1, events=outage(300, 900, "1"), **settings)
    return folder


def test_every_reading_outlasts_an_absent_gateway_a_dead_relay_and_power_cuts(troubled):
    check_recovery(troubled, 1200)
    assert {row["fate"] for row in packets_of(troubled)} == {"delivered"}


@pytest.mark.parametrize("source", ["console.log", "air.pcap"])
def test_a_source_that_cannot_be_written_to_gives_the_readings_and_their_times(troubled, source):
    with Gateway(troubled / source, troubled / "keys.json", troubled / f"{source}.db") as gateway:
        gateway.run()
    check_times(stored_and_sent(troubled, f"{source}.db"))


def test_reports_agree_with_the_simulators_own_account(tmp_path):
    summary = run_cc2538_field(tmp_path, "chain:3", interval=10, warmup="40min", duration=1)
    with Database(tmp_path / "readings.sqlite") as database:
        sink, relay, leaf = database.health()
    assert [each.parent for each in (sink, relay, leaf)] == [None, "0", "1"]
    assert sink.radio_seconds == pytest.approx(sink.uptime, rel=0.02)
    assert leaf.radio_seconds < relay.radio_seconds < 0.05 * relay.uptime
    assert 1 <= leaf.etx < 1.5
    assert 2.8 < leaf.voltage < 3.2
    assert 1 <= leaf.backlog <= 32
    assert (leaf.unlogged, leaf.version) == (0, version("hopseal"))
    assert summary["sent"] == summary["delivered"]


@pytest.mark.parametrize(("receipts", "fate"), [("on", "in-log"), ("off", "gateway-off")])
def test_a_gateway_that_never_returns_leaves_the_readings_in_the_logs(tmp_path, receipts, fate):
    settings = {"interval": 20, "duration": "5min", "receipts": receipts}
    summary = run_cc2538_field(tmp_path, "chain:3", events=[event(60, "gateway-off")], **settings)
    assert summary["fates"][fate] >= 20


@pytest.mark.long
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("topology", ["grid:5x5", "data/grenoble.k7.gz"])
def test_nothing_is_lost_in_an_hour_without_the_gateway_and_40_power_cuts(tmp_path, topology, seed):
    topology = topology if ":" in topology else shared(topology)
    settings = {"sink": 0, "payload": 24, "interval": 60, "warmup": "10min"}
    run_cc2538_field(tmp_path / "before", topology, seed, duration=1, **settings)
    names = {str(a): name for name, a in record_of(tmp_path / "before")["addresses"].items()}
    parents = {node: names.get(f["address"]) for _, node, f in said(tmp_path / "before", "parent")}
    ((relay, _),) = Counter(p for p in parents.values() if p not in ("0", None)).most_common(1)

    events = outage(3600, 3600, relay)
    run_cc2538_field(
        tmp_path / "run", topology, seed, duration="4h", reboots=40, events=events, **settings
    )
    assert len(record_of(tmp_path / "run")["power_cuts"]) == 40
    check_recovery(tmp_path / "run", 7200)
