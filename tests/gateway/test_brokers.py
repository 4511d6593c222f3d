"""Brokers that refuse, limit, or speak only MQTT 3.1.1. All are real, and on loopback."""

import json
import logging
from contextlib import contextmanager

import pytest

from hopseal.gateway import Broker, Gateway, GatewayError, GatewayFailureError, Keystore
from hopseal.gateway.database import Outbox
from tests.gateway.reference import Motes
from tests.gateway.running import Mosquitto, Running, free_port, gateway, subscribed
from tests.gateway.tap import Tap
from tests.support.needs import hopseal, program
from tests.support.waiting import wait_for

STATUS = "hopseal/gateway/status"
ALL_BUT_A = ["hopseal/gateway/#", "hopseal/nodes/+/status", "hopseal/nodes/b/#"]


def lines(keys, numbers, addresses=(2, 3)):
    motes = Motes(keys)
    return [motes.line(address, number, b"") for number in numbers for address in addresses]


def publish(keys, database, url, text, **options):
    log = keys.with_name("console.log")
    log.write_text("\n".join(text))
    with Gateway(log, keys, database, broker=Broker(url, **options)) as running:
        running.run()


def of(node, readings):
    return [reading["sequence"] for reading in readings if reading["node"] == node]


def allow(folder, *topics):
    """Gives Mosquitto's settings for those rights."""
    (folder / "rights").write_text("".join(f"topic {topic}\n" for topic in topics))
    return "allow_anonymous true", f"acl_file {folder / 'rights'}"


def test_a_refused_node_waits_alone_and_follows_in_order(keys, database, tmp_path):
    with (
        Mosquitto(tmp_path, *allow(tmp_path, *ALL_BUT_A)) as broker,
        gateway(keys, database, "-", "--mqtt", broker.url) as running,
    ):
        running.write(*lines(keys, range(250)))
        running.expect("Not authorized, on hopseal/nodes/a/reading; that topic's messages are set")
        wait_for(lambda: set(of("b", broker.readings())) == set(range(250)))
        wills = broker.messages.count((STATUS, "offline"))
        # Two connections around the refusal, and then second tries.
        broker.expect(" as hopseal", 4)
        assert of("a", broker.readings()) == []
        allow(tmp_path, "#")
        broker.reload()
        running.write(*lines(keys, range(250, 300)))
        wait_for(lambda: len(of("a", broker.readings())) >= 300)
        assert of("a", broker.readings()) == list(range(300))
        assert broker.messages.count((STATUS, "offline")) == wills
        running.expect("hopseal/nodes/a/reading is allowed again")
        assert running.messages.count("set aside") == 1
        assert "lost" not in running.messages


def test_what_was_set_aside_outlasts_a_restart_and_nothing_else_repeats(keys, database, tmp_path):
    Keystore.open(keys).add_nodes(["c"])
    with Mosquitto(tmp_path, *allow(tmp_path, *ALL_BUT_A)) as broker:
        text = lines(keys, range(120)) + lines(keys, range(30), [4])
        with pytest.raises(GatewayFailureError, match=r"a/reading and 1 more\. .* 150 wait in"):
            publish(keys, database, broker.url, text)
    (later := tmp_path / "later").mkdir()
    with Mosquitto(later) as broker:
        publish(keys, database, broker.url, lines(keys, [120]))
        wait_for(lambda: broker.latest(STATUS) == "offline")
    assert [of(node, broker.readings()) for node in "abc"] == [[*range(121)], [120], [*range(30)]]
    with Outbox(database) as outbox:
        assert outbox.progress() == (272, {})


def test_the_reason_is_found_when_a_hang_up_swallows_it(keys, database, tmp_path, caplog):
    with Mosquitto(tmp_path, *allow(tmp_path, *ALL_BUT_A)) as broker, Tap(broker.port) as tap:
        with pytest.raises(GatewayFailureError, match="Not authorized, on hopseal/nodes/a/reading"):
            publish(keys, database, tap.url, lines(keys, range(5)))
        wait_for(lambda: set(of("b", broker.readings())) == set(range(5)))
    assert "lost" not in caplog.text


