"""`hopseal keys`, `nodes` and `gateway` with the real node application behind ptys and TCP."""

import json
import os
import re
import socket
import termios
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from hopseal.gateway import (
    GatewayError,
    GatewayFailureError,
    Keystore,
    provision,
    survey_boards,
    wipe,
)
from hopseal.keys import survey
from tests.gateway.reference import Motes, console_line
from tests.gateway.running import gateway, stored
from tests.support.live import live_nodes
from tests.support.needs import hopseal
from tests.support.waiting import wait_for

PATIENT = {"timeout": 120}


@pytest.fixture
def keystore(tmp_path):
    return Keystore.create(tmp_path / "keys.json")


@pytest.fixture
def live(tmp_path):
    with live_nodes(tmp_path / "desk", ["one", "two", "three"], speed=4) as nodes:
        yield nodes


def states(keystore):
    return [(node.name, node.state) for node in Keystore.open(keystore.path).nodes]


@pytest.mark.parametrize("link", ["pty", "tcp"])
def test_provisioning_survives_lost_bytes_and_a_disconnect(live, keystore, link):
    live.loss_to_nodes = live.loss_from_nodes = 0.01
    with ThreadPoolExecutor() as pool:
        port = str(getattr(live, link)("one"))
        done = pool.submit(provision, keystore, "hall", port, role="sink", **PATIENT)
        wait_for(lambda: b"store" in live.received["one"])
        live.disconnect("one")
        assert done.result().address == 1
    assert live.said("one", f"state=ready network={keystore.network} address=1 role=sink")
    assert max(map(len, live.received["one"].split(b"\n"))) <= 120


@pytest.mark.parametrize("link", ["pty", "tcp"])
def test_the_gateway_recovers_from_lost_bytes_and_disconnects(live, keystore, database, link):
    def more_arrive():
        count = len(stored(database))
        wait_for(lambda: len(stored(database)) >= count + 10)

    port = str(getattr(live, link)("one"))
    provision(keystore, "sink", port, role="sink", **PATIENT)
    provision(keystore, "a", live.tcp("two"), interval=0.1, **PATIENT)
    with gateway(keystore.path, database, port) as running:
        more_arrive()
        live.loss_from_nodes = 0.01
        running.expect("damaged-line")
        more_arrive()
        for count in (1, 2):
            live.disconnect("one")
            running.expect("reconnecting", count)
            more_arrive()
        live.loss_from_nodes = 0
        more_arrive()
        other = ("--keys", keystore.path, "--db", database.with_name("other"))
        for alias in {port, os.path.realpath(port) if link == "pty" else port + "/"}:
            assert "in use by another" in hopseal("gateway", alias, *other, status=2).stderr
        more_arrive()
        running.stop()
    readings = stored(database)
    last = [reading.sequence for reading in readings[-10:]]
    assert last == list(range(last[0], last[0] + 10))
    motes = Motes(keystore.path)
    printed = {line.text for line in live.lines}
    for r in readings:
        assert motes.line_of(motes.packet(2, r.sequence, r.payload, r.boot), r.hops) in printed


def test_the_gateway_waits_for_a_port_and_says_when_it_is_no_sink(live, keystore, database):
    port = live.pty("one")
    with gateway(keystore.path, database, port, "/dev/serial/by-id/hopseal-test-absent") as running:
        running.expect("waiting for it")
        running.expect("no readings will come from this board: it has no keys")
        running.stop()


def test_the_baud_rate_is_found():
    master, slave = os.openpty()

    def board():
        while not (data := os.read(master, 4096)).endswith(b"quit"):
            if termios.tcgetattr(slave)[4] != termios.B500000:
                os.write(master, b"\xfe\x00\x80")
            elif asked := re.search(rb"hs1 (\d+) info", data):
                answer = console_line(f"ok id={int(asked[1])} board=fast state=unprovisioned")
                os.write(master, answer.encode() + b"\n")

    thread = threading.Thread(target=board, daemon=True)
    thread.start()
    assert survey_boards(None, [os.ttyname(slave)], **PATIENT)[0].board == "fast"
    assert survey_boards(None, [os.ttyname(slave)], baud=115200, timeout=1.5)[0].board is None
    os.write(slave, b"quit")
    thread.join()
    os.close(master)
    os.close(slave)


