"""`hopseal check`, on virtual boards that are sound and on ones that are not."""

import math
import re
import signal
import subprocess
from dataclasses import replace

import pytest

from hopseal.console.codec import crc16
from hopseal.experiments.checkup.conduct import check_boards
from hopseal.experiments.engines import engine_class
from hopseal.gateway import QUANTITIES, Keystore, provision
from tests.support.live import live_nodes, simulator
from tests.support.needs import HOPSEAL, hopseal
from tests.support.renode import renode_engine
from tests.support.runs import wiped
from tests.support.waiting import wait_for

OWN = ["clock", "flash", "aes", "sensors", "timings"]
PAIRED = ["radio", "awake", "asleep"]


class Tampered:
    """An engine's consoles. `change` rewrites their lines, and the host's clock may be off."""

    def __init__(self, engine, change=lambda text: text, host_ppm=0):
        self._engine, self._change, self._rate = engine, change, 1 + host_ppm * 1e-6
        self.write = engine.write

    @property
    def now(self):
        return self._engine.now * self._rate

    def advance(self, until):
        lines = self._engine.advance(round(until / self._rate, 6))
        return [replace(e, time=e.time * self._rate, text=self._signed(e.text)) for e in lines]

    def _signed(self, text):
        body = self._change(text.partition("*")[0])
        return f"{body}*{crc16(body.encode()):04x}"


@pytest.fixture
def engine(tmp_path):
    setup = replace(simulator(tmp_path, ["a", "b"]).setup, aes="hardware")
    started = engine_class("ns3")(setup)
    started.start()
    yield started
    started.close()


def check(wires, boards="a", seconds=60, **options):
    results = {}

    def report(result):
        results[result.subject, result.check] = result

    check_boards(wires, list(boards), report, seconds=seconds, **options)
    return results


def failures(results):
    return {key: each.found for key, each in results.items() if each.verdict == "FAILED"}


def passed(results):
    return {key for key, each in results.items() if each.verdict == "ok"}


def everything(one, other):
    own = {(board, name) for board in (one, other) for name in [*OWN, "console"]}
    return own | {
        (way, name) for way in (f"{one} to {other}", f"{other} to {one}") for name in PAIRED
    }


def ppm_of(result):
    return map(int, re.search(r"([+-]\d+) \+/- (\d+) ppm", result.found).groups())


def test_two_sound_boards_pass_every_check(engine):
    engine.set_sensor("a", QUANTITIES["temperature"].code, 2345)
    results = check(engine, "ab")
    assert failures(results) == {}
    assert passed(results) == everything("a", "b")
    assert "temperature 23.45 C" in results["a", "sensors"].found
    assert "sealed by hardware and software" in results["a", "aes"].found
    assert "100 of 100 frames" in results["a to b", "radio"].found
    # A reading every 2 s, for 10 s and then a minute.
    assert "35 of 35 readings" in results["b to a", "asleep"].found


@pytest.mark.parametrize(("host_ppm", "verdict"), [(-30, "ok"), (400, "FAILED"), (-400, "FAILED")])
def test_the_clocks_rate_lies_within_the_limits_that_are_printed(engine, host_ppm, verdict):
    result = check(Tampered(engine, host_ppm=host_ppm), seconds=600)["a", "clock"]
    ppm, doubt = ppm_of(result)
    assert abs(ppm + host_ppm) <= doubt + 1 < 20
    assert result.verdict == verdict


@pytest.mark.parametrize(
    ("pattern", "new", "name", "words"),
    [
        (r"selftest=passed", "selftest=failed", "aes", "engine disagrees"),
        (r"( data=\w{100})\w\w\w\w", r"\g<1>0000", "aes", "47, 48, 49, 63, 64, 65, 80 bytes"),
        (r"state=unprovisioned(?=.*channel=26)", "state=flash-failed", "flash", "after a wipe"),
        (r"hs1 boot", "hs1 later", "flash", "no `boot` line"),
        (r"hs1 (ok.*seal_us)", r"hs1 lost \1", "timings", "did not answer `time`"),
    ],
)
def test_a_fault_fails_its_own_check_and_no_other(engine, pattern, new, name, words):
    wires = Tampered(engine, lambda text: re.sub(pattern, new, text))
    failed = failures(check(wires, seconds=1, replace=True))
    assert list(failed) == [("a", name)]
    assert words in failed["a", name]


def test_a_counter_that_a_reboot_resets_fails_the_flash(engine):
    wires = Tampered(engine, lambda text: re.sub(r"sent sequence=\d+", "sent sequence=7", text))
    assert "from 7 to 7" in failures(check(wires, seconds=1))["a", "flash"]


def test_an_image_that_takes_no_keys_fails_and_one_without_a_command_skips(engine):
    def change(text):
        text = re.sub(r"ok (id=\d+) us=\d+", r"error \1 reason=unknown", text)
        return text.replace("state=ready", "state=no-suite")

    results = check(Tampered(engine, change), seconds=1)
    assert results["a", "clock"].verdict == "skipped"
    assert list(failures(results)) == [("a", "flash"), ("a", "aes")]


