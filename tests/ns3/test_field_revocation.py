"""The event `revoke`, and the times that docs/operating.md gives for a revocation."""

import math
from collections import Counter

import pytest

from tests.support.needs import shared
from tests.support.runs import event, frames_of, packets_of, query, record_of, run_field, said


def revoke(at, node):
    return event(at, "revoke", node=str(node))


def seconds_of(summary):
    return [each["finished"] - each["started"] for each in summary["revocations"]]


def last_parents(folder, before=math.inf):
    names = {address: name for name, address in record_of(folder)["addresses"].items()}
    changes = (change for change in said(folder, "parent") if change[0] < before)
    return {node: names.get(int(fields["address"])) for _, node, fields in changes}


def first_call_in_epoch_1(folder):
    """A call's command byte follows the capture's 20 bytes and the header's 9."""
    calls = (each for each in frames_of(folder) if each[1][29:30] == b"\xb0")
    return next(time for time, call in calls if call[38] == 1)


def check_shut_out(folder, summary, revoked):
    parents = last_parents(folder)
    assert not set(parents.values()) & set(revoked)
    assert [parents[node] for node in revoked] == [None] * len(revoked)
    finished = summary["revocations"][-1]["finished"]
    late = [row for row in packets_of(folder) if float(row["sent"]) > finished]
    assert {row["node"] for row in late} == set(parents) - set(record_of(folder)["sinks"])
    assert all((row["fate"] == "delivered") == (row["node"] not in revoked) for row in late)


def test_a_grid_shuts_two_relays_out_and_a_node_that_was_off_catches_up(tmp_path):
    events = [
        event(50, "power-off", node="15"),
        revoke(60, 1),
        revoke(61, 6),
        event(900, "power-on", node="15"),
    ]
    settings = {"sink": 0, "interval": 60, "warmup": "3min", "duration": "25min"}
    summary = run_field(tmp_path, "grid:4x4", events=events, **settings)
    assert [each["node"] for each in summary["revocations"]] == ["1", "6"]
    assert all(840 < seconds < 1200 for seconds in seconds_of(summary))
    assert query(tmp_path, "SELECT count(*) FROM standings WHERE reported = 2") == [(14,)]
    check_shut_out(tmp_path, summary, ["1", "6"])


def test_one_of_three_sinks_is_revoked_and_its_nodes_go_to_the_others(tmp_path):
    settings = {"sink": "0,3,15", "interval": 60, "warmup": "3min", "duration": "20min"}
    summary = run_field(tmp_path, "grid:4x4", events=[revoke(60, 15)], **settings)
    assert seconds_of(summary)[0] < 900
    assert "15" not in last_parents(tmp_path).values()
    assert query(tmp_path, "SELECT address FROM standings WHERE switched") == [(1,), (4,)]


def test_the_key_changes_only_once_the_revoked_nodes_children_have_had_time_to_move(tmp_path):
    settings = {"sink": 0, "interval": 60, "warmup": "3min", "duration": "8min"}
    summary = run_field(tmp_path, "grid:4x4", events=[revoke(1, 5)], **settings)
    [revocation] = summary["revocations"]
    assert "5" in last_parents(tmp_path, before=revocation["started"]).values()
    assert first_call_in_epoch_1(tmp_path) >= revocation["finished"]
    check_shut_out(tmp_path, summary, ["5"])


def test_a_revocation_is_unfinished_while_a_reachable_node_has_not_confirmed(tmp_path):
    events = [event(50, "link", src="2", dst="1", pdr=0), revoke(60, 3)]
    summary = run_field(tmp_path, "chain:4", events=events, sink=0, interval=60, duration=120)
    assert record_of(tmp_path)["reachable"] == ["0", "1", "2"]
    assert summary["revocations"][0]["finished"] is None


@pytest.mark.long
@pytest.mark.parametrize("seed", range(1, 9))
def test_the_grenoble_trace_confirms_its_busiest_relays_revocation_in_five_minutes(tmp_path, seed):
    trace = shared("data/grenoble.k7.gz")
    settings = {"sink": 0, "board": "cc2538", "interval": 60, "warmup": "20min"}
    run_field(tmp_path / "before", trace, seed, duration=1, **settings)
    children = Counter(last_parents(tmp_path / "before").values())
    relay = next(node for node, _ in children.most_common() if node not in ("0", None))

    events = [revoke(1, relay)]
    summary = run_field(tmp_path / "run", trace, seed, events=events, duration=900, **settings)
    print(f"{relay} had {children[relay]} children: {seconds_of(summary)[0]:.0f} s")
    assert len(record_of(tmp_path / "run")["reachable"]) == 49
    assert seconds_of(summary)[0] <= 300


@pytest.mark.long
def test_a_thousand_nodes_confirm_a_revocation_in_an_hour(tmp_path):
    settings = {"board": "cc2538", "interval": 600, "warmup": "20min", "duration": 60}
    summary = run_field(tmp_path, "grid:32x32", events=[revoke(1, 496)], **settings)
    print(f"{seconds_of(summary)[0]:.0f} s")
    assert len(record_of(tmp_path)["reachable"]) == 1023
    assert seconds_of(summary)[0] <= 3600
