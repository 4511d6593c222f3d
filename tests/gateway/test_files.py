"""`hopseal gateway` on saved logs."""

import codecs
import gzip
import json
import os
import random
import re
import subprocess
import time

import pytest

from hopseal.cli.main import main
from hopseal.gateway import Keystore
from tests.gateway.logs import COUNT, EXPECTED, ingest
from tests.gateway.reference import Motes, console_line
from tests.gateway.running import gateway, stored
from tests.support.needs import HOPSEAL, ROOT, hopseal, program, shared
from tests.support.waiting import wait_for


def result(database):
    return [(r.time, r.node, r.sequence, r.payload) for r in stored(database)]


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda log: log.replace(b"\n", b"\r\n"), id="crlf"),
        pytest.param(lambda log: log.replace(b"\n", b"\r"), id="cr"),
        pytest.param(lambda log: codecs.BOM_UTF8 + log, id="byte-order-mark"),
        pytest.param(lambda log: log.decode().encode("utf-16"), id="utf-16"),
        pytest.param(lambda log: log[:-1], id="no-last-newline"),
        pytest.param(lambda log: log + log[:70], id="cut-last-line"),
        pytest.param(lambda log: log.replace(b";hs1", b";\xff\0;hs1 \xfe;hs1"), id="garbage"),
        pytest.param(gzip.compress, id="gzip"),
        pytest.param(lambda log: gzip.compress(log)[:-4], id="cut-gzip"),
    ],
)
def test_a_log_as_people_save_it(keys, database, log_lines, save):
    ingest(keys, database, save(b"".join(log_lines)))
    assert result(database) == EXPECTED


def test_lines_of_a_real_aggregator_change_nothing(keys, database, log_lines):
    mixed = shared("data/aggregator-walk1.log").read_bytes().splitlines(keepends=True)
    places = sorted(random.Random(1).sample(range(len(mixed)), COUNT))
    for place, line in reversed(list(zip(places, log_lines, strict=True))):
        mixed.insert(place, line)
    assert ingest(keys, database, b"".join(mixed)) == {"stored": COUNT}
    assert result(database) == EXPECTED


def test_a_100_megabyte_line_is_never_held(keys, database, log_lines):
    def peak_memory():
        with open(f"/proc/{running.process.pid}/status") as status:  # noqa: PTH123
            return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) * 1024

    with gateway(keys, database, "-") as running:
        pipe = running.process.stdin
        pipe.writelines(log_lines[:10])
        pipe.flush()
        wait_for(lambda: len(stored(database)) == 10)
        before = peak_memory()
        stamp, text = log_lines[10].split(b"hs1")
        pipe.writelines([stamp, *[b"x" * 10**6] * 100, b"hs1", text, *log_lines[11:]])
        pipe.flush()
        wait_for(lambda: len(stored(database)) == COUNT)
        assert peak_memory() - before < 10**7
        pipe.close()
        assert running.wait() == 0
    assert result(database) == EXPECTED


def test_several_sinks_store_each_reading_once(keys, database, log_lines):
    counts = ingest(keys, database, b"".join(log_lines[:30]), b"".join(reversed(log_lines[10:])))
    assert counts == {"stored": COUNT, "duplicate": 20}
    assert sorted(result(database)) == EXPECTED


def test_a_bare_line_gets_the_time_of_day(keys, database):
    before = time.time()
    ingest(keys, database, Motes(keys).line(2, 0, b"").encode())
    assert before <= stored(database)[0].time <= time.time()


def test_the_command_says_what_became_of_a_log(keys, database, log_lines, tmp_path):
    log = tmp_path / "console.log"
    forged = Motes(keys).line(2, 99, b"", key_of=3).encode()
    log.write_bytes(b"".join([*log_lines, log_lines[0], b"5;m3-9;", forged]))
    done = hopseal("gateway", log, "--keys", keys, "--db", database)
    assert done.stdout == ""
    assert done.stderr.endswith("stored: 40, duplicates: 1, rejected: 1 bad-tag\n")
    rejects = json.loads(hopseal("readings", database, "--show=rejects", "--format=json").stdout)
    assert [(r["time"], r["sink"], r["reason"], r["address"]) for r in rejects] == [
        (5, "m3-9", "bad-tag", 2)
    ]
    assert "found no packet" in hopseal("gateway", keys, "--keys", keys, "--db", database).stderr


