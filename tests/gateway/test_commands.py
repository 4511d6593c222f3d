"""Commands, as users give them: by `hopseal send`, from Python, by MQTT and in a scenario."""

import json
import os

import pytest
from paho.mqtt.publish import single

from hopseal.cli.main import main
from hopseal.experiments.api import ExperimentError, prepare
from hopseal.gateway import GatewayError, Keystore, send_command
from hopseal.gateway.field.spool import spooling, take_requests
from hopseal.gateway.field.wording import parse_command
from tests.gateway.running import Mosquitto, gateway, sandbox, stored
from tests.support.needs import hopseal, shared
from tests.support.runs import event, packets_of, query, run_field
from tests.support.waiting import wait_for


def send(at, node, command):
    return event(at, "send", node=str(node), command=command)


@pytest.mark.parametrize(
    ("text", "request_bytes"),
    [
        ("set interval=60", b"\x03interval=60000"),
        ("  SET  Interval=2min  sleep=off", b"\x03interval=120000 sleep=off"),
        ("set period=0,5 app_limit=-3", b"\x03period=500 app_limit=-3"),
        ("get channels app_limit", b"\x02channels app_limit"),
        ("reboot", b"\x04"),
        ("app 01 FF", b"\x05\x01\xff"),
    ],
)
def test_a_command_is_worded_as_the_protocol_says(text, request_bytes):
    assert parse_command(text).request == request_bytes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no command"),
        ("set", "NAME=VALUE"),
        ("set channels=15", "could cut the node off"),
        ("set power=-20", "could cut the node off"),
        ("set intervall=5", "interval"),
        ("set interval=0", "interval=0"),
        ("set size=4 size=5", "twice"),
        ("reboot now", "no arguments"),
        ("app xyz", "in hex"),
        ("app " + "00" * 90, "at most 82 fit"),
    ],
)
def test_a_wrong_command_is_refused_with_its_cause(text, cause):
    with pytest.raises(GatewayError, match=cause):
        parse_command(text)


def test_a_scenario_needs_the_field_profile_and_a_right_command():
    with pytest.raises(ExperimentError, match="send needs profile=field"):
        prepare("collect", settings={"events": [send(1, 3, "reboot")]})
    with pytest.raises(ExperimentError, match=r"event 1: .*could cut the node off"):
        prepare("collect", settings={"profile": "field", "events": [send(1, 3, "set role=sink")]})


def test_a_command_changes_an_interval_three_hops_away(tmp_path):
    events = [
        send(60, 3, "set interval=20"),
        send(61, 3, "get interval sleep"),
        send(62, 0, "get size"),
    ]
    summary = run_field(tmp_path, "chain:4", events=events, sink=0, interval=60, duration=600)
    assert summary["nodes"]["3"]["hops"] == 3
    assert [each["status"] for each in summary["commands"]] == ["ok"] * 3
    assert all(each["answered"] - each["sent"] < 120 for each in summary["commands"])
    results = query(tmp_path, "SELECT result FROM commands")
    assert results == [("",), ("interval=20 sleep=on",), ("size=4",)]
    times = [float(row["sent"]) for row in packets_of(tmp_path) if row["node"] == "3"]
    assert times[-1] - times[-2] == pytest.approx(20, abs=0.01)


def test_a_command_to_a_node_that_is_off_ends_as_unknown_and_does_not_run_later(tmp_path):
    events = [
        event(60, "power-off", node="1"),
        send(61, 1, "set size=9"),
        event(1000, "power-on", node="1"),
        send(1200, 1, "get size"),
    ]
    summary = run_field(tmp_path, "chain:2", events=events, sink=0, duration=1300)
    assert [each["status"] for each in summary["commands"]] == ["unknown", "ok"]
    assert query(tmp_path, "SELECT result FROM commands")[1] == ("size=24",)


def test_a_running_gateway_takes_commands_from_its_user_and_by_mqtt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    database, topic = tmp_path / "readings.sqlite", "hopseal/nodes/attic/"
    with (
        sandbox(tmp_path, "--topology", "chain:2", "--speed", 20, "--out", "desk"),
        Mosquitto(tmp_path) as broker,
    ):
        assert main(["keys", "create", "--profile", "field"]) == 0
        assert main(["keys", "provision", "base", "desk/ports/0", "--role", "sink"]) == 0
        assert main(["keys", "provision", "attic", "desk/ports/1", "--interval", "10"]) == 0
        assert (
            "no gateway is running"
            in hopseal("send", "attic", "get", "--db", database, status=2).stderr
        )
        single(topic + "command", "set size=1", retain=True, hostname="127.0.0.1", port=broker.port)

        options = ("--mqtt", broker.url, "--mqtt-commands")
        with gateway("keys.json", database, "desk/ports/0", *options) as running:
            running.expect("a retained command is never run")
            wait_for(lambda: stored(database))
            assert hopseal("send", "attic", "set", "interval=15", "--db", database).stdout == "ok\n"
            assert (
                send_command(database, "attic", "get interval size").result == "interval=15 size=4"
            )
            wait_for(lambda: Keystore.open("keys.json").settings["attic"]["interval"] == 15_000)
            refusal = hopseal("send", "atic", "reboot", "--db", database, status=2).stderr
            assert "no node 'atic'" in refusal
            assert (tmp_path / "readings.sqlite.commands").stat().st_mode & 0o777 == 0o700

            single(topic + "command", "get traffic", hostname="127.0.0.1", port=broker.port)
            wait_for(lambda: "traffic=periodic" in broker.latest(topic + "result"))
            assert json.loads(broker.latest(topic + "result"))["status"] == "ok"
            running.stop()
    assert len(query(tmp_path, "SELECT * FROM commands")) == 4


def test_a_file_of_another_user_or_an_earlier_start_is_not_a_command(tmp_path, monkeypatch):
    left = tmp_path / "db.commands"
    left.mkdir()
    (left / "1.json").write_text('["attic", "reboot"]')
    with spooling(tmp_path / "db") as folder:
        assert list(take_requests(folder)) == []
        (folder / "2.json").write_text('["attic", "reboot"]')
        (folder / "3.json").write_text("{")
        assert list(take_requests(folder)) == [("attic", "reboot", "2")]
        (folder / "4.json").write_text('["attic", "reboot"]')
        if os.geteuid() == 0:
            os.chown(folder / "4.json", 1, 1)
        else:
            monkeypatch.setattr(os, "geteuid", lambda: 1)
        assert list(take_requests(folder)) == []


@pytest.mark.long
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_node_of_the_grenoble_trace_answers_within_two_minutes(tmp_path, seed):
    events = [send(30 * node, node, "get interval") for node in range(50)]
    settings = {
        "sink": 0,
        "board": "cc2538",
        "interval": 60,
        "warmup": "20min",
        "duration": "26min",
    }
    summary = run_field(tmp_path, shared("data/grenoble.k7.gz"), seed, events=events, **settings)
    assert [each["status"] for each in summary["commands"]] == ["ok"] * 50
    assert max(each["answered"] - each["sent"] for each in summary["commands"]) <= 120
