import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopseal.topologies import (
    Link,
    Node,
    TopologyError,
    is_connected,
    load_topology,
    radio_links,
)
from hopseal.topologies.lists import parse_list

CLEAN = "name,x,y\nZoë,1.5,-2\nb,10,20.25\nc,1234.5,0\n"
NODES = (Node("Zoë", 1.5, -2), Node("b", 10, 20.25), Node("c", 1234.5, 0))
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
BARE = CLEAN.partition("\n")[2]

SAME_AS_CLEAN = {
    "semicolons and decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "tabs lined up by eye": "Zoë\t1.5\t-2\nb\t\t10\t20.25\nc\t1234.5\t0\n",
    "spaces after commas": CLEAN.replace(",", ", "),
    "quoted decimal commas": 'name,x,y\nZoë,"1,5",-2\nb,10,"20,25"\nc,"1.234,5",0\n',
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "decomposed accent": CLEAN.replace("ë", "e\u0308"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Lab, second floor;;\nSurveyed;2024;\n;;\n" + EUROPEAN,
    "title without a header": "Lab survey\n" + BARE,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty first column": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "declared separator": "sep=;\n" + EUROPEAN,
    "case and order": "Y (m),Room,Node ID,X [m]\n-2,k,Zoë,1.5\n20.25,k,b,10\n0,k,c,1234.5\n",
    "no header": BARE,
    "no header, name last": "1.5,-2,Zoë\n10,20.25,b\n1234.5,0,c\n",
    "header in a comment": "# lab\n# name y x\nZoë -2 1.5 # door\nb 20.25 10\nc 0 1234.5\n",
    "units row": "name,x,y\n,cm,m\nZoë,150,-2\nb,1000,20.25\nc,123450,0\n",
    "units in titles": "name,x_mm,Y in km\nZoë,1500,-0.002\nb,1e4,0.02025\nc,1234500,0\n",
    "metres in titles": CLEAN.replace("x,y", "x_m,y_m"),
    "metres joined to titles": CLEAN.replace("x,y", "xm,ym"),
    "any prefix": "name,x/dm,y [µm]\nZoë,15,-2e6\nb,100,2025e4\nc,12345,0\n",
    "units column": "name,x,y,unit\nZoë,150,-200,cm\nb,10,20.25,m\nc,1.2345,0,km\n",
    "flats column": "name,x,y,unit\nZoë,1.5,-2,4a\nb,10,20.25,4a\nc,1234.5,0,5\n",
    "other titles": CLEAN.replace("name,x,y", "moteid,x_location,y_location"),
    "units in cells": CLEAN.replace("1.5", "1.5 m").replace("-2", "\N{MINUS SIGN}2"),
    "total": CLEAN + "Total,1246,18.25\n",
    "markdown": "|name|x|y|\n|-|-|-|\n|Zoë|1.5|-2|\n|b|10|20.25|\n|c|1234.5|0|\n",
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_positions_as_people_save_them(load, form):
    assert load(SAME_AS_CLEAN[form]).nodes == NODES


def test_positions_as_numpy_saves_them(tmp_path):
    np.savetxt(tmp_path / "p.txt", [[1, 0.5, 2], [12, 8, 3]], header="id x y")
    assert load_topology(tmp_path / "p.txt").nodes == (Node("1", 0.5, 2), Node("12", 8, 3))


def test_a_line_of_nodes_is_not_taken_for_links(load):
    assert load("1 0 0\n2 5 0\n3 10 0\n").nodes[2] == Node("3", 10, 0)
    assert load("1 0 0\n2 0 5\n3 0 10\n").nodes[2] == Node("3", 0, 10)
    assert load("1 4 7\n2 9 3\n3 12 8\n").nodes[2] == Node("3", 12, 8)
    assert load("1 0 5\n2 0 10\n3 0 15\n").nodes[2] == Node("3", 0, 15)
    assert load("1 2 7\n2 3 3\n3 1 8\n4 1 2\n").nodes[3] == Node("4", 1, 2)


def test_an_edge_between_nodes_named_like_units_is_no_row_of_units(load):
    assert load("src,dst\nm,K\nK,F\n").links == (Link("m", "K", 1), Link("K", "F", 1))


@pytest.mark.parametrize(
    "text",
    [
        "name,lat,lon\na,45,7\nb,45,7.001\nc,44.999,7\n",
        "Longitude (°);Latitude (°);ID\n7;45;a\n7,001;45;b\n7;44,999;c\n",
        "name,lat,lng\na,45 S,7 W\nb,45°S,6.999° W\nc,45°00'03.6\"S,W 7\n",
        "name,lat_deg,lon_deg\na,45,179.9995\nb,45,-179.9995\nc,44.999,179.9995\n",
    ],
)
def test_degrees_become_metres(load, text):
    # The published lengths of a degree at 45° on WGS 84 are 78.847 km and 111.132 km.
    positions = [axis for node in load(text).nodes for axis in (node.x, node.y)]
    assert positions == pytest.approx([0, 0, 78.847, 0, 0, -111.132], abs=0.002)


@pytest.mark.parametrize(
    "text",
    [
        "# a b ratio ratio\nup\tmid\t0.8\t0\nmid\tlow\t0.5\t0.5\nlow\tend\t1\t1\n",
        "low end\nup mid 0.8 0.0\nmid low 0.5\n",
        "src,dst,pdr,pdr_back\nup,mid,0.8,0\nmid,low,0.5,0.5\nlow,end,1,1\n",
    ],
)
def test_a_second_ratio_is_that_of_the_way_back(load, text):
    assert {(k.src, k.dst): k.pdr for k in radio_links(load(text)) if k.pdr} == {
        ("up", "mid"): 0.8,
        **dict.fromkeys([("mid", "low"), ("low", "mid")], 0.5),
        **dict.fromkeys([("low", "end"), ("end", "low")], 1),
    }


def test_an_edge_s_number_and_height_are_not_its_quality(load):
    assert load("id,src,dst,height\n1,a,b,3\n").links == (Link("a", "b", 1),)


def test_bare_gains_are_links(load):
    assert load("1 2 -54.0\n2 1 -88\n").links == (Link("1", "2", 1, -54), Link("2", "1", 0.5, -88))


def test_a_gain_is_the_strength_only_if_nothing_else_describes_the_link(load):
    assert load("src,dst,gain (dB)\na,b,-88\n").links == (Link("a", "b", 0.5, -88),)
    assert load("src,dst,pdr,gain\na,b,0.9,3\n").links == (Link("a", "b", 0.9),)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("von,nach\na,b\nb,c\n", "no other row names 'von' or 'nach'"),
        ("src,dst\na,hall\nHall,c\n", "'hall' and 'Hall' are taken as two nodes"),
        ("src,dst,rssi\na,b,71\n", "may lack its minus sign"),
    ],
)
def test_a_likely_slip_in_an_edge_list_draws_a_warning(load, text, said):
    (warning,) = load(text).notes.warnings
    assert said in warning


