"""Sealed packets as a source hands them over, and their end-to-end check."""

import struct
from collections.abc import Mapping
from typing import NamedTuple, Self

from hopseal.console.codec import NodeLine, decode_lines
from hopseal.console.settings import MAX_PAYLOAD
from hopseal.gateway.payload import Value, decode_payload
from hopseal.keys.crypto import Key
from hopseal.keys.derivation import path_key
from hopseal.keys.network import REVOKED, Network

HEADER = struct.Struct(">HIB")  # origin, sequence, boot
_PREFACE = struct.Struct(">BIHB")  # in `field`: kind, uptime, parent, epoch
_LEVELS = {4: b"\x05", 8: b"\x06"}  # by the size of the tag

READING, REPORT, RESULT = range(3)  # the kinds of packet in `field`
OWN_NUMBERS = 1 << 31  # set in the sequence number of a packet that is no reading
UPTIME_STEP = 0.125
# A boot's count has one byte, and comes round after no fewer numbers than these.
ONE_BOOT = 255 * 1024

REJECT_REASONS: Mapping[str, str] = {
    "damaged-line": "A console line failed its checksum: it was cut, or bytes were lost.",
    "malformed": "The packet was too short or too long for this network's profile.",
    "other-network": "The sink belongs to a network other than the keystore's.",
    "unknown-node": "The keystore never gave out the origin's address.",
    "revoked": "The origin has been revoked.",
    "bad-tag": "The end-to-end tag was wrong: the packet was forged or altered.",
}


class Packet(NamedTuple):
    """Unverified."""

    time: float
    sink: str
    network: str
    hops: int
    data: bytes
    age: float | None = None  # in `field`: how long before `time` it was sealed, if that is known


class Reject(NamedTuple):
    time: float
    sink: str
    reason: str
    address: int | None = None  # what the packet claims
    data: bytes = b""


class _ReadingFields(NamedTuple):
    network: str
    address: int
    sequence: int
    boot: int
    node: str
    time: float
    hops: int
    payload: bytes
    verified: bool


class Reading(_ReadingFields):
    """`sampled` and `uncertainty` stand beside the tuple, which programs unpack into nine names."""

    sampled: float | None = None  # when it was taken, on the clock of `time`
    uncertainty: float | None = None  # seconds, either way

    @property
    def values(self) -> list[Value]:
        return decode_payload(self.payload)


class Message(NamedTuple):
    """A verified packet of the profile `field`, of any kind."""

    network: str
    address: int
    sequence: int
    boot: int
    node: str
    time: float
    hops: int
    kind: int
    uptime: float  # seconds from its node's boot to its sealing
    parent: int
    epoch: int
    age: float | None
    payload: bytes

    @property
    def number(self) -> int:
        """Every number of a boot is above all those of earlier boots, whatever their kinds."""
        return self.sequence % OWN_NUMBERS

    def is_after(self, other: Self) -> bool:
        """Whether its node made it later than the other."""
        if self.boot == other.boot and abs(self.number - other.number) < ONE_BOOT:
            return (self.uptime, self.sequence) > (other.uptime, other.sequence)
        return self.number > other.number

    def as_reading(self) -> Reading:
        return Reading._make((*self[:7], self.payload, True))


def packets_in(time: float, sink: str, text: str) -> list[Packet | Reject]:
    """What one line of a console holds for the gateway.

    The text of a damaged line is not kept: it might be a command with keys in it.
    """
    return [
        Reject(time, sink, "damaged-line") if line is None else packet_of(time, sink, line)
        for line in decode_lines(text)
        if line is None or line.kind == "packet"
    ]


def packet_of(time: float, sink: str, line: NodeLine) -> Packet | Reject:
    fields = line.fields
    try:
        network, hops = fields["network"].lower(), int(fields["hops"])
        age_ms = int(fields.get("age", 0))
        if 0 <= hops <= 0xFF and 0 <= age_ms < 2**32:
            age = age_ms / 1000 if "age" in fields else None
            return Packet(time, sink, network, hops, bytes.fromhex(fields["data"]), age)
    except (KeyError, ValueError):
        pass
    return Reject(time, sink, "malformed")


class Verifier:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._name = network.prefix.hex()
        self._tag_size = network.profile.path_tag_size
        self._preface_size = network.profile.preface_size
        self._nodes = {node.address: node for node in network.nodes}
        self._keys: dict[int, Key] = {}

    def check(self, packet: Packet) -> Reading | Message | Reject:
        time, _, network, hops, data, age = packet
        tag_size = self._tag_size
        if network != self._name:
            return _reject(packet, "other-network")
        if not 0 <= len(data) - HEADER.size - self._preface_size - tag_size <= MAX_PAYLOAD:
            return _reject(packet, "malformed")
        address, sequence, boot = HEADER.unpack_from(data)
        node = self._nodes.get(address)
        if node is None or node.state == REVOKED:
            return _reject(packet, "revoked" if node else "unknown-node", address)
        payload: bytes | None = data[HEADER.size :]
        if tag_size:
            key = self._keys.get(address)
            if key is None:
                key = self._keys[address] = Key(self.network.suite, path_key(self.network, node))
            nonce = self.network.prefix + data[:6] + _LEVELS[tag_size]
            payload = key.open(nonce, data, HEADER.size, tag_size)
        if payload is None:
            return _reject(packet, "bad-tag", address)
        if self._preface_size:
            kind, steps, parent, epoch = _PREFACE.unpack_from(payload)
            if (kind == READING) != (sequence < OWN_NUMBERS):
                return _reject(packet, "malformed", address)
            return Message(
                *(network, address, sequence, boot, node.name, time, hops),
                *(kind, steps * UPTIME_STEP, parent, epoch, age, payload[_PREFACE.size :]),
            )
        return Reading(
            network, address, sequence, boot, node.name, time, hops, payload, tag_size > 0
        )


def _reject(packet: Packet, reason: str, address: int | None = None) -> Reject:
    return Reject(packet.time, packet.sink, reason, address, packet.data[:128])
