"""What holds for every format: comments are passed over, and damage is named."""

import pytest

from hopseal.topologies import TopologyError
from tests.topologies.samples import K7, UDGM, cooja


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cooja(UDGM, xs=(0, "NaN")), "mote '2', x: 'NaN' is not a number"),
        (cooja(UDGM).replace("<id>2", "<id>1"), "two nodes are named '1'"),
        (cooja(UDGM, xs=()), "no motes"),
        (cooja(UDGM)[:-30], "damaged XML"),
        ('<!DOCTYPE s [<!ENTITY a "b">]><simconf>&a;</simconf>', "entities"),
        ("<html></html>", "not a Cooja file"),
        ('{"nodes": [{"name": "a", "x": NaN, "y": 0}]}', "nan is not a number"),
        ('{"nodes": [{"name": "a"}], "links": [{"src": "a", "dst": "b"}]}', "not listed"),
        ('{"version": 2, "nodes": []}', "newer Hopseal"),
        ('{"nodes": [{"name": 1}], "disk": {"reach": -1, "interference": 1}}', "range below 0"),
        ("a 1e308 0\nb 1e308 1", "'a' is not within"),
        ("src,dst,rssi\na,b,-1e308", "rssi of -1e"),
        ('{"nodes": 3}', "not a topology"),
        ('{"items": [{"network_address": "m3-1.a", "x": "far"}]}', "item 1, x: 'far'"),
        ('{"items": [{"network_address": "m3-1.a"}, {"network_address": "m3-1.a"}]}', "duplicate"),
        ('{"items": [', "damaged JSON"),
        ('{"a": {"x": 0, "y": 0}, "a": {"x": 1, "y": 0}}', "the key 'a' twice"),
        ('{"a": {"x": 0, "y": 0}, "b": {"x": 1}}', "item 2, column 'y': the number is missing"),
        ('{"lille": ["m3-1.lille.iot-lab.info"]}', "has no positions"),
        ('{"items": [{"site": "lille", "archis": []}]}', "has no positions"),
        ('{"type": "FeatureCollection", "features": [{"geometry": null}]}', "is a point"),
        ('{"type": "FeatureCollection", "features": [3]}', "damaged GeoJSON"),
        ('{"type": "Feature", "crs": {"properties": {"name": "EPSG:25832"}}}', "WGS 84"),
        ("gain 0 1 -60\ngain 1 0\ngain 1 2 -60\n", "line 2: expected `gain"),
        ("gian 0 1 -60\ngain 1 0 -60\ngain 1 2 -60\n", "line 1: expected `gain"),
        ("gain 0 1 -60\ngain 1 0 -60\ngain 1 2.5 -60\n", "line 3: '2.5' is not a node's number"),
        ('{"units": "ft", "nodes": [{"name": "a", "x": 1, "y": 2}]}', "in metres, not in 'ft'"),
        ('{"nodes": [' + "[]," * 1_100_000 + "[]]}", "limit of 1,100,000 arrays"),
        ('{"nodes": [' + "0," * 4_100_001 + "0]}", "4,100,000 values"),
        ("{" + ",".join(f'"{n}":0' for n in range(100_001)) + "}", "100,000 different keys"),
        ("<simconf>" + "<a>" * 1_500_000, "limit of 1,500,000 tags"),
        (K7 + "\n" * 3_000_000, "limit of 3,000,000 lines"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_xml_or_json_is_refused_with_its_cause(load, text, cause):
    with pytest.raises(TopologyError, match=f"net.csv.*{cause}"):
        load(text)


@pytest.mark.parametrize("comment", ["# lab 2\n", "// a\n\n//b\n", "/* one,\n two */ "])
@pytest.mark.parametrize("text", ['{"nodes": [{"name": "a"}]}', cooja(UDGM), K7], ids=len)
def test_comments_above_a_document_are_passed_over(load, comment, text):
    assert load(comment + text) == load(text)


def test_damaged_json_under_a_comment_is_named_by_its_line(load):
    with pytest.raises(TopologyError, match="line 3: damaged JSON"):
        load('# lab 2\n{"nodes":\n]')


def test_a_long_text_that_would_take_four_bytes_a_character_is_refused(load):
    nodes = '{"nodes": [{"name": "\N{GRINNING FACE}"}]}'
    assert load(nodes).names == ["\N{GRINNING FACE}"]
    with pytest.raises(TopologyError, match="at most 32,000,000 characters"):
        load(nodes + " " * 32_000_000)
