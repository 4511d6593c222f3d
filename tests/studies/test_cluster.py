"""A real Dask scheduler and two workers on loopback, each with folders of its own."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack

import pytest
from distributed import Client

from hopseal.cli.main import main
from tests.studies.tables import study
from tests.support.needs import HOPSEAL
from tests.support.waiting import wait_for

DASK = HOPSEAL.with_name("dask")
ON_LOOPBACK = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")
STUDY = ("native-ieee", "--seeds", "1")


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def start(name, *arguments):
            home = tmp_path / name
            home.mkdir()
            process = subprocess.Popen(
                [DASK, *arguments, *ON_LOOPBACK],
                cwd=home,
                env=os.environ | {"TMPDIR": str(home), "HOME": str(home)},
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        card = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "scheduler", "--port=0", f"--scheduler-file={card}")
        wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        workers = {
            name: start(name, "worker", address, f"--name={name}", "--nthreads=1", "--no-nanny")
            for name in ("first", "second")
        }
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=300)
        yield address, workers | {"scheduler": scheduler}


@pytest.mark.long
def test_a_cluster_that_loses_a_worker_gives_the_local_results(cluster, tmp_path):
    address, workers = cluster
    out = tmp_path / "remote"
    with subprocess.Popen([HOPSEAL, "study", *STUDY, "--scheduler", address, "--out", out]) as run:
        wait_for(lambda: run.poll() is not None or list(out.glob("runs/*/figures.json")))
        assert run.poll() is None
        wait_for(lambda: list(tmp_path.glob("first/hopseal-*")))
        workers["first"].kill()
        assert len(list(out.glob("runs/*/figures.json"))) < 12
    assert run.returncode == 0
    assert list(tmp_path.glob("*/hopseal-*")) == []

    assert len(study(STUDY[0], tmp_path / "local", *STUDY[1:])[1]) == 12
    for name in ("results.csv", "means.csv"):
        assert (out / name).read_bytes() == (tmp_path / "local" / name).read_bytes()


@pytest.mark.long
def test_a_lost_scheduler_is_named_and_the_study_resumes(cluster, tmp_path):
    address, processes = cluster
    out = tmp_path / "out"
    command = [HOPSEAL, "study", *STUDY, "--scheduler", address, "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        wait_for(lambda: list(out.glob("runs/*/figures.json")))
        processes["scheduler"].kill()
        message = run.communicate()[1]
    assert (run.returncode, message.count("\n")) == (1, 1), message
    assert f"{address}: lost the connection to the Dask scheduler" in message
    assert "the same command resumes" in message
    assert len(study(STUDY[0], out, *STUDY[1:])[1]) == 12


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("hopseal.experiments.studies.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert main(["study", *STUDY, "--scheduler", address, f"--out={tmp_path / 'o'}"]) == 2
    assert f"{address}: no Dask scheduler" in capsys.readouterr().err
    assert not (tmp_path / "o").exists()