def test_nothing_is_overwritten_unasked(live, keystore, tmp_path):
    one, two = live.tcp("one"), live.tcp("two")
    provision(keystore, "a", one, **PATIENT)
    stranger = Keystore.create(tmp_path / "stranger.json")
    crowded = Keystore.create(tmp_path / "crowded.json")
    crowded.add_nodes(map(str, range(20_000)))
    before = keystore.path.read_bytes()
    for store, name, port, options, message in [
        (keystore, "b", one, {}, "already has keys, as 'a'"),
        (stranger, "b", one, {}, "another network"),
        (keystore, "a", two, {}, "'a' is in use"),
        (keystore, "a", one, {"replace": True, "channel": 27}, "from 11 to 26"),
        (keystore, "a", one, {"replace": True, "neighbours": ["x"]}, "no active node named 'x'"),
        (crowded, "b", one, {"replace": True}, "not 20000"),
        (Keystore.create(tmp_path / "seeded", seed=1), "b", two, {}, "made from a seed"),
    ]:
        with pytest.raises(GatewayError, match=message):
            provision(store, name, port, **options, **PATIENT)
    with pytest.raises(GatewayError, match="--force"):
        wipe(stranger, one, **PATIENT)
    assert keystore.path.read_bytes() == before
    assert survey_boards(keystore, [one], **PATIENT)[0].name == "a"
    assert live.received["two"] == b""

    provision(keystore, "a", one, replace=True, **PATIENT)
    provision(keystore, "a", two, replace=True, **PATIENT)
    assert states(keystore) == [("a", "wiped"), ("a", "revoked"), ("a", "active")]
    assert provision(crowded, "b", one, neighbours=["7"], replace=True, **PATIENT).address == 20_001


def test_a_board_that_dies_midway_takes_no_name(live, keystore):
    keystore.add_nodes(map(str, range(100)))
    pass_on = live.to_node

    def die_at_the_second_piece(node, data):
        if b"store" in live.received[node]:
            live.power(node, False)
        pass_on(node, data)

    live.to_node = die_at_the_second_piece
    with pytest.raises(GatewayFailureError, match="did not answer `store`"):
        provision(keystore, "a", live.tcp("one"), timeout=5)
    live.to_node = pass_on
    live.power("one", True)
    assert provision(keystore, "a", live.tcp("one"), **PATIENT).address == 102


def test_the_commands_show_no_key_and_say_why_a_board_is_silent(live, tmp_path):
    output = []

    def run(*arguments):
        done = hopseal(*arguments, cwd=tmp_path)
        output.append(done.stdout + done.stderr)
        return output[-1]

    def silent():
        return [board.silent for board in survey_boards(keystore, ports, **PATIENT)]

    ports = [str(live.pty(name)) for name in ("one", "two", "three")]
    run("keys", "create")
    keystore = Keystore.open(tmp_path / "keys.json")
    run("keys", "provision", "sink", ports[0], "--role", "sink", "--timeout", 120)
    to_sink = len(live.received["one"])
    run("keys", "provision", "hall", ports[1], "--timeout", 120)
    assert len(live.received["one"]) == to_sink
    wait_for(lambda: silent() == [None, None, "it has no keys"])
    listed = json.loads(run("nodes", *ports, "--json", "--timeout", 120))
    assert [listed[1][key] for key in ("port", "name", "role", "parent")] == [
        *(ports[1], "hall", "source", "sink")
    ]

    provision(keystore, "far", ports[2], channel=11, **PATIENT)
    record = keystore.provisioning_record("far")
    warning = run("keys", "revoke", "hall")
    assert "can still relay" in warning
    assert "rekey" in warning
    assert "revoked" in silent()[1]
    assert "no route to a sink on channel 11" in run("nodes", ports[2], "--timeout", 120)
    run("keys", "wipe", ports[2], "--timeout", 120)
    assert silent()[2] == "it has no keys"
    live.power("three", False)
    assert "did not answer" in run("nodes", ports[2], "--timeout", 0.5)
    assert [line.split() for line in run("keys", "list").splitlines()[2:]] == [
        ["sink", "1", "active"],
        ["hall", "2", "revoked"],
        ["far", "3", "wiped"],
    ]
    run("keys", "export", "hall", "--out", "hall.json")
    exported = json.loads((tmp_path / "hall.json").read_text())
    assert [node["name"] for node in exported["nodes"]] == ["hall"]
    for secret in (Motes(keystore.path).master, record[24:40], record[40:56], record[88:104]):
        assert secret.hex()[:12] not in "".join(output)


def test_boards_are_listed_by_stable_path(tmp_path, monkeypatch):
    for link, device in {"id/usb-M3": "USB0", "path/1.1": "USB0", "path/1.2": "USB1"}.items():
        (tmp_path / link).parent.mkdir(exist_ok=True)
        (tmp_path / link).symlink_to(tmp_path / device)
    found = {"USB0": 0x403, "USB1": 0x403, "USB2": 0x10C4, "built-in": None}
    ports = [SimpleNamespace(device=str(tmp_path / name), vid=vid) for name, vid in found.items()]
    monkeypatch.setattr(survey.list_ports, "comports", lambda: ports)
    monkeypatch.setattr(survey, "STABLE_FOLDERS", (tmp_path / "id", tmp_path / "path"))
    expected = ["USB2", "id/usb-M3", "path/1.2"]
    assert survey.attached_ports() == [str(tmp_path / name) for name in expected]


def test_a_peer_that_keeps_hanging_up_loses_nothing_and_fills_no_log(keys, database):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        with gateway(keys, database, "socket://{}:{}".format(*server.getsockname())) as running:
            for _ in range(4):
                server.accept()[0].close()
            with server.accept()[0] as client:
                client.sendall(Motes(keys).line(2, 0, b"").encode())
            wait_for(lambda: stored(database))
            running.stop()
    assert running.messages.count("reconnecting") == 2
