"""Talks to two motes that run exerciser.c."""

from hopseal.experiments.engines.renode.emulator import FINE_STEP_US, Frame
from tests.support.waiting import wait_for

QUANTITIES = ("temperature", "humidity", "pressure", "light", "voltage")


class Bench:
    """Two motes in range of each other."""

    def __init__(self, board, emulator):
        self.board = board
        self.emulator = emulator
        self.lines = ([], [])
        self.air = []
        self.printed_at = [0.0, 0.0]
        self.origin_us = [0, 0]

    @property
    def now(self):
        return self.emulator.now

    def wait(self, seconds):
        for event in self.emulator.advance(self.emulator.now + seconds):
            if isinstance(event, Frame):
                self.air.append(event)
            else:
                self.lines[event.mote].append(event.text)
                self.printed_at[event.mote] = event.time

    def tell(self, mote, command):
        self.emulator.write(mote, f"{command}\n".encode())

    def next_line(self, mote, patience=5):
        deadline = self.emulator.now + patience
        while not self.lines[mote]:
            assert self.emulator.now < deadline, "the mote said nothing"
            self.wait(0.005)
        return self.lines[mote].pop(0)

    def ask(self, mote, command):
        self.tell(mote, command)
        return self.next_line(mote)

    def radio(
        self, mote, address, channel=26, power=0, threshold=-101, overhear=0, spare=255, timed=0
    ):
        command = (
            f"r {address} {channel} {power} {threshold} {overhear} {spare} {timed} {FINE_STEP_US}"
        )
        assert self.ask(mote, command) == f"configured {address}"

    def compare_clocks(self, mote):
        clock_us = int(self.ask(mote, "c").split()[1])
        self.origin_us[mote] = round(self.printed_at[mote] * 1e6) - clock_us

    def on_clock_of(self, mote, seconds):
        return round(seconds * 1e6) - self.origin_us[mote]

    def time_in(self, mote, line):
        return (int(line.split()[-1]) + self.origin_us[mote]) / 1e6

    def listen(self, mote, channel, start, end):
        self.tell(
            mote, f"l {channel} {self.on_clock_of(mote, start)} {self.on_clock_of(mote, end)}"
        )

    def send_at(self, mote, destination, size, channel, start, check=0):
        self.tell(mote, f"p {destination} {size} {channel} {self.on_clock_of(mote, start)} {check}")

    def rouse(self, mote):
        self.tell(mote, "")
        self.wait(0.01)

    def sense(self, mote, quantity):
        words = self.ask(mote, f"t {QUANTITIES.index(quantity) + 1}").split()
        return None if words[0] == "no" else int(words[1])

    def heard(self, mote):
        self.wait(0.05)
        lines, self.lines[mote][:] = list(self.lines[mote]), []
        return lines

    def logged_since(self, position, text):
        """Renode writes its log from a thread of its own."""
        return wait_for(lambda: text in self.emulator.log()[position:])

    def power_cycle(self, mote):
        self.emulator.set_power(mote, False)
        self.wait(0.01)
        self.lines[mote].clear()
        self.emulator.set_power(mote, True)
        assert self.next_line(mote) == "boot hardware"
