"""The contract between the runner and whatever the nodes run on.

An engine starts nodes, writes to their consoles, cuts their power and lets time pass. It knows
nothing of the protocol. The engine NAME is the class `ENGINE` of the module or package NAME here.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from hopseal.experiments.engines.errors import EngineError
from hopseal.nodes.apps.source import Source
from hopseal.nodes.costs import Costs
from hopseal.topologies import Topology

Shape = Literal["chain", "star", "spread"]


@dataclass(frozen=True)
class EngineSetup:
    topology: Topology
    sink: str  # empty if the engine is `hardware` and the user named none
    folder: Path  # the run's folder: the engine writes `air.pcap` here
    seed: int
    board: str
    suite: str
    aes: Literal["software", "hardware"]
    channel: int
    bitrate: int  # bit/s
    costs: Costs | None  # given to engines that have `models_costs`
    options: Mapping[str, str]  # those of the engine's `OPTIONS` that the user set
    shape: Shape = "spread"  # how to lay out nodes that the engine chooses
    spacing: float | None = None  # metres between them, if the user said
    seconds: float = 0.0  # about how long the nodes are needed
    hop_channels: Sequence[int] = ()  # those of the `field` profile; empty in the others
    other_sinks: Sequence[str] = ()
    app: Source | None = None  # None for our own


@dataclass(frozen=True)
class ConsoleLine:
    time: float  # seconds, on the clock of `Engine.now` and of the capture
    node: str
    text: str

    def logged(self) -> str:
        """As it stands in console.log."""
        return f"{self.time:.6f};{self.node};{self.text}\n"


@dataclass(frozen=True)
class NodeEnergy:
    """Over the measurement, which lasts `seconds`. An engine leaves out what it cannot know."""

    node: str
    joules: float
    seconds: float
    origin: Literal["measured", "modelled"]
    transmit_seconds: float | None = None
    cpu_seconds: float | None = None
    # With `transmit_seconds`, these two add up to the time for which the node had power.
    listen_seconds: float | None = None
    sleep_seconds: float | None = None  # the radio is off
    crypto_seconds: float | None = None  # a part of `cpu_seconds`
    # These four add up to `joules`.
    listen_joules: float | None = None
    transmit_joules: float | None = None
    cpu_joules: float | None = None
    sleep_joules: float | None = None  # with the radio's waking
    crypto_joules: float | None = None  # a part of `cpu_joules`


@dataclass(frozen=True)
class EngineResult:
    energy: Sequence[NodeEnergy] = ()
    attack: Mapping[str, object] | None = None  # what an adversary did, as JSON values
    # From when until when real nodes' consoles were away, so that their lines were lost.
    console_gaps: Mapping[str, Sequence[tuple[float, float]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Deployment:
    topology: Topology  # the nodes that really run
    sink: str
    # Whom each node may hear or be heard by. None where that is unknown.
    neighbours: Mapping[str, Sequence[str]] | None = None
    # Console settings that the place needs on every node, such as transmit power.
    node_settings: Mapping[str, int] = field(default_factory=dict)
    failed_nodes: Sequence[str] = ()  # they did not deploy, and are not in `topology`
    reservation: tuple[str, int] | None = None  # on IoT-LAB: the site, and the number


class Engine(ABC):
    """Call `start`, then the others in any order, then `finish`; and `close` whatever happens."""

    BOARDS: ClassVar[Sequence[str]] = ()  # the first is the default; empty: any with a cost profile
    OPTIONS: ClassVar[Mapping[str, str]] = {}  # its own settings for `--set`, each with its help
    PATH_OPTIONS: ClassVar[Sequence[str]] = ("firmware",)  # relative to a scenario file
    COMMAND_OPTIONS: ClassVar[Sequence[str]] = ()  # they are executed, so no file may set them
    timing_meaningful: ClassVar[bool]
    # Real radios. They never get keys made from a seed, and the engine says which nodes there are.
    hardware: ClassVar[bool] = False
    models_costs: ClassVar[bool] = False
    sets_sensors: ClassVar[bool] = False
    cuts_power: ClassVar[bool] = True  # if not, the runner asks a node to reboot instead
    sets_links: ClassVar[bool] = False
    interferes: ClassVar[bool] = False
    # Seconds between two looks at the consoles, while nothing has to answer them.
    idle_step: ClassVar[float] = 2.0

    def __init__(self, setup: EngineSetup) -> None:
        """Checks the setup, raising `EngineSetupError`. Starts nothing and writes nothing."""
        self.setup = setup

    @property
    def other_sinks(self) -> Sequence[str]:
        """Those besides the deployment's first, by the names that the nodes run under."""
        return self.setup.other_sinks

    def preview(self) -> str:
        """What `start` would take, for a dry run. It may ask, but reserves nothing."""
        sinks = ", ".join([self.setup.sink, *self.other_sinks])
        plural = "s" if self.other_sinks else ""
        return f"{len(self.setup.topology.nodes)} nodes, with the sink{plural} {sinks}"

    @contextmanager
    def hold(self, seconds: float) -> Iterator[Mapping[str, str]]:
        """Keeps the same nodes for many runs, and gives the settings that put a run on them."""
        yield {}

    @abstractmethod
    def start(self) -> Deployment:
        """Powers every node, with its console attached."""

    @property
    @abstractmethod
    def now(self) -> float:
        """Seconds: from zero in a simulation, since 1970 on hardware."""

    @abstractmethod
    def write(self, node: str, data: bytes) -> None:
        """Sends bytes to a console. They may be lost, as they are while the node is off."""

    @abstractmethod
    def set_power(self, node: str, on: bool) -> None:
        """Cuts or restores a node's power. Its flash survives."""

    @abstractmethod
    def advance(self, until: float) -> list[ConsoleLine]:
        """Lets time pass until `now` is `until`, and returns the lines printed, in order."""

    def await_lines(self, until: float, step: float) -> list[ConsoleLine]:
        """Advances by one step, or by more while no node prints, but never past `until`."""
        return self.advance(max(self.now, min(until, round(self.now + step, 6))))

    def set_link(self, src: str, dst: str, pdr: float) -> None:
        """Gives one direction of a link this delivery ratio from now on, on every channel."""
        raise EngineError("this engine cannot change a link")

    def interfere(
        self, channels: Sequence[int], share: float, seconds: float, nodes: Sequence[str] | None
    ) -> None:
        """Fills `share` of the next `seconds` with strong energy, at `nodes` or else everywhere."""
        raise EngineError("this engine has no interferer")

    def set_sensor(self, node: str, quantity: int, value: int | None) -> None:
        """With `sets_sensors`: in the codes and units of hopseal/app.h. None silences it."""
        raise EngineError("this engine cannot set a sensor")

    def mark_measurement(self) -> None:  # noqa: B027
        """The measurement begins: energy counts from here, and an adversary starts."""

    def end_measurement(self) -> None:  # noqa: B027
        """Energy counts, and an adversary acts, until here, or else until `finish`."""

    @abstractmethod
    def finish(self) -> EngineResult:
        """Stops the nodes and completes the capture. Also called after a failure, if it started."""

    @abstractmethod
    def close(self) -> None:
        """Releases everything. Safe at any point, and more than once."""
