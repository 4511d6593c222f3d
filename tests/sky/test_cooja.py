import json
import os
import re
import shlex
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import dpkt
import pytest

from hopseal.experiments.engines.base import ConsoleLine
from hopseal.experiments.engines.cooja import ENGINE, process
from hopseal.experiments.engines.cooja.simulation import write_simulation
from hopseal.experiments.engines.errors import EngineError, EngineSetupError
from hopseal.topologies import Link, Node, Topology, load_topology
from tests.support.engines import setup_of
from tests.support.needs import hopseal

DOUBLE = Path(__file__).with_name("cooja_double.py")


def launcher(behaviour="works"):
    return shlex.join([sys.executable, str(DOUBLE), behaviour])


@pytest.fixture(autouse=True)
def no_launcher_of_the_user(monkeypatch):
    monkeypatch.delenv("HOPSEAL_COOJA", raising=False)


@pytest.fixture
def setup(tmp_path, sky_image):
    folder = tmp_path / "a run, with a comma"
    folder.mkdir()
    options = {"cooja": launcher(), "firmware": str(sky_image.elf)}
    return setup_of(folder, load_topology("chain:3"), seed=7, board="sky", options=options)


def with_options(setup, **options):
    return replace(setup, options={**setup.options, **options})


def test_carries_consoles_power_and_frames(setup):
    with closing(ENGINE(setup)) as engine:
        deployment = engine.start()
        assert deployment.neighbours["0"] == ["1"]
        assert engine.advance(1.0) == [ConsoleLine(0.6, name, "boot") for name in "012"]
        engine.write("2", b"two  words\n")
        engine.set_power("1", on=True)
        engine.set_power("0", on=False)
        engine.write("0", b"lost\n")
        engine.set_link("1", "2", 0.5)
        assert engine.advance(3.5) == [
            ConsoleLine(1.000001, "2", "two  words"),
            ConsoleLine(1.000001, "0", "power 0"),
            ConsoleLine(1.000001, "1", "link 3 0.5 -88.0"),
        ]
        assert engine.now == 3.5
        engine.finish()
    with (setup.folder / "air.pcap").open("rb") as file:
        capture = dpkt.pcap.Reader(file)
        assert capture.datalink() == 195
        assert list(capture) == [(pytest.approx(1.000002, abs=1e-7), b"two  words\n")]


def test_counts_radio_time_over_the_measurement_alone(setup):
    with closing(ENGINE(replace(setup, hop_channels=(15, 20)))) as engine:
        engine.start()
        engine.advance(2)
        engine.mark_measurement()
        engine.write("1", b"frame\n")
        engine.advance(10)
        engine.end_measurement()
        engine.advance(12)
        engine.finish()
    header, *rows = (setup.folder / "radio.csv").read_text().split()
    assert header == "node,seconds,radio_on_seconds,transmit_seconds"
    assert rows == [f"{node},8.0,2.0,0.08" for node in "012"]
    with (setup.folder / "air.pcap").open("rb") as file:
        ((_, record),) = dpkt.pcap.Reader(file)
    assert record[16] == 20  # the channel, in the second field of the TAP header


def test_what_is_written_to_a_console_reaches_no_file_of_the_engine(setup):
    secret = b"store data=00112233445566778899aabbccddeeff"
    with closing(ENGINE(setup)) as engine:
        engine.start()
        engine.write("1", secret)
        assert secret.decode() in [line.text for line in engine.advance(1)]
    for name in ("simulation.csc", "cooja.log"):
        content = (setup.folder / name).read_bytes()
        assert secret not in content
        assert secret.hex().encode() not in content


def links_in(simulation):
    script = ElementTree.parse(simulation).findtext(".//script")
    return json.loads(re.search(r'JSON\.parse\("(.*)"\)', script)[1])