def test_the_notes_name_all_that_was_not_taken_as_written(load):
    notes = load("Barn\nid,x (cm),y (cm),z,room\na,0,0,2,k\nb,500,0,,k\nsum,900,0,2,k\n").notes
    assert notes.read_as.startswith("positions converted from 'cm' to m (columns 'id' as name")
    assert notes.left_out == ("the heading 'Barn'", "the column 'room'")
    assert notes.warnings == (
        "0 m is taken as the height of 1 node",
        "line 5, 'sum 900 0 2 k', is left out as a total; if it is data, move it up",
    )
    assert (load(CLEAN).notes.left_out, load(CLEAN).notes.warnings) == ((), ())
    assert "below -101 dBm" in load("src,dst,pdr,rssi\na,b,1,-110\n").notes.warnings[0]


@pytest.mark.parametrize("header", ["name,x,y\n", ""])
def test_degrees_taken_for_metres_draw_a_warning(load, header):
    (warning,) = load(header + "a,5.7670,45.1930\nb,5.7673,45.1934\n").notes.warnings
    assert "at most 0.5 millimetres apart" in warning
    assert "degrees" in warning


@pytest.mark.parametrize(
    "text",
    [
        "src,dst,pdr\n1,2,0.9\n2,1,0.5\n",
        "PRR;To;From\n0,9;2;1\n0,5;1;2\n",
        "source\ttarget\tpdr (%)\n1\t2\t90\n2\t1\t50\n",
        "src,dst,pdr\n1,2,90%\n2,1,50 %\n",
        "1 2 0.9\n2 1 0.5\n",
    ],
)
def test_edge_lists_as_people_save_them(load, text):
    topology = load(text)
    assert topology.nodes == (Node("1"), Node("2"))
    assert topology.links == (Link("1", "2", 0.9), Link("2", "1", 0.5))
    assert [link.rssi for link in radio_links(topology)] == [-85.6, -88]


