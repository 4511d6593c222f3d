import json
import shutil
import subprocess
from unittest.mock import Mock

import pytest

from hopseal.experiments.errors import ExperimentError
from hopseal.experiments.studies import builtin_studies, load_study
from hopseal.experiments.studies.cells import expand
from hopseal.topologies import load
from tests.studies.tables import study, write_study
from tests.support.needs import HOPSEAL, hopseal
from tests.support.waiting import wait_for

SMALL = """
scenario = "star"
seeds = 2
plots = ["received"]
[settings]
duration = 1
[vary]
payload = [8, 64]
[variants]
"=1+1 $x^$" = { aes = "software" }
engine = { aes = "hardware" }
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    path = write_study(folder, SMALL)
    return path, folder / "out", *study(path, folder / "out")


def test_a_row_is_what_the_run_alone_gives(small, tmp_path):
    _, out, _, table = small
    row = table.query("payload == 64 and seed == 2 and variant == 'engine'").iloc[0]
    hopseal("run", "star", "--seed=2", "--set=duration=1", "--set=aes=hardware", "--out", tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert len(table) == 8
    assert row["received"] == summary["delivered"] / 5
    assert row["dropped"] == summary["nodes"]["0"]["dropped"].get("busy", 0) / 5
    kept = out / "runs" / row["run"]
    assert (kept / "air.pcap").read_bytes() == (tmp_path / "air.pcap").read_bytes()
    assert (kept / "keys.json").stat().st_mode & 0o077 == 0


def test_it_says_that_it_mixes_hardware_and_software_aes(small):
    _, out, result, table = small
    assert "mix hardware and software AES" in result.stdout
    assert "mix hardware" in json.loads((out / "study.json").read_text())["notes"][0]
    assert set(table["aes"]) == {"software", "hardware"}


def test_a_variants_name_stays_text(small):
    assert set(small[3]["variant"]) == {"'=1+1 $x^$", "engine"}


def test_it_resumes_after_a_kill_without_repeating_a_run(small, tmp_path):
    path, undisturbed, _, _ = small
    with subprocess.Popen([HOPSEAL, "study", path, "--out", tmp_path, "--jobs", "1"]) as process:
        wait_for(
            lambda: process.poll() is not None or any(tmp_path.glob("runs/*/figures.json")),
            pause=0.02,
        )
        assert process.poll() is None
        process.kill()
    done = {file: file.stat().st_mtime_ns for file in tmp_path.glob("runs/*/figures.json")}
    assert 0 < len(done) < 8
    study(path, tmp_path)
    assert (tmp_path / "results.csv").read_bytes() == (undisturbed / "results.csv").read_bytes()
    assert done == {file: file.stat().st_mtime_ns for file in done}


@pytest.mark.long
def test_its_folder_takes_more_seeds_but_no_other_study(small, tmp_path):
    path, out, _, _ = small
    copy = shutil.copytree(out, tmp_path / "copy")
    refusal = hopseal("study", path, "--set", "duration=2", "--out", copy, status=2)
    assert "other settings" in refusal.stderr
    assert (copy / "study.json").read_bytes() == (out / "study.json").read_bytes()
    assert len(study(path, copy, "--seeds", "3")[1]) == 12
    assert "not empty" in hopseal("study", path, "--out", tmp_path, status=2).stderr


def test_a_failed_run_is_named_and_left_out(tmp_path):
    text = 'scenario = "star"\nseeds = 1\nplots = []\nduration = 1\n[vary]\nconsole_loss = [0, 0.5]'
    result, table = study(write_study(tmp_path, text), tmp_path / "out", status=1)
    record = json.loads((tmp_path / "out/study.json").read_text())
    (name,) = record["failed"]
    assert name.startswith("0-5-default-seed1")
    assert f"{name} failed" in result.stderr
    assert not record["complete"]
    assert list(table["console_loss"]) == [0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    clean = [cell.name for cell in expand(load_study(write_study(tmp_path, SMALL)))]
    typed = SMALL.replace("[vary]", "[Vary]").replace("payload", "Payload").replace("\n", "\r\n")
    saved = write_study(tmp_path, typed.replace("[8, 64]", '["8", 64.0]'), encoding)
    assert [cell.name for cell in expand(load_study(saved))] == clean


def test_paths_are_relative_to_the_file_that_names_them(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/nodes.csv").write_text("name,x,y\na,0,0\nb,1,0\n")
    (tmp_path / "site/base.toml").write_text('topology = "nodes.csv"\npayload = 9\ninterval = 5')
    path = write_study(tmp_path, 'scenario = "site/base.toml"\n[vary]\ninterval = [1]')
    experiment = expand(load_study(path))[0].experiment
    assert list(experiment.topology.names) == ["a", "b"]
    assert (experiment.settings.payload, experiment.settings.interval) == (9, 1)


def test_variants_take_turns():
    variants = [cell.labels["variant"] for cell in expand(load_study("native-ieee", seeds=2))]
    assert variants == ["native", "ieee"] * 6 + ["ieee", "native"] * 6


@pytest.mark.parametrize("name", builtin_studies())
def test_every_built_in_study_is_valid(name):
    settings = {"topology": "grid:7x7"} if load_study(name).needs_topology else {}
    assert len(expand(load_study(name, seeds=1, settings=settings))) >= 2


def test_a_study_says_where_its_trace_is_published(tmp_path):
    message = hopseal("study", "radio-time", "--out", tmp_path / "out", status=2).stderr
    assert "give --topology" in message
    assert "6tisch-simulator" in message


def test_a_trace_is_read_once_for_all_seeds_boards_and_channels(tmp_path, monkeypatch):
    rows = [f"2018-01-11,{a},{1 - a},{c},-70,{c / 100}\n" for a in (0, 1) for c in (11, 26)]
    (tmp_path / "t.k7").write_text("{}\ndatetime,src,dst,channel,mean_rssi,pdr\n" + "".join(rows))
    monkeypatch.setattr(load, "read_text", reads := Mock(wraps=load.read_text))
    text = 'topology = "t.k7"\n[vary]\nboard = ["sky", "cc2538"]\nchannel = [11, 26]'
    runs = [cell.experiment for cell in expand(load_study(write_study(tmp_path, text)))]
    assert reads.call_count == 1
    assert [(run.seed, run.topology.links[0].pdr) for run in runs] == [
        (seed, pdr) for seed in (1, 2, 3, 4) for pdr in (0.11, 0.26) * 2
    ]


def test_each_seed_scatters_a_random_topology_anew(tmp_path):
    cells = expand(load_study(write_study(tmp_path, 'topology = "random:5"')))
    assert len({cell.experiment.topology.nodes for cell in cells}) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "sets nothing"),
        ("version = 2", "reads version 1"),
        ("[vary]\npayload = [8, 81]", "payload=81"),
        ("[vary]\npayload = []", "lists no values"),
        ("[vary]\npayload = [8, 8.0]", "same value twice"),
        ("[vary]\npaylod = [8]", "did you mean payload"),
        ("[varry]\npayload = [8]", "did you mean vary"),
        ("payload = 8\n[vary]\npayload = [9]", "both varied and set"),
        ("seed = 3", "in place of seed"),
        ("seeds = [1, 1]", "different numbers"),
        ("plots = ['recieved']", "did you mean received"),
        ("plots = ['delivery against latncy_ms']", "did you mean latency_ms"),
        ("[[peers]]\ndelivery = 1", "does not say its name"),
        ("[[peers]]\nname = 'a'\ndelivery = 99.9", "peer a: delivery=99.9: must be from 0 to 1"),
        ("[[peers]]\nname = 'a'\ndelivry = 1", "did you mean delivery"),
        ('note = "\\u001b[2J"', "note must be text"),
        ("variants = ['a']", "as a table"),
        ("window = 300\npayload = 8", "longer than the window"),
        ("seeds = 10000\n[vary]\npayload = [1, 2]", "may have 10,000"),
        ("engine = 'cooja'\ncooja = 'anything'", "only --set may give it"),
    ],
)
def test_a_bad_study_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(ExperimentError, match=message) as refusal:
        expand(load_study(write_study(tmp_path, text)))
    assert "study.toml" in str(refusal.value)
