"""Finds the attached boards, and says why one is silent."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from serial.tools import list_ports

from hopseal.base.errors import GatewayError, GatewayFailureError
from hopseal.console.codec import NODE_STATES
from hopseal.console.settings import channel_text
from hopseal.keys.board_console import BoardConsole, Info, check_options, identify, number_in
from hopseal.keys.keystore import Keystore
from hopseal.keys.network import REVOKED, Node

STABLE_FOLDERS = (Path("/dev/serial/by-id"), Path("/dev/serial/by-path"))


@dataclass(frozen=True)
class BoardStatus:
    port: str
    board: str | None = None
    name: str | None = None
    address: int | None = None
    role: str | None = None
    parent: str | None = None  # its name, or else its address
    silent: str | None = None  # why no reading of its own reaches a gateway


def attached_ports() -> list[str]:
    """The USB serial ports, each by a path that stays the same when it is plugged in again."""
    stable = {
        link.resolve(): str(link)
        for folder in reversed(STABLE_FOLDERS)
        for link in sorted(folder.glob("*"))
    }
    devices = [port.device for port in list_ports.comports() if port.vid is not None]
    return sorted(stable.get(Path(device).resolve(), device) for device in devices)


def survey_boards(
    keystore: Keystore | None = None,
    ports: Iterable[str] | None = None,
    *,
    baud: int | None = None,
    timeout: float = 3.0,
) -> list[BoardStatus]:
    """Asks each board, or each attached one, how it is. It changes nothing."""
    check_options(baud, timeout)
    if keystore:
        keystore.refresh()
    names = attached_ports() if ports is None else list(dict.fromkeys(ports))
    with ThreadPoolExecutor(32) as pool:
        return list(pool.map(lambda port: _status(keystore, port, baud, timeout), names))


def _status(keystore: Keystore | None, port: str, baud: int | None, timeout: float) -> BoardStatus:
    try:
        with closing(BoardConsole(port, baud, timeout)) as console:
            info = console.ask("info")
    except (GatewayError, GatewayFailureError) as error:
        return BoardStatus(port, silent=str(error).replace(f"{port}: ", "").replace(port, "it"))
    node, parent = identify(keystore, info), identify(keystore, info, "parent")
    address = number_in(info, "address") or None
    return BoardStatus(
        port,
        board=info.get("board"),
        name=node.name if node else None,
        address=address,
        role=info.get("role") if address else None,
        parent=parent.name if parent else info["parent"] if number_in(info, "parent") else None,
        silent=_why_silent(keystore, info, node),
    )


def _why_silent(keystore: Keystore | None, info: Info, node: Node | None) -> str | None:
    state, role = info.get("state", ""), info.get("role")
    if state != "ready":
        return NODE_STATES.get(state, state)
    if keystore and info.get("network") != keystore.network:
        return f"it belongs to the network {info.get('network')}, not {keystore.network}"
    if keystore and node is None:
        return "the keystore does not know its address; is it an old backup?"
    if node and node.state == REVOKED:
        return "it is revoked, so the gateway refuses its readings"
    # As Contiki-NG's link layer a node names no parent: the routing is not ours.
    if role == "sink" or "parent" not in info:
        return None
    if not number_in(info, "parent") and keystore and keystore.channels:
        channels = channel_text(keystore.channels)
        return f"it has no route yet; a search of the channels {channels} can take minutes"
    if not number_in(info, "parent"):
        return f"it has no route to a sink on channel {info.get('channel')}"
    if info.get("board") == "contiki-ng":
        return None  # Its application sends in any role.
    if role != "source":
        return f"it is a {role}, and takes no readings"
    return "its traffic is off" if info.get("traffic") == "off" else None