def test_a_damaged_line_fails_the_console(engine):
    class Noisy(Tampered):
        def _signed(self, text):
            return text.replace(" us=", " us=1") if engine.now < 0.2 else text

    assert list(failures(check(Noisy(engine), seconds=1))) == [("a", "console")]


def test_a_silent_sensor_and_an_implausible_one_are_named(engine):
    engine.set_sensor("a", QUANTITIES["temperature"].code, None)
    engine.set_sensor("a", QUANTITIES["humidity"].code, None)
    engine.set_sensor("a", QUANTITIES["voltage"].code, 1200)
    (found,) = failures(check(engine, seconds=1)).values()
    assert found.startswith("the temperature sensor does not answer; the voltage is implausible")
    assert "humidity" not in found


def test_a_deaf_radio_shows_in_one_direction_and_stops_both_joining(engine):
    engine.set_link("a", "b", 0)
    failed = failures(check(engine, "ab", seconds=1))
    assert failed.pop(("a to b", "radio")).startswith("0 of 100 frames")
    assert set(failed) == {(way, name) for way in ("a to b", "b to a") for name in PAIRED[1:]}
    assert all("no route" in found for found in failed.values())


def test_a_board_that_resets_in_its_sleep_fails(engine):
    class Resetting(Tampered):
        due = math.inf

        def __init__(self):
            super().__init__(engine)
            self.write = self.note

        def note(self, node, data):
            if node == "a" and b"interval=2000" in data:
                self.due = self.now + 15
            engine.write(node, data)

        def advance(self, until):
            if self.now > self.due:
                self.due = math.inf
                engine.set_power("a", False)
                engine.set_power("a", True)
            return super().advance(until)

    assert failures(check(Resetting(), "ab")) == {("a to b", "asleep"): "a rebooted unasked"}


def test_the_command_spares_a_board_with_keys_and_leaves_none_of_its_own(tmp_path):
    with live_nodes(tmp_path / "desk", ["a", "b"]) as desk:
        provision(Keystore.create(tmp_path / "keys.json"), "kitchen", str(desk.pty("b")))
        desk.received["b"].clear()
        refusal = hopseal("check", desk.tcp("a"), desk.pty("b"), status=2)
        assert "--replace" in refusal.stderr
        assert b"wipe" not in desk.received["a"] + desk.received["b"]

        # A busy machine can make the simulator lag, which its boards' clocks then show.
        words = [HOPSEAL, "check", desk.pty("b"), "--replace", "--duration=1"]
        result = subprocess.run(words, capture_output=True, text=True)
        verdicts = dict(re.findall(r"^  (\w+) +(ok|FAILED|skipped) ", result.stdout, re.MULTILINE))
        assert result.returncode == (verdicts.pop("clock") == "FAILED"), result.stderr
        assert verdicts == dict.fromkeys([*OWN[1:], "console"], "ok")
        assert "radio was not checked" in result.stdout
        assert not re.search(r"[0-9a-f]{16}", result.stdout.replace(str(tmp_path), ""))
        assert wiped(desk, "b")


def test_an_interrupted_check_wipes_its_keys(tmp_path):
    with live_nodes(tmp_path / "desk", ["a"]) as desk:
        with subprocess.Popen(
            [HOPSEAL, "check", desk.pty("a"), "--duration=1"],
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as running:
            wait_for(lambda: desk.said("a", "state=ready"))
            running.send_signal(signal.SIGINT)
        assert running.returncode == 130
        assert wiped(desk, "a")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["{}/absent"], "absent"),
        (["{}/a", "{}/a"], "named twice"),
        (["{}/a", "--channel=27"], "from 11 to 26"),
        (["{}/a", "--duration=2h"], "3600 seconds"),
    ],
)
def test_bad_arguments_are_named(tmp_path, words, message):
    assert message in hopseal("check", *(w.format(tmp_path) for w in words), status=2).stderr


@pytest.mark.long
@pytest.mark.parametrize("board", ["cc2538", "iotlab-m3"])
def test_the_real_images_pass_in_renode(tmp_path, board):
    engine = renode_engine(tmp_path, "chain:2", board)
    engine.setup = replace(engine.setup, hop_channels=(15, 20, 25, 26))
    try:
        slack = engine.start().node_settings["slack"]
        engine.set_link("0", "1", 1)
        engine.set_link("1", "0", 1)
        results = check(engine, "01", seconds=10, slack=slack)
    finally:
        engine.close()
    assert failures(results) == {}
    assert passed(results) == everything("0", "1")
    assert "sealed by hardware and software" in results["0", "aes"].found
    volts = re.search(r"voltage (\S+) V", results["0", "sensors"].found)[1]
    assert float(volts) == pytest.approx(3.3, abs=0.01)
