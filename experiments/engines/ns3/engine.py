"""Runs the nodes in the ns-3 host."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import ClassVar

from hopseal.experiments.engines.base import (
    ConsoleLine,
    Deployment,
    Engine,
    EngineResult,
    EngineSetup,
)
from hopseal.experiments.engines.errors import EngineError, EngineSetupError
from hopseal.experiments.engines.ns3 import attacks
from hopseal.experiments.engines.ns3.energy import Usage, energy_of
from hopseal.experiments.engines.ns3.host import Host, find_program
from hopseal.experiments.engines.ns3.links import Links
from hopseal.experiments.engines.ns3.options import HELP, parse_options
from hopseal.experiments.engines.ns3.program import NodeProgram
from hopseal.nodes.costs import Costs, Sleep
from hopseal.topologies import Link
from hopseal.topologies.radio import CLEAR_RSSI, DEAF_RSSI

BITRATES = (20_000, 40_000, 100_000, 250_000)
FIELD_DRIFT_PPM = 40.0
# Simulated seconds. The host cannot be interrupted until it answers.
LONGEST_SILENCE = 600.0


class Ns3Engine(Engine):
    OPTIONS: ClassVar[Mapping[str, str]] = HELP
    timing_meaningful = True
    models_costs = True
    sets_links = True
    interferes = True
    sets_sensors = True
    idle_step = 10.0  # an exchange with the host takes as long as a small network's second

    def __init__(self, setup: EngineSetup) -> None:
        super().__init__(setup)
        if setup.bitrate not in BITRATES:
            raise EngineSetupError(
                f"bitrate={setup.bitrate}: the simulator has the standard's rates, "
                + ", ".join(map(str, BITRATES))
            )
        if setup.costs is None:
            raise EngineSetupError("the simulator needs a board's cost profile")
        self._costs = setup.costs
        self._sleep = _sleep_figures(setup, setup.costs) if setup.hop_channels else None
        self._options = parse_options(setup.options)
        if self._options.attack == "wake" and not setup.hop_channels:
            raise EngineSetupError("attack=wake needs nodes that sleep: set profile=field")
        self._attacker = None
        if self._options.attack != "none":
            self._attacker = attacks.place_attacker(self._options, setup)
        self._links = Links(setup, self._options.links == "trace")
        self._program = find_program()
        self._names = setup.topology.names
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._chance = random.Random(f"ns3 {setup.seed}")
        self._now = 0.0
        self._began: float | None = None  # the measurement
        self._ended: float | None = None
        self._process: Host | None = None
        self._node_program = NodeProgram(setup)
        self._fault: str | None = None

    @property
    def _host(self) -> Host:
        if self._process is None:
            raise EngineError("the simulator is not running")
        return self._process

    def start(self) -> Deployment:
        setup, options, numbers = self.setup, self._options, self._numbers
        self._node_program.build()
        self._process = host = Host(self._program, setup.folder, self._node_program.libraries)
        host.tell(len(numbers), self._chance.getrandbits(64), setup.bitrate, DEAF_RSSI, CLEAR_RSSI)
        field, waking = bool(setup.hop_channels), self._costs.sleep or Sleep(0)
        usual_drift = FIELD_DRIFT_PPM if field else 0.0
        host.tell(int(field), usual_drift if options.drift is None else options.drift)
        host.tell(round(waking.radio_wake_us), round(waking.cpu_wake_us), round(waking.slack_us))
        host.tell(int(options.nonces), int(setup.aes == "hardware"), int(not options.verify))
        host.tell(*_cost_words(self._costs))
        host.tell("tables", *self._node_program.tables.values())
        for link in self._links.common:
            host.tell("link", *self._link_words(link))
        for channel, links in self._links.by_channel.items():
            for link in links:
                host.tell("link-on", channel, *self._link_words(link))
        self._links.warn_if_none_change()
        if self._attacker is not None:
            interval = _microseconds(options.attack_interval)
            host.tell("attack", options.attack, numbers[self._attacker], interval)
        for name in self._names:
            self.set_power(name, True)
        return Deployment(setup.topology, setup.sink, self._links.neighbours())

    @property
    def now(self) -> float:
        return self._now

    def write(self, node: str, data: bytes) -> None:
        if loss := self._options.console_loss:
            data = bytes(byte for byte in data if self._chance.random() >= loss)
        if data:
            self._host.tell("write", self._numbers[node], data.hex())

    def set_power(self, node: str, on: bool) -> None:
        self._host.tell("power", self._numbers[node], int(on))

    def set_sensor(self, node: str, quantity: int, value: int | None) -> None:
        self._host.tell("sensor", self._numbers[node], quantity, int(value is not None), value or 0)

    def advance(self, until: float) -> list[ConsoleLine]:
        self._now = max(self._now, until)
        self._follow_trace()
        self._host.tell("pass", _microseconds(self._now))
        return self._report()[0]

    def await_lines(self, until: float, step: float) -> list[ConsoleLine]:
        until = min(until, self._now + LONGEST_SILENCE)
        if until <= self._now + step or self._next_change <= until:
            return super().await_lines(until, step)
        self._host.tell("pass-quiet", _microseconds(until), _microseconds(step))
        lines, self._now = self._report()
        return lines

    def _report(self) -> tuple[list[ConsoleLine], float]:
        self._raise_fault()
        *printed, now = self._host.ask("report")
        if printed and printed[0].startswith("fault "):
            self._fault = printed.pop(0)
        lines = [
            ConsoleLine(int(time) / 1e6, self._names[int(number)], text)
            for time, number, text in (line.split(" ", 2) for line in printed)
        ]
        return lines, int(now) / 1e6

    def _raise_fault(self) -> None:
        """It waits for the next call, so that the caller gets the lines that led up to it."""
        fault, self._fault = self._fault, None
        if fault:
            raise self._node_program.failure(fault, self._names)

    @property
    def _next_change(self) -> float:
        return math.inf if self._began is None else self._began + self._links.next_change

    def _follow_trace(self) -> None:
        if self._began is not None:
            for change in self._links.changes_until(self._now - self._began):
                self._host.tell("pass", _microseconds(self._began + change.seconds))
                self._host.tell("link-on", change.channel, *self._link_words(change.link))

    def _link_words(self, link: Link) -> tuple[object, ...]:
        return self._numbers[link.src], self._numbers[link.dst], link.pdr, link.rssi

    def set_link(self, src: str, dst: str, pdr: float) -> None:
        self._host.tell("link", *self._link_words(self._links.pin(src, dst, pdr)))

    def interfere(
        self, channels: Sequence[int], share: float, seconds: float, nodes: Sequence[str] | None
    ) -> None:
        hearers = [self._numbers[name] for name in (self._names if nodes is None else nodes)]
        if share > 0:
            lists = (len(channels), *channels, len(hearers), *hearers)
            self._host.tell("interfere", share, _microseconds(seconds), *lists)

    def mark_measurement(self) -> None:
        self._began = self._now
        self._host.tell("mark")

    def end_measurement(self) -> None:
        if self._ended is None:
            self._ended = self._now
            self._host.tell("unmark")

    def finish(self) -> EngineResult:
        answer = [line.split() for line in self._host.ask("finish")]
        self._raise_fault()
        power = self._costs.power
        seconds = (self._now if self._ended is None else self._ended) - (self._began or 0.0)
        usages = [
            Usage(*(int(us) / 1e6 for us in words[1:])) for words in answer if words[0] == "usage"
        ]
        energy = []
        if power:
            energy = [
                energy_of(name, usage, seconds, power, self._sleep)
                for name, usage in zip(self._names, usages, strict=True)
            ]
        if self._attacker is None:
            return EngineResult(energy)
        counts = {words[1]: int(words[2]) for words in answer if words[0] == "attack"}
        return EngineResult(energy, attacks.summarise(self._options, self._attacker, counts, power))

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None
        self._node_program.close()


def _microseconds(seconds: float) -> int:
    return round(seconds * 1e6)


def _sleep_figures(setup: EngineSetup, costs: Costs) -> Sleep:
    if setup.bitrate != max(BITRATES):
        raise EngineSetupError(f"bitrate={setup.bitrate}: the field profile needs {max(BITRATES)}")
    if costs.sleep is None:
        raise EngineSetupError(
            f"board={setup.board}: its cost profile has no sleep figures, which field needs"
        )
    return costs.sleep


def _cost_words(costs: Costs) -> list[float]:
    return [
        costs.key_setup_us,
        *astuple(costs.seal),
        *astuple(costs.verify),
        *astuple(costs.open),
        costs.aes_key_setup_us,
        costs.aes_block_us,
        costs.receive_us,
        min(costs.spare_frames, 255),
        *costs.work.numbers(),
    ]
