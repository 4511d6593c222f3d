"""Sleeping nodes under attack: bad frames die as in `native`, and no battery can be emptied."""

import pytest

from hopseal.base.errors import InputError
from hopseal.experiments.api import prepare
from tests.ns3.testbed import MOST_RADIO_TIME, run_cc2538_field

OUTSIDERS = ["replay", "forge", "tamper", "flood"]
# In chain:4, from the far end's next hop to the sink.
RELAYS = 2


def attacked(folder, kind, **settings):
    settings = {"attack": kind, "duration": 300, "interval": 10, "attack_interval": 5} | settings
    summary = run_cc2538_field(folder, "chain:4", **settings)
    assert summary["attack"]["injected"] >= 15
    return summary, summary["attack"]


@pytest.mark.parametrize("kind", ["replay", "forge", "tamper"])
def test_an_outsiders_frame_reaches_a_window_and_dies_there(tmp_path, kind):
    summary, damage = attacked(tmp_path, kind)
    assert damage["relays"] == [damage["injected"]]
    assert damage["stored"] == 0
    assert summary["delivered"] == summary["sent"]

    drops = summary["nodes"]["2"]["dropped"]
    refused = sum(drops.get(reason, 0) for reason in ("bad-tag", "replay", "retransmission"))
    assert refused >= 0.8 * damage["injected"]


def test_unverified_a_forgery_crosses_the_network(tmp_path):
    _, damage = attacked(tmp_path, "forge", verify="off")
    assert damage["relays"][RELAYS] >= damage["reached_sink"] >= 0.8 * damage["injected"]
    assert damage["stored"] == 0


def test_a_captured_node_cannot_read_forge_or_suppress_others_readings(tmp_path):
    summary, damage = attacked(tmp_path, "capture")
    assert damage["overheard"] >= 30
    assert damage["read"] == damage["stored"] == 0
    assert damage["reached_sink"] == damage["injected"]
    assert summary["delivered"] == summary["sent"]


def test_wake_keeps_a_radio_on_until_the_allowance_is_spent(tmp_path):
    settings = {"warmup": "30min", "duration": "1h", "interval": 60}
    quiet = run_cc2538_field(tmp_path / "quiet", "chain:3", **settings)
    loud = run_cc2538_field(tmp_path / "loud", "chain:3", attack="wake", **settings)
    assert (loud["attack"]["attacker"], loud["attack"]["stored"]) == ("1", 0)

    # docs/field.md: the bucket holds 144 s, and fills at 0.8% of the time.
    extra = loud["nodes"]["1"]["duty_cycle"] - quiet["nodes"]["1"]["duty_cycle"]
    assert 0.008 < extra < 0.008 + 144 / 3600


def test_wake_needs_nodes_that_sleep():
    with pytest.raises(InputError, match="set profile=field"):
        prepare("collect", settings={"attack": "wake"})


@pytest.mark.long
@pytest.mark.parametrize("attacker", ["1", "2", "3"], ids=["by-the-sink", "relay", "leaf"])
@pytest.mark.parametrize("kind", [*OUTSIDERS, "wake"])
def test_no_outsider_keeps_a_radio_on_for_long_in_eight_hours(tmp_path, kind, attacker):
    """The warm-up fills the radio budget, so that the attack has all of it to spend."""
    settings = {"attack": kind, "attacker": attacker, "warmup": "5h", "duration": "8h"}
    summary = run_cc2538_field(tmp_path, "chain:4", interval=60, **settings)
    assert summary["attack"]["injected"] >= 400
    assert summary["attack"]["stored"] == 0
    assert summary["duty_cycle"]["max"] <= MOST_RADIO_TIME
