"""What the consoles tell about a running network."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from hopseal.console.codec import NodeLine
from hopseal.experiments.engines.base import ConsoleLine

Packet = tuple[int, int]  # its origin's address, and its sequence number


class Watch:
    def __init__(self, addresses: Mapping[str, int], sinks: Sequence[str]) -> None:
        self.never_joined = set(addresses) - set(sinks)
        self.halted: dict[str, str] = {}  # each one's state
        self.starts: dict[str, int] = {}  # how often each has booted with its keys
        self.under_way: set[Packet] = set()
        self.last_progress = 0.0
        # Whether what a sink prints now has arrived for good, or will be sent again.
        self.is_final: Callable[[], bool] = lambda: True
        self._addresses = addresses
        # Real consoles are not read in step, so a packet may be seen to arrive before it is sent.
        self._arrived_early: set[Packet] = set()

    def hear(self, line: ConsoleLine, said: NodeLine) -> None:
        fields = said.fields
        try:
            if said.kind == "sent":
                packet = (self._addresses[line.node], int(fields["sequence"]))
                if packet not in self._arrived_early:
                    self.under_way.add(packet)
            elif said.kind == "packet" and self.is_final():
                self._arrive(
                    (int(fields["data"][:4], 16), int(fields["data"][4:12], 16)), line.time
                )
            elif (
                said.kind == "parent" and int(fields["address"]) and line.node in self.never_joined
            ):
                self.never_joined.remove(line.node)
                self.last_progress = line.time
            elif said.kind in ("boot", "halted"):
                if said.kind == "boot":
                    starts = self.starts.get(line.node, 0) + 1
                    self.starts[line.node] = 0 if fields["state"] == "unprovisioned" else starts
                self.halted.pop(line.node, None)
                if fields["state"] not in ("ready", "unprovisioned"):
                    self.halted[line.node] = fields["state"]
        except (KeyError, ValueError):
            pass

    def give_up_on(self, nodes: Iterable[str]) -> None:
        origins = {self._addresses[node] for node in nodes}
        self.under_way = {packet for packet in self.under_way if packet[0] not in origins}

    def _arrive(self, packet: Packet, time: float) -> None:
        if packet in self.under_way:
            self.under_way.remove(packet)
            self.last_progress = time
        else:
            self._arrived_early.add(packet)
