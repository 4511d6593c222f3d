"""The sandbox's boards in a thread, with loopback TCP ports, lost bytes and pulled cables."""

import random
import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial

from hopseal.bench.costs import load_costs
from hopseal.experiments.engines import engine_class
from hopseal.experiments.sandbox.boards import TICK_SECONDS, LiveBoards
from hopseal.topologies import Node, Topology
from tests.support.engines import setup_of


def simulator(folder, nodes, hop_channels=()):
    """An ns-3 engine. `nodes` are `Node`s, or names, which are put on one desk."""
    nodes = [
        Node(node, index % 4 * 0.5, index // 4 * 0.5, 0.0) if isinstance(node, str) else node
        for index, node in enumerate(nodes)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    setup = setup_of(
        folder,
        Topology(tuple(nodes), (), "desk", nodes[0].name),
        aes="software",
        costs=load_costs("iotlab-m3", "software", "aes128-ccm"),
        hop_channels=hop_channels,
    )
    return engine_class("ns3")(setup)


@contextmanager
def live_nodes(folder, nodes, speed=1.0):
    """`nodes` is a list for `simulator`, or any engine that has not been started."""
    engine = simulator(folder, nodes) if isinstance(nodes, list | tuple) else nodes
    live = LiveNodes(folder, engine.setup.topology.names, speed)
    try:
        live.start(engine)
        yield live
    finally:
        live.close()


class LiveNodes(LiveBoards):
    """The ports exist first, and are silent until `start`.

    `loss_to_nodes` and `loss_from_nodes`, shares of bytes, may be changed at any time. `lines` has
    what the nodes printed and `received` what was sent to them, both before any loss.
    """

    def __init__(self, folder, names, speed=1.0):
        super().__init__(speed)
        self.loss_to_nodes = self.loss_from_nodes = 0.0
        self.lines = []
        self.received = {name: bytearray() for name in names}
        self.on_frame = None  # called with the wall-clock time and each frame on air
        self._folder = folder
        self._chance = random.Random(1)
        self._lock = threading.RLock()
        self._listeners, self._clients = {}, {}
        self._capture = self._failure = None
        self._unread = b""
        self._stopping = False
        for name in names:
            self._listeners[name] = socket.create_server(("127.0.0.1", 0))
            self.watch(self._listeners[name], partial(self._accept, name))
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def start(self, engine, powered=True):
        with self._lock:
            engine.start()
            for name in () if powered else engine.setup.topology.names:
                engine.set_power(name, False)
            self.attach(engine)

    def address(self, name):
        return self._listeners[name].getsockname()

    def tcp(self, name):
        """A URL for pyserial. One client at a time: a second is turned away."""
        return "socket://{}:{}".format(*self.address(name))

    def pty(self, name):
        """A path that stays the same when the node is unplugged."""
        path = self._folder / f"tty-{name}"
        with self._lock:
            if name not in self.terminals:
                self._folder.mkdir(parents=True, exist_ok=True)
                self.plug_in(name, path)
        return path

    def disconnect(self, name):
        """Drops whoever is attached, and offers the same path and port again."""
        with self._lock:
            self._drop_client(name)
            if name in self.terminals:
                self.unplug(name)
                self.pty(name)

    def power(self, name, on):
        with self._lock:
            self.engine.set_power(name, on)

    def said(self, name, text):
        """How many of a node's lines hold that text."""
        return sum(line.node == name and text in line.text for line in list(self.lines))

    def close(self):
        self._stopping = True
        self._thread.join()
        super().close()
        for end in (*self._listeners.values(), *self._clients.values(), self._capture, self.engine):
            if end:
                end.close()
        if self._failure:
            raise self._failure

    def to_node(self, node, data):
        self.received[node] += data
        if self.engine and node in self.engine.setup.topology.names:
            super().to_node(node, self._lossy(data, self.loss_to_nodes))

    def from_node(self, node, data):
        data = self._lossy(data, self.loss_from_nodes)
        super().from_node(node, data)
        if node in self._clients:
            with suppress(OSError):
                self._clients[node].send(data)

    def _serve(self):
        try:
            while not self._stopping:
                time.sleep(TICK_SECONDS)
                with self._lock:
                    self.lines += self.step()
                    if self.engine and self.on_frame:
                        self._follow_capture()
        except Exception as error:
            self._failure = error

    def _follow_capture(self):
        if not self._capture:
            path = self.engine.setup.folder / "air.pcap"
            if not path.exists() or path.stat().st_size < 24:
                return
            self._capture = path.open("rb")
            self._capture.seek(24)
        self._unread += self._capture.read()
        while len(self._unread) >= 16:
            seconds, microseconds, size = struct.unpack_from("<III", self._unread)
            if len(self._unread) < 16 + size:
                return
            frame, self._unread = self._unread[16 : 16 + size], self._unread[16 + size :]
            self.on_frame(time.time() - self.lag(seconds + microseconds / 1e6), frame)

    def _accept(self, name):
        client, _ = self._listeners[name].accept()
        if name in self._clients:
            self._read_client(name)  # It may have just left.
        if name in self._clients:
            client.close()
            return
        client.setblocking(False)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._clients[name] = client
        self.watch(client, partial(self._read_client, name))

    def _read_client(self, name):
        try:
            data = self._clients[name].recv(65536)
        except (BlockingIOError, KeyError):
            return
        except OSError:
            data = b""
        if data:
            self.to_node(name, data)
        else:
            self._drop_client(name)

    def _drop_client(self, name):
        if client := self._clients.pop(name, None):
            self.selector.unregister(client)
            client.close()

    def _lossy(self, data, loss):
        return bytes(byte for byte in data if self._chance.random() >= loss) if loss else data
