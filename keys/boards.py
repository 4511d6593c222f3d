"""Boards on a desk: giving them keys and settings, and wiping them."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import closing

from hopseal.base.errors import GatewayError, GatewayFailureError
from hopseal.base.names import check_name
from hopseal.console.codec import NODE_STATES
from hopseal.console.own_settings import PREFIX, QUESTIONS, Declared, declared_in, parse_own_setting
from hopseal.console.settings import channel_bits
from hopseal.keys import derivation
from hopseal.keys.board_console import BoardConsole, Info, identify, number_in
from hopseal.keys.keystore import Keystore
from hopseal.keys.network import ACTIVE, PENDING, Node
from hopseal.keys.settings import (
    DEFAULT_CHANNEL,
    DEFAULTS,
    Settings,
    complete,
    describe_settings,
    is_setting,
    parse_settings,
    traffic_for,
)
from hopseal.keys.survey import BoardStatus, attached_ports, survey_boards

# The first release had the survey in this module.
__all__ = ["BoardStatus", "attached_ports", "configure", "provision", "survey_boards", "wipe"]

PATIENCE = 10.0
# Keeps a line within the 127 characters that Contiki-NG's console takes.
PIECE_SIZE = 40
# In `field` the journal of revocations shares the pair keys' flash. This many make room for 16.
PLACES_FOR_REVOCATIONS = 23
NO_COMMANDS = ("sky",)  # boards whose image has no room for them


log = logging.getLogger(__name__)


def provision(
    keystore: Keystore,
    name: str,
    port: str,
    *,
    role: str | None = "source",
    interval: float | None = 30,
    channel: int | None = DEFAULT_CHANNEL,
    power: int | None = 0,
    neighbours: Iterable[str] | None = None,
    replace: bool = False,
    baud: int | None = None,
    timeout: float = PATIENCE,
    app_settings: Mapping[str, int | str] | None = None,
    aes: str | None = None,
    period: float | None = None,
    channels: Iterable[int] | None = None,
    sleep: bool | None = None,
    receipts: bool | None = None,
    slack: int | None = None,
) -> Node:
    """Gives the board on `port` a name, a new address and its keys. No other node changes.

    Without `replace` it refuses a board that has keys, and a name that is in use. `app_settings`
    are its application's own, named as in `app_limit`. The last five are for `field`. A
    setting that is None stays as the keystore remembers it for this name, or else is the default.
    """
    keystore.refresh()
    keystore.check_for_hardware()
    check_name(name, error=GatewayError)
    given = parse_settings(
        keystore.profile,
        role=role,
        interval=interval,
        channel=channel,
        power=power,
        aes=aes,
        period=period,
        sleep=sleep,
        receipts=receipts,
        slack=slack,
    )
    remembered = keystore.settings.get(name, {})
    of_the_stack = {key: value for key, value in remembered.items() if not key.startswith(PREFIX)}
    settings = complete(keystore.profile, of_the_stack, given)
    neighbours = None if neighbours is None else list(neighbours)
    keystore.peers(neighbours)  # refuses an unknown name
    if not replace and any(node.name == name and node.state == ACTIVE for node in keystore.nodes):
        raise GatewayError(
            f"{name!r} is in use; --replace revokes it and gives this board the name"
        )

    if channels is not None:
        keystore.choose_channels(channels)
    hops = {"channels": channel_bits(keystore.channels)} if keystore.channels else {}

    with closing(BoardConsole(port, baud, timeout)) as console:
        info = console.ask("info")
        before = identify(keystore, info)
        if info.get("state") != "unprovisioned" and not replace:
            owner = repr(before.name) if before else "a node of another network"
            raise GatewayError(f"{port} already has keys, as {owner}; --replace overwrites them")

        def peers() -> list[Node]:
            return [n for n in keystore.peers(neighbours) if n != before and n.name != name]

        _check_room(keystore, port, info, peers())
        settings |= _own_settings(console, app_settings or {}, remembered)
        was_used = info.get("state") != "unprovisioned" or any(
            node.name == name and node.state != PENDING for node in keystore.nodes
        )
        node = keystore.reserve(name, replace=replace)
        _note_sink(keystore, node, settings, info)
        # Asked again: a node added meanwhile can be linked to this one by this record alone.
        record = derivation.provisioning_record(keystore.contents, node, peers())
        _erase(console, keystore, before)
        console.run(console.channel.provision(record, {**settings, **hops}, PIECE_SIZE))
        if (state := console.ask("info").get("state", "")) != "ready":
            raise GatewayFailureError(f"{port}: {NODE_STATES.get(state, state)}")
    keystore.activate(node, settings)
    if was_used or remembered:
        _warn_of_defaults(name, remembered, given, settings)
    return keystore.node(name)


def configure(
    keystore: Keystore,
    port: str,
    *,
    app_settings: Mapping[str, int | str] | None = None,
    baud: int | None = None,
    timeout: float = PATIENCE,
    **settings: str | float | None,
) -> Node:
    """Changes settings of the board on `port`, named as for `provision`, and remembers them.

    Its address and keys stay, and so do its other settings.
    """
    keystore.refresh()
    changes = parse_settings(keystore.profile, **settings)
    if not changes and not app_settings:
        raise GatewayError("give a setting to change, as in --interval 5min")
    with closing(BoardConsole(port, baud, timeout)) as console:
        info = console.ask("info")
        node = identify(keystore, info)
        if node is None or node.state != ACTIVE:
            raise GatewayError(f"{port} is no active node of {keystore.path}; provision it first")
        changes |= _own_settings(console, app_settings or {}, {})
        changes |= traffic_for(changes, info.get("traffic"))
        console.run(console.channel.configure(changes))
    # What the board tells of itself is news if an earlier release provisioned it.
    told: Settings = {"role": info.get("role", ""), "channel": number_in(info, "channel")}
    known = {name: value for name, value in told.items() if is_setting(name, value)} | changes
    keystore.remember(node.name, known)
    _note_sink(keystore, node, known, info)
    return node


def wipe(
    keystore: Keystore | None,
    port: str,
    *,
    force: bool = False,
    baud: int | None = None,
    timeout: float = PATIENCE,
) -> Node | None:
    """Erases a board's keys and settings, and returns the node that it was, if that is known."""
    if keystore:
        keystore.refresh()
    with closing(BoardConsole(port, baud, timeout)) as console:
        info = console.ask("info")
        node = identify(keystore, info)
        if node is None and info.get("state") != "unprovisioned" and not force:
            raise GatewayError(f"{port} is no node of this keystore; --force wipes it all the same")
        _erase(console, keystore, node)
    return node