def test_links_are_two_way_unless_some_pair_is_listed_both_ways(load):
    undirected = load("a b\nb c\n")
    assert (len(undirected.links), len(radio_links(undirected))) == (2, 4)
    assert is_connected(undirected)
    assert not is_connected(load("a b\nb a\nb c\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("name,x,y\n", "no rows"),
        (CLEAN + "b,1,1\n", "line 5: duplicate name 'b', first used on line 3"),
        (CLEAN + "d,abc,1\n", "line 5, column 'x': 'abc' is not a number"),
        (CLEAN + "d,,\n", "line 5, column 'x': the number is missing"),
        (CLEAN + "d,1e999,1\n", "not a number"),
        (CLEAN + "d,1e30,1\n", "not within"),
        ("a,NaN,NaN\n" + BARE, "line 1, column 2: 'NaN' is not a number"),
        ("a,abc,3\n" + BARE, "line 1, column 2: 'abc' is not a number"),
        (CLEAN + "d,1,5,2,5\n", "line 5: 5 cells in a table of 3 columns"),
        (CLEAN + 'd,"1,234",1\n', "decimals or thousands"),
        (EUROPEAN + "d;1.234;1\n", "decimals or thousands"),
        (CLEAN + '"d,1,1\n', "line 5: a quotation mark is never closed"),
        (CLEAN + "d;e,1,1\n", "line 5: .* semicolon"),
        (CLEAN + "d\x1b[1m,1,1\n", "control character"),
        (CLEAN + "d" * 65 + ",1,1\n", "longer than 64"),
        ("name,x,x,y\na,1,2,3\n", "two columns are named 'x'"),
        ("name,x (px),y\na,1,2\n", "the unit 'px'"),
        ("name,x,y\n,px,px\na,1,2\n", "the unit 'px'"),
        ("1 2 90\n2 3 80\n3 1 70\n", "positions or links"),
        ("name,x (Mm),y\na,1,2\n", "mega or milli"),
        ("All in cm\n" + CLEAN, "mention 'cm'"),
        ("name,lat,lon\na,95.1,5.7\n", "outside -90 to 90"),
        ("name,lat,lon\na,45.1 E,5.7\n", "the unit 'E'"),
        ("1 2 -60\n2 3 -70\n3 4 -65\n", "positions or links"),
        ("2 1 95\n3 1 80\n4 2 60\n", "positions or links"),
        ("1 2 0.9 0.8\n1 3 0.5 0.4\n2 1 1 1\n", "not a ratio and a strength"),
        ("a,b,0.9,0.1\n", "not a ratio and a strength"),
        ("a b 0.9 104\n", "not a ratio and a strength"),
        ("src,dst,rssi (mW)\na,b,1\n", "the unit 'mW'"),
        ("1 2 0.9\n2 3 0.8\n", "positions or links"),
        ("1.5 2.5\n3.5 4.5\n", "positions or links"),
        ("src,dst,pdr\na,b,90\n", "line 2, column 'pdr': a delivery ratio is from 0 to 1"),
        ("src,dst,etx\na,b,3\n", "pdr or rssi"),
        ("id,src,dst,etx\n1,a,b,3\n", "pdr or rssi"),
        ("name,x,y,z (floor)\na,1,2,3\n", "the unit 'floor'"),
        ("src,dst\na,b\nc,d\na,b\n", "line 4: duplicate link"),
        ("src,dst\na,a\n", "to itself"),
        (b"PK\x03\x04...", "save the sheet as CSV"),
        (b"\x7fELF\x02\x01\x01\0\xff\xfe\x81", "not a text file"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(TopologyError, match=f"net.csv.*{cause}"):
        load(content)


def test_limits(load):
    with pytest.raises(TopologyError, match="limit of 10,000 nodes"):
        load("".join(f"{n},{n}.5,2\n" for n in range(300_000)))
    with pytest.raises(TopologyError, match="limit of 1,000,000 lines"):
        load("src,dst\n" + "".join(f"{n % 999},a{n // 999}\n" for n in range(1_000_000)))
    with pytest.raises(TopologyError, match="line 1: more than the limit of 250,000 characters"):
        load("a," * 200_000)
    with pytest.raises(TopologyError, match="limit of 16 MiB"):
        load("1,2,3\n" * 3_000_000)
    with pytest.raises(TopologyError, match="limit of 128 MiB"):
        load(gzip.compress(b"1" * 2**20) * 10_000)


CELLS = [
    "name",
    "x",
    "y",
    "src",
    "dst",
    "pdr",
    "1",
    "2",
    "0.5",
    "1,5",
    "a",
    "",
    '"',
    "#",
    "m",
    "Total",
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=6), st.sampled_from(",; \t"))
def test_any_table_gives_a_network_or_a_message(rows, separator):
    try:
        outcome = parse_list("\n".join(map(separator.join, rows)), "f").source
    except TopologyError as error:
        outcome = str(error)
    assert outcome.startswith("f")
