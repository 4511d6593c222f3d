"""A gateway and a real mosquitto as processes, on loopback."""

import getpass
import json
import os
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress

from paho.mqtt.client import CallbackAPIVersion, Client

from hopseal.gateway import Database, GatewayError
from tests.support.needs import HOPSEAL, program
from tests.support.waiting import wait_for

# Below those that the kernel gives out, and apart for each worker, so that nothing takes a port
# before its server has started, or while it restarts.
_PORTS = iter(range(20_000 + os.getpid() % 40 * 300, 32_768))


def stored(database):
    with suppress(GatewayError), Database(database) as opened:
        return list(opened.readings())
    return []


def free_port():
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


@contextmanager
def subscribed(port, name, topic, take, lasting=False):
    """Passes each MQTT message to `take`. A `lasting` session misses none while it reconnects."""
    ready = threading.Event()
    client = Client(CallbackAPIVersion.VERSION2, name, clean_session=not lasting)
    client.on_message = lambda _, __, message: take(message)
    client.on_subscribe = lambda *_: ready.set()
    client.reconnect_delay_set(1, 1)
    client.connect("127.0.0.1", port)
    client.subscribe(topic, int(lasting))
    client.loop_start()
    try:
        wait_for(ready.is_set, pause=0.01)
        yield
    finally:
        client.disconnect()
        # paho 2.1 raises this if its thread ends between the check for it and the join.
        with suppress(AttributeError):
            client.loop_stop()


class Running:
    def __init__(self, command, **options):
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stderr=subprocess.PIPE, **options
        )
        self.messages = ""
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.wait()
        with suppress(BrokenPipeError):
            self.process.stdin.close()

    def _read(self):
        with self.process.stderr:
            for line in self.process.stderr:
                self.messages += line.decode()

    def write(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines).encode())
        self.process.stdin.flush()

    def expect(self, text, count=1):
        wait_for(lambda: self.messages.count(text) >= count or not self._reader.is_alive())
        assert self.messages.count(text) >= count, self.messages

    def wait(self):
        status = self.process.wait(120)
        self._reader.join()
        assert "Traceback" not in self.messages, self.messages
        return status

    def stop(self):
        self.process.terminate()
        assert self.wait() == 0, self.messages


def gateway(keys, database, *arguments, **options):
    return Running([HOPSEAL, "gateway", "--keys", keys, "--db", database, *arguments], **options)


@contextmanager
def sandbox(folder, *arguments):
    """`hopseal sandbox`, once its ports are there."""
    command = [HOPSEAL, "sandbox", *arguments]
    with Running(
        command,
        cwd=folder,
        stdout=subprocess.DEVNULL,
        # A shell's background job ignores SIGINT, and the sandbox would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        running.expect("the boards are running")
        yield running


class Mosquitto:
    """`url` has the given settings. A subscriber records all that is published, and misses nothing
    while it reconnects."""

    def __init__(self, folder, *settings):
        self.port, self._own_port = free_port(), free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.messages = []
        self._config = folder / "mosquitto.conf"
        lines = [
            f"user {getpass.getuser()}",
            "per_listener_settings true",
            "max_queued_messages 0",
            "persistence true",
            f"persistence_location {folder}/",
            f"listener {self._own_port} 127.0.0.1",
            "allow_anonymous true",
            f"listener {self.port} 127.0.0.1",
            *(settings or ["allow_anonymous true"]),
        ]
        self._config.write_text("\n".join(lines) + "\n")

    def __enter__(self):
        self.start()
        self._recorder = ExitStack()
        self._recorder.enter_context(self._subscribed("recorder", self.messages))
        return self

    def __exit__(self, *_):
        self._recorder.close()
        self._server.__exit__()

    def start(self):
        self._server = Running([program("mosquitto"), "-c", self._config])
        self._server.expect("running")

    def stop(self):
        with self._server:
            self._server.stop()

    def expect(self, text, count=1):
        self._server.expect(text, count)

    def reload(self):
        self._server.process.send_signal(signal.SIGHUP)

    def _subscribed(self, name, messages):
        def take(message):
            messages.append((message.topic, message.payload.decode()))

        return subscribed(self._own_port, name, "#", take, lasting=True)

    @contextmanager
    def newcomer(self):
        messages = []
        with self._subscribed("newcomer", messages):
            yield messages

    def readings(self):
        return [json.loads(text) for topic, text in self.messages[:] if topic.endswith("/reading")]

    def latest(self, topic):
        return dict(self.messages[:]).get(topic, "")