def _declared(console: BoardConsole) -> Declared:
    """What the board says that its application takes."""
    answers = []
    for question in QUESTIONS:
        request = console.channel.submit(question)
        try:
            answers.append(console.run(request))
        except GatewayFailureError:
            if request.reason != "unknown":  # as from Contiki-NG, or an older image
                raise
    return declared_in(answers)


def _own_settings(console: BoardConsole, given: Settings, remembered: Settings) -> dict[str, int]:
    """A remembered one that the board's application no longer takes is left out."""
    earlier = {n: v for n, v in remembered.items() if n.startswith(PREFIX) and n not in given}
    declared = _declared(console) if given or earlier else {}
    settings, place = {}, f"{console.port.name}: "
    for name, value in {**earlier, **given}.items():
        try:
            settings[name] = parse_own_setting(name, str(value), declared, GatewayError, place)
        except GatewayError as error:
            if name in given:
                raise
            log.warning("warning: %s. The keystore forgets %s=%s.", error, name, value)
    return settings


def _warn_of_defaults(name: str, remembered: Settings, given: Settings, now: Settings) -> None:
    """For a name or a board that was in use."""
    defaults = {key: value for key, value in DEFAULTS.items() if now.get(key) == value}
    if reset := {k: remembered[k] for k, v in defaults.items() if remembered.get(k, v) != v}:
        log.warning("warning: %s had %s, and now has the default.", name, describe_settings(reset))
    if unknown := {k: v for k, v in defaults.items() if k not in remembered and k not in given}:
        log.warning(
            "warning: the keystore does not know what %s had before, so it now has the defaults "
            "%s. `hopseal keys configure` changes them, and `hopseal keys create --from` carries "
            "settings over to a new network.",
            *(name, describe_settings(unknown)),
        )


def _note_sink(keystore: Keystore, node: Node, settings: Settings, info: Info) -> None:
    if keystore.contents.has_epochs and info.get("board") in NO_COMMANDS:
        keystore.mark_sink_without_commands(node.address, settings.get("role") == "sink")


def _check_room(keystore: Keystore, port: str, info: Info, peers: list[Node]) -> None:
    network = keystore.contents
    needed = len(derivation.lower_peers(network, network.next_address, peers))
    reserved = (
        PLACES_FOR_REVOCATIONS if network.has_epochs and info.get("board") not in NO_COMMANDS else 0
    )
    if needed > (capacity := max(number_in(info, "capacity") - reserved, 0)):
        raise GatewayError(
            f"{port} has room for the keys of {capacity} neighbours, not {needed}; "
            "name those in range with --neighbour"
        )


def _erase(console: BoardConsole, keystore: Keystore | None, node: Node | None) -> None:
    console.ask("wipe")
    if keystore and node:
        keystore.mark_wiped(node.address)