def test_the_simulation_loads_the_image_and_builds_nothing(tmp_path):
    path = tmp_path / "simulation.csc"
    write_simulation(path, load_topology("chain:3"), "sky.elf", seed=7)
    root = ElementTree.parse(path).getroot()
    assert root.findtext("simulation/motetype/firmware") == "[CONFIG_DIR]/sky.elf"
    assert root.findtext("simulation/randomseed") == "7"
    assert not root.findall(".//source") + root.findall(".//commands")
    assert sorted(link[:3] for link in links_in(path)) == [
        [1, 2, 1],
        [2, 1, 1],
        [2, 3, 1],
        [3, 2, 1],
    ]


def test_only_signals_that_can_spoil_a_frame_interfere(tmp_path):
    links = (Link("a", "b", 0.8, -86), Link("c", "b", 0, -88), Link("d", "b", 0, -95))
    topology = Topology(tuple(map(Node, "abcd")), links, "test", "b")
    write_simulation(tmp_path / "s.csc", topology, "sky.elf", seed=1)
    assert links_in(tmp_path / "s.csc") == [[1, 2, 0.8, -86], [3, 2, 0, -88]]


def test_the_launcher_may_come_from_the_environment(setup, monkeypatch):
    monkeypatch.setenv("HOPSEAL_COOJA", launcher())
    options = {"firmware": setup.options["firmware"], "gui": "true"}
    with closing(ENGINE(replace(setup, options=options))) as engine:
        engine.start()
    assert "--gui --autostart" in (setup.folder / "cooja.log").read_text()


def test_a_jar_runs_under_java(tmp_path, monkeypatch):
    java, jar = tmp_path / "java", tmp_path / "my cooja.jar"
    java.touch(0o755)
    jar.touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert process.find_launcher(str(jar)) == [str(java), "-jar", str(jar)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cooja": ""}, "HOPSEAL_COOJA"),
        ({"cooja": "no-such-cooja --quiet"}, "'no-such-cooja' is not a program"),
        ({"cooja": "absent.jar"}, "no file absent.jar"),
        ({"cooja": "'open"}, "not a command line"),
        ({"gui": "maybe"}, "true or false"),
    ],
)
def test_refuses_bad_options(setup, options, message):
    with pytest.raises(EngineSetupError, match=message):
        ENGINE(with_options(setup, **options))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bitrate": 40_000}, "250000 bit/s"),
        ({"suite": "aes128-eax"}, "built for the suite aes128-ccm"),
        ({"topology": load_topology("chain:251")}, "at most 250 nodes"),
    ],
)
def test_refuses_what_cooja_cannot_run(setup, change, message):
    with pytest.raises(EngineSetupError, match=message):
        ENGINE(replace(setup, **change))


def test_a_crash_is_an_error_that_quotes_cooja(setup):
    with closing(ENGINE(with_options(setup, cooja=launcher("crashes")))) as engine:
        engine.start()
        with pytest.raises(EngineError, match=r"stopped: ERROR \[sim\] - .* due to error \(see"):
            engine.advance(1)


def test_a_cooja_that_lingers_is_ended(setup, monkeypatch):
    monkeypatch.setattr(process, "EXIT_SECONDS", 0.1)
    with closing(ENGINE(with_options(setup, cooja=launcher("lingers")))) as engine:
        engine.start()
    pid = int((setup.folder / "cooja.log").read_text().split()[1])
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.parametrize(
    ("behaviour", "cause"), [("old-java", "LinkageError"), ("silent", "it printed nothing")]
)
def test_failing_to_start_is_an_error_and_no_result(tmp_path, sky_image, behaviour, cause):
    settings = ("--set", f"cooja={launcher(behaviour)}", "--set", f"firmware={sky_image.elf}")
    out = tmp_path / "run"
    result = hopseal("run", "chain", "--engine", "cooja", *settings, "--out", out, status=1)
    assert "Cooja did not start" in result.stderr
    assert cause in result.stderr
    assert not (out / "summary.json").exists()


def test_without_a_launcher_the_command_says_how_to_name_one(tmp_path):
    result = hopseal("run", "chain", "--engine", "cooja", "--out", tmp_path / "run", status=2)
    assert "HOPSEAL_COOJA" in result.stderr
