"""Drives the ns3 engine by itself, with nodes in the keyless `survey` role."""

import contextlib
import itertools
from functools import partial

from hopseal.experiments.engines.ns3 import ENGINE
from hopseal.gateway import Command, decode_line, encode_command
from hopseal.nodes.costs import Costs, OperationCost, Power, Sleep
from hopseal.topologies import Link, Node, Topology
from tests.support.engines import setup_of
from tests.support.runs import frames_of, run_field

FREE = OperationCost(0)
MOST_RADIO_TIME = 0.02  # over eight hours, whatever happens to a sleeping node
SLEEP = Sleep(0.01)
COSTS = Costs(0, FREE, FREE, FREE, 0, 0, 0, 8, Power(60, 50, 5), "made up for a test", sleep=SLEEP)


def topology_of(links):
    links = [Link(*link) for link in links]
    names = sorted({name for link in links for name in (link.src, link.dst)})
    return Topology([Node(name) for name in names], links, "test", names[0])


def setup_for(
    folder, links, /, *, bitrate=250_000, costs=COSTS, aes="software", hop_channels=(), **options
):
    """`links` may be a whole topology."""
    topology = links if isinstance(links, Topology) else topology_of(links)
    radio = {"bitrate": bitrate, "hop_channels": hop_channels}
    return setup_of(folder, topology, board="test", aes=aes, costs=costs, options=options, **radio)


run_cc2538_field = partial(run_field, board="cc2538")


class Bench:
    def __init__(self, engine):
        self.engine = engine
        self._ids = itertools.count(1)

    def tell(self, node, name, **fields):
        self.engine.write(node, encode_command(next(self._ids), Command(name, **fields)))

    def wait(self, seconds):
        lines = self.engine.advance(self.engine.now + seconds)
        return [(line.node, decode_line(line.text)) for line in lines]

    def ask(self, node, name, **fields):
        self.tell(node, name, **fields)
        (answer,) = (said for who, said in self.wait(0.1) if who == node and said.kind == "ok")
        return answer.fields

    def broadcast(self, node, count, size=20):
        self.tell(node, "survey", number=1, count=count, size=size)

    def heard(self, node):
        answer = self.ask(node, "heard", number=1)
        return int(answer["count"]), int(answer["rssi"])


@contextlib.contextmanager
def surveying(folder, links, /, **options):
    with contextlib.closing(ENGINE(setup_for(folder, links, **options))) as engine:
        bench = Bench(engine)
        for name in engine.start().topology.names:
            bench.ask(name, "set", role="survey")
        yield bench


def captured(folder):
    """Each frame's start in microseconds, and its bytes."""
    return [(round(time * 1e6), frame) for time, frame in frames_of(folder)]
