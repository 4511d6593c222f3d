"""Takes the keystore's revocations to every node, an epoch at a time (docs/operating.md)."""

import logging
import math
import struct
from collections.abc import Callable, Iterable
from functools import partial

from hopseal.gateway.field.courier import FAILED, OK, REFUSED, UNSUPPORTED, Courier, Errand, Outcome
from hopseal.gateway.field.downlink import Downlink
from hopseal.gateway.field.standings import (
    AHEAD,
    FULL,
    Standing,
    history_of,
    load_standings,
    save_standing,
)
from hopseal.gateway.packets import READING, Message
from hopseal.gateway.store import Store
from hopseal.keys.derivation import beacon_keys
from hopseal.keys.keystore import Keystore

REVOKE = 1
_REQUEST = struct.Struct(">BBH16s")
_SWITCH = b"\x01"

ROUND_SECONDS = 8.0  # what a command, or the change of key, may take for one hop
# The sinks change key without a node that stays silent for this long, and a round for each hop.
QUIET_SECONDS = 40.0
LIFETIME_ROUNDS, LIFETIME_ROUNDS_A_HOP = 20, 3
RETRY_SECONDS = 600.0  # for a node that has not answered, unless it is heard before
PLAN_SECONDS = 2.0
# Enough to keep a deep tree busy, and few enough that receipts and users' commands get through.
MOST_OPEN = 128

log = logging.getLogger(__name__)


