"""`hopseal readings`: its formats and filters."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing

import pytest

from hopseal.cli.main import main
from hopseal.gateway import Keystore
from tests.gateway.logs import COUNT, START, ingest
from tests.gateway.reference import Motes, query


@pytest.fixture
def readings(database, capsys):
    def run(*arguments, status=0):
        assert main(["readings", str(database), *arguments]) == status
        output = capsys.readouterr()
        return output.err if status else output.out

    return run


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_each_format(keys, database, readings):
    payload = bytes.fromhex("012e0866 021037 011ffb c81207 00fbff")
    ingest(keys, database, f"{START}.25;sink;{Motes(keys).line(2, 1024, payload)}".encode())
    network = Keystore.open(keys).network
    assert readings().splitlines() == [
        "time,utc,node,sequence,payload,temperature,humidity,pressure,light,voltage,count,other,"
        "verified,hops,boot,address,network,sampled,uncertainty",
        f"{START}.25,2014-10-20T13:23:01.250Z,a,1024,{payload.hex()},21.5,55,,,,,"
        f"temperature=-0.5 q200=700,1,2,1,2,{network},,",
    ]
    (document,) = json.loads(readings("--format", "json"))
    assert document["verified"] is True
    assert document["values"][0] == {"quantity": "temperature", "value": 21.5, "unit": "Cel"}
    assert document["values"][-1] == {"quantity": "raw", "value": "fbff", "unit": None}
    assert json.loads(readings("--format", "senml")) == [
        {"n": f"{network}/a/{name}", "t": START + 0.25} | fields
        for name, fields in {
            "temperature": {"v": 21.5, "u": "Cel"},
            "humidity": {"v": 55, "u": "%RH"},
            "temperature/2": {"v": -0.5, "u": "Cel"},
            "q200": {"v": 700},
            "raw": {"vd": "-_8"},
        }.items()
    ]


def test_filters(keys, database, log_lines, readings):
    ingest(keys, database, b"".join(log_lines))

    def seconds(*arguments):
        return [int(float(row["time"])) - START for row in table(readings(*arguments))]

    assert seconds("--node", "b", "--until", f"{START + 5.5}") == [1, 3]
    assert seconds("--node", "a", "--node", "b", "--since", f"{START + 38.5}") == [38, 39]
    assert seconds("--since", "2014-10-20 13:23:39") == [38, 39]
    assert seconds("--until", "2014-10-20T15:23:03+02:00") == [0, 1]
    assert seconds("--since", "2h") == seconds("--node", "sink") == []
    assert len(seconds("--since", "99999d")) == COUNT
    assert json.loads(readings("--node", "sink", "--format", "senml")) == []
    assert "no node named 'c'" in readings("--node", "c", status=2)
    assert "not a time" in readings("--since", "01/02/2014", status=2)
    assert "later than" in readings("--since", "9", "--until", "1", status=2)


def test_gaps_leave_out_a_reboots_jump(keys, database, readings):
    motes = Motes(keys)
    sent = [*((n, 1) for n in range(1005) if n not in (3, 4, 1001)), (2048, 2), (3074, 3)]
    log = "".join(f"{n};s;{motes.line(2, n, b'', boot)}\n" for n, boot in sent)
    ingest(keys, database, log.encode())
    gaps = [(row["first"], row["last"]) for row in table(readings("--show", "gaps"))]
    assert gaps == [("3", "4"), ("1001", "1001"), ("3072", "3073")]
    assert readings("--show", "nodes", "--node", "a").splitlines()[1] == "a,active,1004,5,2,3074.0"
    assert len(table(readings())) == 1004


def test_gaps_include_what_a_node_sent_before_its_first_arrival(keys, database, readings):
    motes = Motes(keys)

    def gaps_and_lost_after(*sequences):
        log = "".join(f"{n};s;{motes.line(2, n, b'', 3)}\n" for n in sequences)
        ingest(keys, database, log.encode())
        (node,) = table(readings("--show", "nodes", "--node", "a"))
        rows = table(readings("--show", "gaps"))
        return [(int(row["first"]), int(row["last"])) for row in rows], int(node["lost"])

    assert gaps_and_lost_after(2053, 2054) == ([(2048, 2052)], 5)
    assert gaps_and_lost_after(2050) == ([(2048, 2049), (2051, 2052)], 4)
    assert gaps_and_lost_after(2048, 2049, 2051, 2052) == ([], 0)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("DELETE FROM readings WHERE sequence < 2054")
    assert gaps_and_lost_after(2055) == ([], 0)


def test_a_name_stays_text(tmp_path, database, readings):
    names = ["=1+1", " @SUM(A1)", "-2", "x' OR '1'='1", 'a,"b"', "Küche/1", "hs1 x"]
    keystore = Keystore.create(tmp_path / "k", profile="plain")
    motes = Motes(keystore.path)
    lines = [f"1;{n};{motes.line(a, 0, b'')}\n" for n, a in keystore.add_nodes(names).items()]
    assert ingest(keystore.path, database, "".join(lines).encode()) == {"stored": len(names)}
    assert [row["node"] for row in table(readings())] == [*(f"'{n}" for n in names[:3]), *names[3:]]
    for name in names:
        (row,) = json.loads(readings(f"--node={name}", "--format=json"))
        assert (row["node"], row["verified"]) == (name, False)
    records = json.loads(readings("--format=senml"))
    assert all(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9:./_-]*", record["n"]) for record in records)
    assert records[5]["n"].endswith("/K:c3:bcche:2f1/raw")
    assert records[5]["verified"] is False


def test_a_rekeyed_network_keeps_its_names(keys, database, log_lines, readings):
    ingest(keys, database, b"".join(log_lines))
    keys.unlink()
    Keystore.create(keys).add_nodes(["b"])
    ingest(keys, database, (log_lines[0].decode() + Motes(keys).line(1, 0, b"")).encode())
    rows = [(row["node"], row["state"], row["readings"]) for row in table(readings("--show=nodes"))]
    assert rows == [("a", "retired", "20"), ("b", "active", "21"), ("sink", "retired", "0")]
    assert query(database, "SELECT reason FROM rejects") == [("other-network",)]


def test_readings_makes_no_database(database, readings):
    assert "no such database" in readings(status=2)
    assert not database.exists()
