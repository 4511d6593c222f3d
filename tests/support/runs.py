"""Looks into runs."""

import csv
import json
import sqlite3
from contextlib import closing

import dpkt

from hopseal.experiments.api import prepare, run


def simulate(folder, scenario, topology=None, seed=None, **settings):
    experiment = prepare(scenario, topology=topology, seed=seed, settings=settings)
    return run(experiment, folder, report=False)


def run_field(folder, topology, seed=1, **settings):
    return simulate(folder, "collect", topology, seed, profile="field", **settings)


def event(at, action, **details):
    return {"at": at, "action": action, **details}


def record_of(folder):
    return json.loads((folder / "run.json").read_text())


def table_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def packets_of(folder):
    return table_of(folder / "packets.csv")


def said(folder, kind):
    """The time, node and fields of each such line in console.log."""
    for line in (folder / "console.log").read_text().splitlines():
        time, node, text = line.split(";")
        if text.startswith(f"hs1 {kind} "):
            words = text.partition("*")[0].split()[2:]
            yield float(time), node, dict(word.split("=") for word in words)


def frames_of(folder):
    """Each captured frame's time and bytes."""
    with (folder / "air.pcap").open("rb") as file:
        return list(dpkt.pcap.Reader(file))


def query(folder, sql):
    with closing(sqlite3.connect(folder / "readings.sqlite")) as database:
        return database.execute(sql).fetchall()


def secrets_of(keystore, name):
    """A `native` node's link secret, beacon key and path key, where docs/protocol.md has them."""
    record = keystore.provisioning_record(name)
    return [record[start : start + 16] for start in (24, 40, 88)]


def wiped(live, names):
    """Whether each of these live nodes once had keys, and last said that it has none."""
    for name in names:
        boots = [line.text for line in live.lines if line.node == name and " boot " in line.text]
        if not any("state=ready" in boot for boot in boots) or "unprovisioned" not in boots[-1]:
            return False
    return True