@pytest.mark.parametrize("rights", [["hopseal/nodes/#"], [STATUS, "hopseal/nodes/+/reading"]])
def test_a_refused_status_holds_back_no_reading(keys, database, tmp_path, rights):
    with Mosquitto(tmp_path, *allow(tmp_path, *rights)) as broker:
        with pytest.raises(GatewayFailureError, match=r"Not authorized, on \S+/status.* 0 wait"):
            publish(keys, database, broker.url, lines(keys, range(3)))
        wait_for(lambda: len(broker.readings()) == 6)


def test_a_broker_that_allows_one_connection_is_tried_again_too(keys, database, tmp_path):
    with (
        Mosquitto(tmp_path, *allow(tmp_path, *ALL_BUT_A), "max_connections 1") as broker,
        gateway(keys, database, "-", "--mqtt", broker.url) as running,
    ):
        running.write(*lines(keys, range(3)))
        running.expect("set aside")
        allow(tmp_path, "#")
        broker.reload()
        wait_for(lambda: of("a", broker.readings()) == [0, 1, 2])


def test_the_receive_maximum_is_kept(keys, database, tmp_path):
    settings = ("allow_anonymous true", "max_inflight_messages 4")
    with Mosquitto(tmp_path, *settings) as broker, Tap(broker.port) as tap:
        publish(keys, database, tap.url, lines(keys, range(60)))
        wait_for(lambda: len(broker.readings()) == 120)
    assert 1 < tap.most_in_flight <= 4


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_a_broker_without_retained_messages_gets_all(keys, database, tmp_path, caplog, version):
    with Mosquitto(tmp_path, "allow_anonymous true", "retain_available false") as broker:
        publish(keys, database, broker.url, lines(keys, range(3)), version=version)
        # The gateway's own word, and then its will.
        wait_for(lambda: broker.messages.count((STATUS, "offline")) == 2)
    assert of("a", broker.readings()) == [0, 1, 2]
    assert json.loads(broker.latest("hopseal/nodes/b/status"))["readings"] == 3
    (warning,) = (r.message for r in caplog.records if r.levelno == logging.WARNING)
    assert "keeps no retained messages" in warning


@contextmanager
def nats(folder):
    """Gives the URL of a NATS server's MQTT port, and the readings that it passes on."""
    port, config, readings = free_port(), folder / "nats.conf", []
    config.write_text(
        f'server_name: test\nlisten: "127.0.0.1:{free_port()}"\n'
        f'jetstream {{ store_dir: "{folder}" }}\nmqtt {{ listen: "127.0.0.1:{port}" }}\n'
    )
    with Running([program("nats-server"), "-c", config]) as server:
        server.expect("Server is ready")
        topic = "hopseal/nodes/+/reading"
        with subscribed(port, "recorder", topic, lambda m: readings.append(json.loads(m.payload))):
            yield f"mqtt://127.0.0.1:{port}", readings


def test_nats_takes_readings_in_mqtt_3_1_1(keys, database, tmp_path):
    with nats(tmp_path) as (url, readings):
        command = ("gateway", "-", "--keys", keys, "--db", database, "--mqtt", url)
        refusal = hopseal(*command, input="\n".join(lines(keys, range(50))), status=1).stderr
        assert "give --mqtt-version 3.1.1" in refusal
        hopseal(*command, "--mqtt-version", "3.1.1", input="")
        wait_for(lambda: len(readings) == 100)
    assert of("a", readings) == of("b", readings) == list(range(50))


def test_in_3_1_1_a_topic_at_which_the_broker_hangs_up_is_set_aside(keys, database, tmp_path):
    # Debian 12 has NATS 2.9, which takes no dot in a topic.
    Keystore.open(keys).add_nodes(["m3.lab"])
    with nats(tmp_path) as (url, readings):
        with pytest.raises(GatewayFailureError, match=r"hung up .*/m3\.lab/reading.* 5 wait"):
            publish(keys, database, url, lines(keys, range(5), (2, 4, 3)), version="3.1.1")
        wait_for(lambda: set(of("a", readings)) == set(of("b", readings)) == set(range(5)))


def test_another_version_is_refused():
    with pytest.raises(GatewayError, match=r"one of 5, 3\.1\.1"):
        Broker("mqtt://localhost", version="3")
