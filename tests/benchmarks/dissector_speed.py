"""How much longer tshark takes with the plug-in, beside the first release's.

    .venv/bin/python tests/benchmarks/dissector_speed.py [--run DIR] [--tshark PROGRAM]

Times are CPU time. Each form of output, summary lines or fields, is compared with the same form
without the plug-in. A round runs every command once, and a ratio is the median over the rounds.
Wireshark 4.4 and later load no plug-in as root.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from hopseal.dissector import plugin_path
from hopseal.experiments.api import prepare, run

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "19a26bc"
TARGET = 8
SETTINGS = {"payload": 24, "interval": 2, "duration": 820, "reboots": 20}
FIELDS = ("wpan.frame_type", "hopseal.link.status", "hopseal.mesh.status", "hopseal.payload")

# The least that any plug-in pays for these hooks: it fetches each frame and fills in the columns.
IDLE_PLUGIN = """
local data, rest, wpan = Proto("idle", "Idle"), Proto("idle_post", "Idle post"), Field.new("wpan")
function data.dissector(payload, pinfo)
  local columns = pinfo.cols
  columns.protocol, columns.info = "Idle", #wpan().range:raw()
  return payload:len()
end
function rest.dissector() return 0 end
DissectorTable.get("wpan.panid"):add(%d, data)
register_postdissector(rest)
"""


def timed(command, output, home):
    """CPU seconds. An empty home keeps an installed plug-in out of the baseline."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with output.open("w") as file:
        subprocess.run(command, stdout=file, stderr=subprocess.DEVNULL, env=environment, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def selecting(fields):
    return ["-Tfields", *(f"-e{field}" for field in fields)]


def released_plugin(scratch):
    archive = scratch / "release.tar"
    subprocess.run(["git", "-C", ROOT, "archive", "-o", archive, RELEASE, "dissector"], check=True)
    subprocess.run(["tar", "-xf", archive], cwd=scratch, check=True)
    return scratch / "dissector/hopseal/init.lua"


def idle_plugin(folder, scratch):
    path = scratch / "idle.lua"
    path.write_text(IDLE_PLUGIN % json.loads((folder / "keys.json").read_text())["pan"])
    return path


def check_work_was_done(outputs, size):
    rows = [line.split("\t") for line in outputs["fields", "with keys"].read_text().splitlines()]
    data = [row[1:] for row in rows if row[0] == "0x0001"]
    opened = [row for row in data if row[:2] == ["verified"] * 2 and len(row[2]) == 48]
    if len(rows) != size or not data or len(opened) != len(data):
        sys.exit(f"{len(rows)} of {size} frames read, {len(opened)} of {len(data)} data opened")
    if outputs["lines", "idle"].read_text().count(" Idle ") != len(data):
        sys.exit("the idle plug-in did not take every data frame")
    if outputs["lines", "with keys"].read_text() != outputs["lines", RELEASE].read_text():
        sys.exit("the summary lines differ from the release's")


def measure(tshark, folder, scratch, size, rounds):
    """Prints a row for each command, and returns the ratio that the target is for."""
    capture = scratch / "part.pcap"
    subprocess.run(
        ["editcap", "-Fpcap", "-r", folder / "air.pcap", capture, f"1-{size}"], check=True
    )
    plugin, keys = f"-Xlua_script:{plugin_path()}", f"-ohopseal.keys:{folder / 'keys.json'}"
    options = {
        ("lines", "alone"): [],
        ("lines", "idle"): [f"-Xlua_script:{idle_plugin(folder, scratch)}"],
        ("lines", "without keys"): [plugin],
        ("lines", "with keys"): [plugin, keys],
        ("lines", RELEASE): [f"-Xlua_script:{released_plugin(scratch)}", keys],
        ("fields", "alone"): selecting(FIELDS[:1]),
        ("fields", "with keys"): [plugin, keys, *selecting(FIELDS)],
    }
    outputs = {case: scratch / " ".join(case) for case in options}
    times = {case: [] for case in options}
    for _ in range(rounds):
        for case, words in options.items():
            times[case].append(timed([tshark, "-r", capture, *words], outputs[case], scratch))
        check_work_was_done(outputs, size)
    ratios = {}
    for (form, name), seconds in times.items():
        pairs = zip(seconds, times[form, "alone"], strict=True)
        ratio = ratios[form, name] = statistics.median(each / alone for each, alone in pairs)
        print(f"{form:6} {name:12} {statistics.median(seconds):5.2f} s {ratio:4.1f} times")
    return ratios["lines", "with keys"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--run", type=Path, help="keeps the run in this folder, or reuses it")
    parser.add_argument("--tshark", default="tshark")
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.run or Path(scratch) / "run"
        if not folder.exists():
            run(prepare("collect", topology="grid:7x7", settings=SETTINGS), folder, report=False)
        ratio = measure(arguments.tshark, folder, Path(scratch), arguments.frames, arguments.rounds)
    print(f"summary lines with keys: {ratio:.1f} times, against a target of {TARGET}")
    return 0 if ratio <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