def test_a_second_gateway_on_a_database_is_refused(keys, database, log_lines):
    alias = database.with_name("alias")
    alias.symlink_to(database)
    with gateway(keys, database, "-") as first:
        first.write(log_lines[0].decode())
        wait_for(lambda: stored(database))
        refusal = hopseal("gateway", "-", "--keys", keys, "--db", alias, status=2, input="")
        assert "in use by another gateway" in refusal.stderr
        first.stop()


def test_a_damaged_keystore_stops_a_running_gateway(keys, database, log_lines):
    with gateway(keys, database, "-") as running:
        running.write(log_lines[0].decode())
        wait_for(lambda: stored(database))
        keys.write_text("{")
        assert running.wait() == 2
    assert "bad JSON" in running.messages


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.log"], "absent.log: No such file"),
        (["."], "is a folder"),
        (["-", "-"], "given twice"),
        (["socket://127.0.0.1"], "socket://HOST:PORT"),
        (["-", "--keys", "absent.json"], "cannot read the keystore absent.json"),
        (["-", "--db", "absent/x"], "folder does not exist"),
        (["-", "--db", "keys.json"], "not a database"),
        (["-", "--baud", "0"], "not a baud rate"),
        (["-", "--silent-after", "nan"], "above 0"),
        (["-", "--http", "99999"], "PORT or HOST:PORT"),
        (["-", "--mqtt", "127.0.0.1"], "mqtt://"),
        (["-", "--mqtt", "mqtt://me:hunter2@127.0.0.1:1"], "password"),
        (["-", "--mqtt", "mqtt://127.0.0.1:1", "--mqtt-ca", "ca"], "mqtts://"),
        (["-", "--mqtt", "mqtts://127.0.0.1:1", "--mqtt-ca", "ca"], "cannot use ca"),
        (["-", "--mqtt", "mqtt://127.0.0.1:1", "--mqtt-prefix", "a/#"], "topic"),
        (["-", "--mqtt-prefix", "a"], "needs --mqtt"),
    ],
)
def test_bad_input_writes_nothing(keys, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(keys.parent)
    before = keys.read_bytes()
    assert main(["gateway", "--keys", "keys.json", "--db", "db", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert "hunter2" not in line
    assert (list(keys.parent.iterdir()), keys.read_bytes()) == ([keys], before)


def test_a_checksum_is_no_proof(keys, database):
    header = (2).to_bytes(2) + bytes(5)
    line = console_line(f"packet network={Keystore.open(keys).network} hops=1 data={header.hex()}")
    assert ingest(keys, database, line.encode()) == {"malformed": 1}


def test_systemd_accepts_the_unit_and_its_command_runs(keys, database, log_lines, tmp_path):
    unit = tmp_path / "hopseal-gateway.service"
    text = (ROOT / "gateway" / unit.name).read_text()
    text = text.replace("/opt/hopseal/bin/hopseal", str(HOPSEAL))
    unit.write_text(text.replace("/var/lib/hopseal", str(tmp_path)))
    verdict = subprocess.run(
        [program("systemd-analyze", "systemd"), "verify", unit], capture_output=True, text=True
    )
    assert (verdict.returncode, unit.name in verdict.stderr) == (0, False), verdict.stderr
    command = re.search("^ExecStart=(.*)", unit.read_text(), re.MULTILINE)[1]
    environment = os.environ | {"GATEWAY_ARGUMENTS": "-"}
    subprocess.run(command, shell=True, check=True, env=environment, input=b"".join(log_lines))
    assert result(database) == EXPECTED