class Campaign:
    """A node gets an epoch's key only after a sink has it, and after it has shown the one before.

    So a keystore that lacks one of the network's revocations gives that node no key in use.
    """

    def __init__(
        self,
        keystore: Keystore,
        store: Store,
        courier: Courier,
        downlink: Downlink,
        stamp: Callable[[], float],
    ) -> None:
        self._keystore = keystore
        self._store = store
        self._courier = courier
        self._downlink = downlink
        self._stamp = stamp
        self._network = keystore.contents
        with store.transaction() as db:
            self._standings = load_standings(db, self._network)
        self._history = b""
        self._keys: list[bytes] = []  # empty until the first poll
        self._stage = 0  # the epoch that is being spread
        self._switching = 0  # the last that the sinks are to call in
        self._open: dict[int, float] = {}  # when each node's command expires
        self._resting: dict[int, float] = {}
        self._now = self._planned = self._progress = self._calm = -math.inf
        self._due = math.inf
        self._warned = False

    def hear(self, messages: Iterable[Message]) -> None:
        """Before the courier gets them, since a result's epoch tells what its status means."""
        for message in messages:
            standing = self._standing(message.address)
            self._resting.pop(message.address, None)
            # A reading may have waited in a log, and so cannot tell what holds now.
            if message.kind != READING and message.sequence > standing.sequence:
                standing.sequence = message.sequence
                if message.epoch != standing.reported:
                    standing.reported = message.epoch
                    self._save(standing)
                    self._plan_soon()
            if standing.confirmed(self._history) < self._network.epoch:
                self._plan_soon()

    def poll(self, now: float) -> float:
        """Returns when to call again."""
        self._now = now
        if self._keystore.contents is not self._network or not self._keys:
            self._follow_keystore()
        if now >= self._due:
            self._planned, self._due = now, math.inf
            if not self._is_behind() and self._history:
                self._plan()
        return self._due

    def has_confirmed(self, address: int) -> bool:
        return self._standing(address).confirmed(self._history) == self._keystore.contents.epoch

    @property
    def last_progress(self) -> float:
        return self._progress

    def _follow_keystore(self) -> None:
        network = self._network = self._keystore.contents
        history = history_of(network, network.epoch)
        self._due = -math.inf
        if history == self._history and self._keys:
            return
        if not history.startswith(self._history) or not self._keys:
            self._history = history
            self._stage = self._switching = self._called_in(self._standings.values())
        self._history, self._keys = history, beacon_keys(network)
        for standing in self._standings.values():
            if standing.problem:
                standing.problem = ""
                self._save(standing)
        with self._store.transaction() as db:
            for epoch, address in enumerate(network.revocations, 1):
                db.execute(
                    "INSERT INTO revocations VALUES (?1, ?2, ?3, ?4, NULL) ON CONFLICT DO UPDATE"
                    " SET address = ?3, started = ?4, confirmed = NULL WHERE address != ?3",
                    (network.prefix.hex(), epoch, address, self._stamp()),
                )

    def _is_behind(self) -> bool:
        ahead = [
            node.name
            for node in self._network.nodes
            if node.live and self._standing(node.address).state(self._history) == AHEAD
        ]
        if ahead and not self._warned:
            log.warning(
                "%s knows of a revocation that %s lacks, so no key is issued; is it an old backup?",
                *(ahead[0], self._keystore.path),
            )
        self._warned = bool(ahead)
        return bool(ahead)

    def _plan(self) -> None:
        live = {node.address for node in self._network.nodes if node.live}
        addresses = live & {sink.address for sink in self._downlink.sinks}
        sinks = [self._standing(address) for address in sorted(addresses)]
        vouched = max((sink.confirmed(self._history) for sink in sinks), default=0)
        self._advance_stage(sinks, vouched)

        wanting = {}
        stranded = []  # the depth of each node that was last heard through a revoked one
        for address in sorted(live - addresses):
            epoch = self._next_epoch(self._standing(address))
            if not 0 < epoch <= vouched:
                continue
            if route := self._downlink.route_to(address):
                wanting[address] = epoch, len(route.steps)
            elif route := self._downlink.routes.to(address, addresses):
                stranded.append(len(route.steps))
        for address in sorted(wanting, key=lambda a: (not self._is_near(a), -wanting[a][1])):
            if len(self._open) < MOST_OPEN:
                self._send(address, *wanting[address])

        if self._switching < self._stage <= vouched:
            # A stranded node finds a new parent much faster while it can still verify calls.
            nearest = min(stranded, default=None)
            hops = max((hops for _, hops in wanting.values()), default=nearest)
            if hops is None or self._waited(self._progress + QUIET_SECONDS + hops * ROUND_SECONDS):
                self._switching = self._stage
        for sink in sinks:
            epoch = self._next_epoch(sink)
            if not epoch and not sink.switched and sink.reported <= self._switching:
                epoch = 0 if sink.problem else sink.reported
            if epoch:
                self._send(sink.address, epoch, 0, switch=epoch <= self._switching)
        if not all(map(self.has_confirmed, live)):
            # A sink may come back, which no packet need tell.
            self._waited(self._now + QUIET_SECONDS)

    def _advance_stage(self, sinks: list[Standing], vouched: int) -> None:
        """A node holds two keys, so the next is issued only when the last has come into use."""
        stage = max(self._stage, vouched)
        spread = self._called_in(sinks) >= stage
        if spread and stage < self._network.epoch and self._waited(self._calm):
            stage += 1
        if stage > self._stage:
            self._stage, self._progress = stage, self._now

    def _called_in(self, sinks: Iterable[Standing]) -> int:
        return max((s.confirmed(self._history) for s in sinks if s.switched), default=0)

    def _next_epoch(self, standing: Standing) -> int:
        """0 if it needs none now."""
        if standing.problem:
            return 0
        if standing.confirmed(self._history) < standing.reported:
            return standing.reported
        return standing.reported + 1 if standing.reported < self._stage else 0

    def _is_near(self, address: int) -> bool:
        """Whether it was the revoked node's parent, sibling or child, as far as routes tell."""
        positions = self._downlink.routes.newest
        revoked = self._network.revocations[self._stage - 1]
        above = positions[revoked].parent if revoked in positions else None
        return address == above or positions[address].parent in (above, revoked)

    def _send(self, address: int, epoch: int, hops: int, switch: bool = False) -> None:
        if address in self._open or not self._waited(self._resting.get(address, -math.inf)):
            return
        revoked = self._network.revocations[epoch - 1]
        request = _REQUEST.pack(REVOKE, epoch, revoked, self._keys[epoch]) + _SWITCH * switch
        expires = self._now + (LIFETIME_ROUNDS + LIFETIME_ROUNDS_A_HOP * hops) * ROUND_SECONDS
        done = partial(self._finish, address, self._history[: 2 * epoch], switch)
        self._open[address] = expires
        self._courier.submit(Errand(address, request, expires, done))

    def _finish(self, address: int, history: bytes, switch: bool, outcome: Outcome) -> None:
        standing, epoch = self._standing(address), len(history) // 2
        expires = self._open.pop(address)
        self._plan_soon()
        if outcome.status == OK:
            self._confirm(standing, history, switch)
        elif outcome.status in (FAILED, UNSUPPORTED):
            standing.problem = FULL
            log.warning(
                "%r cannot save another revocation; provision it again with --replace",
                next(node.name for node in self._network.nodes if node.address == address),
            )
        elif outcome.status == REFUSED and standing.reported == epoch:
            standing.problem = AHEAD
        elif self._now >= expires:
            self._resting[address] = self._now + RETRY_SECONDS
        self._save(standing)

    def _confirm(self, standing: Standing, history: bytes, switch: bool) -> None:
        before, epoch = standing.confirmed(self._history), len(history) // 2
        standing.history, standing.switched = history, switch
        if switch:
            routes = map(self._downlink.route_to, self._downlink.routes.newest)
            depth = max((len(route.steps) for route in routes if route), default=0)
            self._calm = self._now + (depth + 2) * ROUND_SECONDS
        if epoch > before:
            standing.time, self._progress = self._stamp(), self._now
            with self._store.transaction() as db:
                db.execute(
                    "UPDATE revocations SET confirmed = ? WHERE network = ? AND epoch > ?"
                    " AND epoch <= ?",
                    (standing.time, self._network.prefix.hex(), before, epoch),
                )

    def _waited(self, until: float) -> bool:
        """If not, it plans again then."""
        if self._now < until:
            self._due = min(self._due, until)
        return self._now >= until

    def _plan_soon(self) -> None:
        self._due = min(self._due, self._planned + PLAN_SECONDS)

    def _standing(self, address: int) -> Standing:
        if address not in self._standings:
            self._standings[address] = Standing(address)
        return self._standings[address]

    def _save(self, standing: Standing) -> None:
        with self._store.transaction() as db:
            save_standing(db, self._network, standing)
