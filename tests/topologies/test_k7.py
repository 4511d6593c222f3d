"""K7 traces, as the means of their links."""

import gzip
from datetime import datetime

import pandas as pd
import pytest

from hopseal.experiments.api import prepare
from hopseal.topologies import (
    GOOD_PDR,
    Link,
    Node,
    Topology,
    TopologyError,
    hop_counts,
    load_topology,
    write_k7,
)
from tests.support.needs import shared
from tests.topologies.samples import K7

K7_LINKS = (Link("0", "1", 0.9, -71), Link("0", "2", 0.25, -88), Link("1", "0", 0.8, None))


@pytest.mark.parametrize(
    "content",
    [
        K7,
        gzip.compress(K7.encode(), mtime=0),
        K7.replace("11T", "11 ").replace(":00.0", ":00"),
        K7.replace("\n", "\r\n\r\n").encode("utf-16"),
        K7 + "2018-01-11T18:02:00.0,,,,-80,0.1,\n",
        K7.replace(",0,1,26,", ",0.0,1.0,26.0,"),
    ],
)
def test_k7_counts_a_missing_row_as_nothing_received(load, content):
    trace = load(content)
    assert trace.links == K7_LINKS
    assert trace.names == ["0", "1", "2", "3"]


def test_k7_from_a_spreadsheet(load):
    assert load(K7.replace(",", ";").replace(".", ",")).links == K7_LINKS


def test_k7_channels(load):
    assert load(K7, channel=11).links == (Link("0", "1", 0.25, -60),)
    assert Link("2", "0", 1, -50) in load(K7 + ",2,0,,-50,1,\n", channel=11).links
    with pytest.raises(TopologyError, match="channel 15; the trace has 11, 26"):
        load(K7, channel=15)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",1,2,26,-70,1.5,9", "outside 0 to 1"),
        (",1,2,26,x,1,9", "not a number"),
        (",1,2,26,1e308,1,9", "rssi 1e308 is outside"),
    ],
)
def test_a_bad_k7_row_is_named(load, row, cause):
    with pytest.raises(TopologyError, match=f"line 9: .*{cause}"):
        load(K7 + row)


def test_a_k7_unit_is_not_dropped(load):
    assert load(K7.replace("mean_rssi", "mean_rssi (dBm)")).links == K7_LINKS
    with pytest.raises(TopologyError, match="K7 takes only 0 to 1"):
        load(K7.replace("pdr", "pdr (%)"))


def test_a_run_takes_the_channel_of_a_trace_that_lacks_26(saved):
    path = saved(K7.replace(",26,", ",20,").replace(",11,", ",24,"))
    experiment = prepare("collect", topology=path)
    assert (experiment.settings.channel, experiment.topology.links) == (20, K7_LINKS)
    assert experiment.topology.notes.read_as.endswith("on channel 20")
    with pytest.raises(TopologyError, match="channel 26; the trace has 20, 24"):
        prepare("collect", topology=path, settings={"channel": 26})


def test_grenoble_is_as_its_description_and_pandas_say():
    path = shared("data/grenoble.k7.gz")
    trace = load_topology(path, channel=26)
    good = hop_counts(trace, "0", GOOD_PDR)
    assert set(trace.names) - set(good) == {"8", "10", "25", "29", "36", "38", "39"}
    assert (len(trace.nodes), max(good.values())) == (50, 8)

    rows = pd.read_csv(path, skiprows=1).query("channel == 26")
    # There were 19 rounds, but nodes 7 and 35 stopped logging after 2 and 7 of them.
    expected = {
        (str(src), str(dst)): total / {7: 2, 35: 7}.get(dst, 19)
        for (src, dst), total in rows.groupby(["src", "dst"]).pdr.sum().items()
    }
    assert {(k.src, k.dst): k.pdr for k in trace.links} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["survey.k7", "survey.k7.gz"])
def test_a_saved_survey_reads_back_here_and_in_pandas(tmp_path, name):
    nodes = (Node("m3-10", 1, 2, 3), Node("=m3,9"), Node("silent", 4, 5, 6))
    links = (Link("m3-10", "=m3,9", 0.97, -71.5), Link("=m3,9", "m3-10", 0.0, None))
    survey = Topology(nodes, links, name, "m3-10")
    write_k7(tmp_path / name, survey, channel=15, start=datetime(2025, 1, 2), tx_count=100)
    assert load_topology(tmp_path / name) == survey
    rows = pd.read_csv(tmp_path / name, skiprows=1, parse_dates=["datetime"])
    assert list(rows.iloc[0]) == [datetime(2025, 1, 2), 0, 1, 15, -71.5, 0.97, 100]
