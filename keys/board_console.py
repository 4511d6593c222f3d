"""Asks one board over its serial console, and reads what it says of itself."""

import secrets
import time
from collections.abc import Mapping

from hopseal.base.errors import GatewayError, GatewayFailureError
from hopseal.console.channel import NO_ANSWER, CommandChannel, Request
from hopseal.console.codec import MAX_COMMAND_ID, Command, decode_lines
from hopseal.console.port import Port, check_baud
from hopseal.keys.keystore import Keystore
from hopseal.keys.network import Node

RETRY_SECONDS = 0.25
Info = Mapping[str, str]


class BoardConsole:
    """Runs requests on one port, waiting `patience` seconds for each answer."""

    def __init__(self, name: str, baud: int | None, patience: float) -> None:
        check_options(baud, patience)
        self.port = Port(name, baud)
        if not self.port.connected:
            self.port.close()
            raise GatewayError(f"{name}: {self.port.problem}")
        first_id = secrets.randbelow(MAX_COMMAND_ID) + 1
        self.channel = CommandChannel(RETRY_SECONDS, int(patience / RETRY_SECONDS) + 1, first_id)

    def close(self) -> None:
        self.port.close()

    def ask(self, name: str) -> Info:
        return self.run(self.channel.submit(Command(name)))

    def run(self, request: Request) -> Info:
        while not request.done:
            self.port.write(self.channel.poll(time.monotonic()))
            for text in self.port.read():
                for line in decode_lines(text):
                    self.channel.feed(line)
        if request.error:
            hint = "" if request.reason != NO_ANSWER else "; is it powered, with a Hopseal image?"
            raise GatewayFailureError(f"{self.port.name}: {request.error}{hint}")
        return request.answer


def check_options(baud: int | None, timeout: float) -> None:
    check_baud(baud)
    if not 0 < timeout <= 3600:
        raise GatewayError("the timeout must be above 0 and at most 3600 seconds")


def number_in(info: Info, name: str) -> int:
    text = info.get(name, "")
    return int(text) if text.isdecimal() else 0


def identify(keystore: Keystore | None, info: Info, field: str = "address") -> Node | None:
    if keystore is None or info.get("network") != keystore.network:
        return None
    return keystore.node_at(number_in(info, field))
