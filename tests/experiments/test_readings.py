"""Readings taken from a table."""

import csv

import pytest

from hopseal.experiments.api import ExperimentError
from hopseal.experiments.readings import read_readings
from hopseal.gateway import decode_payload
from hopseal.topologies import TopologyError
from tests.experiments.tables import prepared, series_of
from tests.support.needs import shared
from tests.support.runs import query, simulate

EXPECTED = {"1": [20.5, None, 21], "2": [-3, 4.25, 5]}


@pytest.mark.parametrize(
    "text",
    [
        "20.5,,21\n-3,4.25,5\n",
        "20,5;NaN;21\n-3;4,25;5\n",
        "node,0,1,2\n2.0,-3,4.25,5\n1.0,20.5,,21\n",
        "time,2,1\n0,-3,20.5\n30,4.25,\n60,5,21\n",
        ",1,2\n0,20.5,-3\n1,,4.25\n2,21,5\n",
        "Temperature (°C)\tHumidity\tNode\n"
        "20.5\t1\t1\n-3\t1\t2\n\t1\t1\n4.25\t1\t2\n21\t1\t1\n5\t1\t2\n",
        "Lab log\n\ndate;mote;value\nMon;1;20,5\nTue;1;\nWed;1;21\nMon;2;-3\nTue;2;4,25\nWed;2;5\n",
    ],
)
def test_every_layout_gives_the_same_series(tmp_path, text):
    assert series_of(tmp_path, text) == EXPECTED


def test_one_series_serves_every_source(tmp_path):
    assert series_of(tmp_path, "time,temperature\n0,7.5\n1,8\n") == {"1": [7.5, 8], "2": [7.5, 8]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("node,value\n1,20\n2,warm\n", "line 3.*'warm' is not a number"),
        ("node,value\n1,20\n9,21\n", "'9' is neither a node"),
        ("time,air,soil\n0,20,40\n", "neither a node nor the quantity"),
        ("node,air,soil\n1,20,40\n1,21,41\n", "no column named temperature"),
        ("node,humidity\n1,40\n", "set quantity=humidity"),
        ("node,temperature (hPa)\n1,40\n", "the unit 'hPa' is not one like °C"),
        ("node,temperature (°Ré)\n1,40\n", "the unit '°Ré'"),
        ("node,temperature (°C) (°F)\n1,40\n", "could be '°C' or '°F'; leave only one"),
        ("node,temperature (°C) (1/10)\n1,215\n", "'1/10' could scale"),
        ("node,temp_tenths (°C)\n1,215\n", "'tenths' could scale"),
        ("node,temperature,unit\n1,40,Ré\n", "the unit 'Ré'.*rename it"),
        ("node,quantity,value\n1,light,3\n", "no row has temperature"),
        ("node,value\n1,40 V\n", "line 2.*the unit 'V'"),
        ("temperature\nRa\n500\n", "'Ra' is not a number"),
        ("Room F\n70\n", "'F' could be a unit"),
        ("temp_f_mean\n70\n", "'f' could be a unit"),
        ("Cellar, in degrees Fahrenheit\nnode,value\n1,70\n", "mention 'degrees Fahrenheit'"),
        ("# log (°F)\n70\n71\n", "mention '°F'"),
        ("1712000000 2 21.5 40\n1712000009 1 18.0 44\n", "add a header"),
        ("21.5 1712000000\n21.6 1712000009\n", "time stamp; add a header"),
        ("node,when,air\n1,1712000000,21.5\n", "time stamp; name it time"),
        ("node,when\n1,1712000000\n", "time stamp; name it time"),
        ("2024-03-01 10:00:00,21.5\n2024-03-01 10:01:00,21.6\n", "time stamp; add a header"),
        ("10:00 2 21.5\n10:01 1 21.6\n", "time stamp; add a header"),
        ("node,temperature x100\n1,2150\n", "'x100' could scale either way"),
        ("node,temperature\n,Delisle\n1,70\n", "the unit 'Delisle'"),
        ("time,T\n0,21\n", "name its column temperature"),
        ("7 21.5 40.2\n3 18.5 44.1\n", "add a header"),
        ("0.51 21.5\n30.52 21.4\n60.53 21.5\n", "add a header"),
        ("21.5,21\n21.4,22\n21.5,21\n21.6,22\n", "more rows than nodes"),
        ("1,20.5,21\n2,22.5,23\n", "add a header row"),
        ("time,,2\n0,20.5,21\n1,22,23\n", "column 2 has no title"),
        ("node,value\n1,1e300\n", "line 2"),
        ("node,value\n1,\n2,\n", "no value|header"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, text, cause):
    with pytest.raises((ExperimentError, TopologyError), match=cause):
        series_of(tmp_path, text)


@pytest.mark.parametrize("name", ["reading", "unit", "temp"])
def test_a_node_may_be_named_like_a_column(tmp_path, name):
    (tmp_path / "table.csv").write_text(f"time,{name},b\n0,20,21\n")
    readings = read_readings(str(tmp_path / "table.csv"), "temperature", [name, "b"])
    values = {node: decode_payload(data)[0].value for node, (data,) in readings.named.items()}
    assert values == {name: 20, "b": 21}


def test_one_line_says_how_the_table_was_read(tmp_path, caplog):
    caplog.set_level("INFO", "hopseal")
    prepared(tmp_path, "time,node,temp (°F),lqi\n0,1,70,99\n")
    assert caplog.messages == [
        f"{tmp_path / 'table.csv'}: read as temperature from 'temp (°F)', converted from '°F' to "
        "°C: a row for each reading; left out: the columns 'time', 'lqi'"
    ]


def test_an_empty_line_in_a_single_column_draws_a_warning(tmp_path):
    (warning,) = prepared(tmp_path, 'value\n20\n""\n\n21\n\n').readings.notes.warnings
    assert warning == "left out 2 lines between the values; write NaN for a gap"


def test_a_count_may_be_as_large_as_a_time_stamp(tmp_path):
    assert series_of(tmp_path, "1712000000\n", quantity="count")["1"] == [1_712_000_000]


def test_the_intel_lab_s_temperatures_cross_its_floor_plan(tmp_path):
    table = shared("data/intel-lab-temperature.csv")
    positions = shared("data/intel-lab-positions.txt")
    summary = simulate(tmp_path, "collect", positions, sink=54, readings=table, duration=120)
    assert (summary["sent"], summary["unreachable"]) == (53 * 4, [])
    assert summary["delivered"] >= 0.99 * summary["sent"]

    rows = list(csv.reader(table.read_text().splitlines()))
    for node, payload, step in query(
        tmp_path, "SELECT node, payload, sequence % 1024 FROM readings"
    ):
        (value,) = decode_payload(payload)
        expected = float(rows[(int(node) - 1) % len(rows)][step])
        assert (value.quantity, value.value) == ("temperature", pytest.approx(expected))
