"""The gateway of a run."""

import math
import os
import random
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from hopseal.console.channel import Request
from hopseal.console.codec import MARK, Command, NodeLine
from hopseal.experiments.consoles import Consoles
from hopseal.experiments.engines.base import ConsoleLine
from hopseal.gateway import Ingest
from hopseal.gateway.field.station import Station
from hopseal.gateway.packets import packet_of

# Real time between two saves, each of which waits for the disk.
PAUSE_SECONDS = 0.2
# In `field` the gateway answers what it has stored. Only the engine's clock makes that repeatable.
FIELD_PAUSE_SECONDS = 30.0


@dataclass
class _Sink:
    address: int | None
    submit: Callable[[Command], Request]


class RunGateway:
    """Stores what the sinks print while it is on, and often, so that a killed run loses little."""

    def __init__(self, ingest: Ingest, also_save: Callable[[], None]) -> None:
        self.on = True
        self.revoked: set[str] = set()
        self._ingest = ingest
        self._also_save = also_save
        self._due = 0.0
        self._field_due = 0.0
        self._station: Station | None = None
        self._sinks: dict[str, tuple[_Sink, int]] = {}

    def give_orders(self, consoles: Consoles, sinks: Mapping[str, int], seed: int) -> None:
        """In `field`, from here on it answers the nodes. `sinks` has the address of each."""
        engine = consoles.engine
        # Keys that come from a seed are public anyway, and a simulation must repeat.
        random_bytes = os.urandom if engine.hardware else random.Random(f"orders {seed}").randbytes
        ways = [_Sink(address, partial(consoles.submit, name)) for name, address in sinks.items()]
        self._sinks = {name: (way, sinks[name]) for name, way in zip(sinks, ways, strict=True)}
        station = Station(
            self._ingest, ways, lambda: engine.now, lambda: round(engine.now, 6), random_bytes
        )
        consoles.pollers.append(lambda: self._poll(station, engine.now))
        self._station = station

    def note_power(self, node: str, on: bool) -> None:
        """A sink that is switched off is unplugged, and is not written to."""
        if node in self._sinks:
            sink, address = self._sinks[node]
            sink.address = address if on else None

    @property
    def awaits_results(self) -> bool:
        return self.on and self._station is not None and self._station.commands.any_open

    def send(self, node: str, command: str) -> None:
        assert self._station is not None
        self._station.commands.submit(node, command)

    def revoke(self, node: str) -> None:
        # What has arrived so far is still to be stored.
        self._ingest.flush()
        self._ingest.keystore.revoke(node)
        self.revoked.add(node)

    def awaits_confirmations(self, addresses: Iterable[int], since: float) -> bool:
        """Whether one of these nodes has yet to confirm, and some node has done so since then."""
        if not (self.on and self.revoked and self._station):
            return False
        campaign = self._station.campaign
        return campaign.last_progress > since and not all(map(campaign.has_confirmed, addresses))

    def _poll(self, station: Station, now: float) -> float:
        if not self.on:
            return math.inf
        if now >= self._field_due:
            self._ingest.flush()
            self._field_due = now + FIELD_PAUSE_SECONDS
        return station.poll()

    def hear(self, line: ConsoleLine, said: NodeLine) -> None:
        if not self.on:
            return
        # A lost LF joins lines, of which `said` is only the last.
        if line.text.count(MARK) > 1:
            self._ingest.feed(line.time, line.node, line.text)
        elif said.kind == "packet":
            self._ingest.add([packet_of(line.time, line.node, said)])
        # The top bit of its sequence number marks a packet that is no reading.
        if said.kind == "packet" and said.fields.get("data", "")[4:5] >= "8":
            self._field_due = line.time

    def save_if_due(self) -> None:
        if time.monotonic() < self._due:
            return
        if self._station is None:
            self._ingest.flush()
        self._also_save()
        self._due = time.monotonic() + PAUSE_SECONDS
