"""Every node's console: commands go out until they are answered, and lines go to the log."""

import math
import random
from collections.abc import Callable, Mapping
from typing import TextIO

from hopseal.console.channel import CommandChannel, Request
from hopseal.console.codec import MAX_COMMAND_ID, Command, NodeLine, decode_line
from hopseal.experiments.engines.base import ConsoleLine, Engine

# How far time moves before the answers are looked at, and before a poller may react to a line.
BUSY_STEP = 0.02
POLLED_STEP = 2.0
HARDWARE_STEP = 0.2
# Seconds before a command is repeated. Erasing flash takes a while, and a tunnel adds its delay.
ANSWER_SECONDS = 0.5
TRIES = 20

Listener = Callable[[ConsoleLine, NodeLine], None]


class Consoles:
    def __init__(self, engine: Engine, names: list[str], log: TextIO) -> None:
        self.engine = engine
        self.names = names
        self.listeners: list[Listener] = []
        # Each is called before every step, and returns the time by which it needs the next.
        self.pollers: list[Callable[[], float]] = []
        self._log = log
        # A board that is already running would take its last command's id for a repeat.
        first_id = random.randrange(1, MAX_COMMAND_ID + 1) if engine.hardware else 1
        self._channels = {name: CommandChannel(ANSWER_SECONDS, TRIES, first_id) for name in names}
        # A dict keeps its order, which a run must repeat.
        self._busy: dict[str, CommandChannel] = {}

    def submit(self, node: str, command: Command) -> Request:
        return self._channel(node).submit(command)

    def configure(self, node: str, settings: Mapping[str, int | str]) -> Request:
        return self._channel(node).configure(settings)

    def provision(self, node: str, record: bytes, settings: Mapping[str, int | str]) -> Request:
        return self._channel(node).provision(record, settings)

    def abandon(self, *nodes: str) -> None:
        """Forgets what is queued for them."""
        for node in nodes:
            self._channels[node].cancel()

    def step(self, limit: float = math.inf) -> None:
        """Lets a little time pass, at most until `limit`."""
        engine, now = self.engine, self.engine.now
        limit = min([limit, *(max(poll(), now + BUSY_STEP) for poll in self.pollers)])
        for node, channel in self._busy.items():
            if data := channel.poll(now):
                engine.write(node, data)
        if self._busy:
            lines = engine.advance(max(now, min(limit, round(now + BUSY_STEP, 6))))
        else:
            step = POLLED_STEP if self.pollers else engine.idle_step
            lines = engine.await_lines(limit, HARDWARE_STEP if engine.hardware else step)
        self._log.writelines(map(ConsoleLine.logged, lines))
        self._log.flush()
        for line in lines:
            if decoded := decode_line(line.text):
                if line.node in self._busy:
                    self._busy[line.node].feed(decoded)
                for listener in self.listeners:
                    listener(line, decoded)
        self._busy = {node: channel for node, channel in self._busy.items() if not channel.idle}

    def wait_until(self, time: float, on_step: Callable[[], None] = lambda: None) -> None:
        # An engine's clock may count whole microseconds.
        while self.engine.now < time - 1e-6:
            self.step(time)
            on_step()

    def settle(self, show: Callable[[float], None] = lambda _: None) -> None:
        """Waits until every command has been answered or given up, showing the idle nodes."""
        while self._busy:
            self.step()
            show(len(self.names) - len(self._busy))

    def _channel(self, node: str) -> CommandChannel:
        return self._busy.setdefault(node, self._channels[node])
