"""Tables of numbers, whatever they mean."""

import numpy as np
import pytest

from hopseal.topologies import TopologyError, read_table
from tests.support.needs import shared


def numbers(table):
    return [[table.number(row, column) for column in range(table.width)] for row in table.rows]


def test_the_intel_lab_readings_agree_with_numpy():
    path = shared("data/intel-lab-temperature.csv")
    assert numbers(read_table(path)) == np.loadtxt(path, delimiter=",").tolist()


@pytest.mark.parametrize(
    "text",
    [
        "21.5\n-3\n22.25\n",
        "temperature\n21,5\n-3\n22,25\n",
        "temperature\n21,5\n-3,0\n22,25\n",
        "Room 4\n\nAir temperature (°C)\n21.5\n-3\n22.25\n",
        "temperature;\n21,5;\n-3;\n22,25;\n",
    ],
)
def test_one_column_of_readings(saved, text):
    assert numbers(read_table(saved(text))) == [[21.5], [-3], [22.25]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("21,5\n22,3\n", "one number or two"), ("temperature\nn/a\n21\n", "line 2.*not a number")],
)
def test_doubtful_readings_are_refused(saved, text, cause):
    with pytest.raises(TopologyError, match=cause):
        numbers(read_table(saved(text)))


def test_a_column_s_unit_is_all_that_its_brackets_hold(saved):
    table = read_table(saved("x (cm),y (cm; x10),pdr %\n150,2,90\n"))
    assert [table.unit(column) for column in range(3)] == ["cm", "cm; x10", "%"]
    assert table.number(table.rows[0], 0, {"cm": 0.01}) == 1.5
    with pytest.raises(TopologyError, match="the unit 'cm; x10' is not one of cm"):
        table.number(table.rows[0], 1, {"cm": 0.01})
