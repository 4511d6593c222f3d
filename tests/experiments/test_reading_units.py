"""Units and remarks in a table of readings."""

import pytest

from hopseal.topologies import TopologyError
from tests.experiments.tables import prepared, series_of


@pytest.mark.parametrize(
    "text",
    [
        "node,Temperature (°F)\n1,70.5\n2,-40\n",
        "node,temp_f,humidity\n1,70.5,9\n2,-40,9\n",
        "node,temp_F (avg)\n1,70.5\n2,-40\n",
        "node,temperature (indoor) °F\n1,70.5\n2,-40\n",
        "node,temp_F (DS18B20)\n1,70.5\n2,-40\n",
        "node,temperature (SHT31 °F)\n1,70.5\n2,-40\n",
        "node;temperature (Grad F, Keller)\n1;70.5\n2;-40\n",
        'node,"Temp, °F (LGR S/N: 1, LBL: pond)"\n1,70.5\n2,-40\n',
        "node,temperature (pond) (*F)\n1,70.5\n2,-40\n",
        "node,temp m°C\n1,21390\n2,-40000\n",
        "node,temperature (mean)\n1,21.39\n2,-40\n",
        "node,seq,reading [K]\n1,0,294.54\n2,0,233.15\n",
        "node,temp_mC\n1,21390\n2,-40000\n",
        "node,tempF\n1,70.5\n2,-40\n",
        "node,Air temperature in Fahrenheit\n1,70.5\n2,-40\n",
        "node,T (℉),rssi\n1,70.5,-80\n2,-40,-80\n",
        "time,node,temperature\ns,,deg F\n0,1,70.5\n0,2,-40\n",
        "node,temperature\n,K\n1,294.54\n2,233.15\n",
        "node,value\n1,70.5 °F\n2,-40 C\n",
        "node,quantity,value,unit\n1,temperature,70.5,°F\n1,light,3,lx\n2,temperature,-40,Cel\n",
        "time,1 (°F),2 (m°C)\n0,70.5,-40000\n",
        "time,1,2\ns,°F,K\n0,70.5,233.15\n",
        "node (°F),0\n1,70.5\n2,-40\n",
    ],
)
def test_a_unit_is_converted_wherever_it_stands(tmp_path, text):
    assert series_of(tmp_path, text) == {"1": [21.39], "2": [-40]}


# The factors are those of NIST Special Publication 811, appendix B.
@pytest.mark.parametrize(
    ("quantity", "unit", "written", "expected"),
    [
        ("pressure", "hPa", 1013.2, 101_320),
        ("pressure", "MBAR", 998, 99_800),
        ("pressure", "kilopascals", 99, 99_000),
        ("pressure", "MPa", 0.1, 100_000),
        ("pressure", "mPa", 1500, 1.5),
        ("pressure", "psi", 10, 68_947.57),
        ("pressure", "mmHg", 750, 99_991.8),
        ("pressure", "in Hg", 30, 101_591.7),
        ("voltage", "mV", 3301, 3.301),
        ("voltage", "µV", 250, 0.00025),
        ("light", "klx", 1.2, 1200),
        ("light", "fc", 10, 107.6391),
        ("humidity", "% RH", 45.5, 45.5),
        ("humidity", "0-1", 0.455, 45.5),
    ],
)
def test_the_usual_units_of_each_quantity(tmp_path, quantity, unit, written, expected):
    series = series_of(tmp_path, f"{quantity} ({unit})\n{written}\n", quantity=quantity)
    assert series["1"] == [pytest.approx(expected, rel=1e-6)]


@pytest.mark.parametrize(
    ("quantity", "remark"),
    [
        *(("temperature", part) for part in ("DS18B20", "sht31-d", "Pt1000", "NTC 10k", "type K")),
        *(("temperature", place) for place in ("north wall", "in the shade", "2 m", "probe 1")),
        ("temperature", "5 min avg"),
        ("humidity", "relative"),
        ("pressure", "sea level"),
        ("light", "BH1750"),
        ("voltage", "2xAA"),
        ("count", "bicycles"),
    ],
)
def test_a_remark_that_cannot_be_a_unit_is_ignored_and_named(tmp_path, quantity, remark):
    text = f"node,{quantity} ({remark})\n1,21\n2,22\n"
    assert series_of(tmp_path, text, quantity=quantity) == {"1": [21], "2": [22]}
    notes = prepared(tmp_path, text, quantity=quantity).readings.notes
    assert f"ignoring the remark {remark!r}" in notes.read_as


@pytest.mark.parametrize(
    ("quantity", "words"),
    [
        *(("temperature", w) for w in ("raw", "ADC12", "absolute", "0.1 °C", "100", "degC10")),
        *(("pressure", w) for w in ("cmH2O", "mmH20", "in water", "kgf/cm2", "BMP280 at")),
        ("humidity", "g/m3"),
        ("light", "W/m2"),
        ("voltage", "div100"),
        ("count", "k"),
    ],
)
def test_what_may_be_a_unit_is_no_remark(tmp_path, quantity, words):
    with pytest.raises(TopologyError, match=r"is not one like.*add the unit in brackets"):
        prepared(tmp_path, f"node,{quantity} ({words})\n1,21\n", quantity=quantity)


@pytest.mark.parametrize(
    ("quantity", "text"),
    [
        ("temperature", "node,Temperature of air\n1,21\n"),
        ("temperature", "node,temp_ok\n1,21\n"),
        ("temperature", "Status (OK)\nnode,temperature\n1,21\n"),
        ("temperature", "node,temperature (˚C)\n1,21\n"),
        ("temperature", "node,temperature (Â°C)\n1,21\n"),
        ("temperature", "node,temperature (°C ± 0.5)\n1,21\n"),
        ("temperature", "node,temperature,unit\n1,21,101\n"),
        ("temperature", "node,value,quantity\n1,21,temp\n"),
        ("humidity", "node,humidity (%rF)\n1,21\n"),
        ("pressure", "node,p_Pa\n1,21\n"),
        ("pressure", "node,pressure (N/m²)\n1,21\n"),
        ("light", "node,light flux\n1,21\n"),
        ("voltage", "node,voltage_PV\n1,21\n"),
        ("voltage", "node,voltage (V DC)\n1,21\n"),
    ],
)
def test_values_in_the_protocol_s_unit_stay_as_written(tmp_path, quantity, text):
    assert series_of(tmp_path, text, quantity=quantity) == {"1": [21]}


def test_a_percentage_is_not_taken_for_a_ratio(tmp_path):
    with pytest.raises(TopologyError, match=r"40 is no ratio.*give the unit as \(%\)"):
        prepared(tmp_path, "node,humidity ratio\n1,40\n", quantity="humidity")
