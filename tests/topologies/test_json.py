"""IoT-LAB's lists, GeoJSON and other positions in JSON."""

import json

import pytest

from hopseal.topologies import Node, TopologyError, load_topology, parse_iotlab_nodes
from tests.support.needs import shared


def test_the_iotlab_list_by_site_and_board():
    path = shared("data/iotlab-nodes-2016.json")
    entries = parse_iotlab_nodes(json.loads(path.read_text()))
    assert sum(entry.node.x is None for entry in entries) == 50
    grenoble = load_topology(path, site="Grenoble", board="iotlab-m3")
    assert grenoble.names == [f"m3-{number}" for number in range(1, 382)]
    assert len(load_topology(path, site="lille").nodes) == 256
    with pytest.raises(TopologyError, match="choose a site: euratech, grenoble"):
        load_topology(path)
    with pytest.raises(TopologyError, match="no board 'sky'; choose from a8, m3, wsn430"):
        load_topology(path, site="grenoble", board="sky")


HOSTS = {
    "m3-7.lille.iot-lab.info": {"x": "1.5", "y": "2", "z": "0.6"},
    "m3-8.lille.iot-lab.info": {"x": "4", "y": "2", "z": "0.6"},
}
ITEMS = [{"network_address": host, **place} for host, place in HOSTS.items()]
ELSEWHERE = [{"network_address": "m3-1.paris.iot-lab.info"}]


@pytest.mark.parametrize(
    "data",
    [
        ITEMS,
        HOSTS,
        {"location": "lille", "nodes": ITEMS},
        [{"location": "paris", "nodes": ELSEWHERE}, {"location": "lille", "nodes": ITEMS}],
        {"paris": ELSEWHERE, "lille": ITEMS},
        {"m3-7": {"x": 1.5, "y": 2, "z": 0.6}, "m3-8": {"x": 4, "y": 2, "z": 0.6}},
        [{"id": f"m3-{n}", "x_cm": x, "y": 2, "z": 0.6} for n, x in ((7, 150), (8, 400))],
        {"nodes": [{"name": f"m3-{n}", "X": x, "Y": 2, "Z": 0.6} for n, x in ((7, 1.5), (8, 4))]},
    ],
)
def test_other_lists_of_positions_in_json(load, data):
    nodes = load(json.dumps(data), site="lille").nodes
    assert nodes == (Node("m3-7", 1.5, 2, 0.6), Node("m3-8", 4, 2, 0.6))


def test_json_fields_that_mean_nothing_here_are_named(load):
    notes = load('{"nodes": [{"name": "a", "floor": 2}], "edges": []}').notes
    assert notes.left_out == ("the fields 'edges', 'floor'",)


def test_geojson_points_are_nodes(load):
    def feature(name, kind, coordinates):
        geometry = {"type": kind, "coordinates": coordinates}
        return {"type": "Feature", "properties": {"Name": name, "x": 1}, "geometry": geometry}

    features = [
        feature("pump", "Point", [30, 0, 1200]),
        feature("fence", "LineString", [[30, 0], [31, 0]]),
        feature("tank", "MultiPoint", [[30.0001, 0, 1203]]),
    ]
    topology = load(json.dumps({"type": "FeatureCollection", "features": features}))
    # A degree of the equator is 111.320 km.
    assert topology.nodes == (Node("pump", 0, 0, 1200), Node("tank", 11.132, 0, 1203))
    assert topology.notes.left_out == ("1 feature without a single point",)
