"""Cooja's simulation files, and their radio media."""

import math

import pytest
from scipy import constants, special, stats

from hopseal.topologies import Link, Node, Topology, load_topology, radio_links
from tests.support.needs import shared
from tests.topologies.samples import UDGM, cooja


@pytest.mark.parametrize(
    ("name", "nodes", "links"),
    [("ng-rpl-udp", 16, 0), ("2.6-sparse-lossy", 25, 0), ("directed-graph", 10, 25)],
)
def test_real_cooja_files(name, nodes, links):
    topology = load_topology(shared(f"data/cooja-{name}.csc"))
    assert (len(topology.nodes), len(topology.links)) == (nodes, links)
    assert all(node.position for node in topology.nodes)


def test_a_cooja_files_own_ranges_hold(load):
    topology = load(cooja(UDGM).encode("utf-16"))
    assert topology.nodes[1] == Node("2", 25, 0)
    assert Topology.from_json(topology.to_json()) == topology
    # Cooja: tx * (1 - (25 / 50)^2 * (1 - rx)).
    assert {k.dst: k.pdr for k in radio_links(topology) if k.src == "1"} == {"2": 0.7, "3": 0}


def from_mote_1(topology):
    return {k.dst: (k.pdr, k.rssi) for k in radio_links(topology) if k.src == "1"}


@pytest.mark.parametrize("sigma", [0, 3, 8])
def test_logistic_loss_is_the_mean_of_coojas_curve_over_its_noise(load, sigma):
    settings = {
        "transmitting_range": 100,
        "success_ratio_tx": 0.9,
        "rx_sensitivity": -98,
        "rssi_inflection_point": -90,
        "path_loss_exponent": 2,
        "awgn_sigma": sigma,
    }
    medium = "LogisticLoss" + "".join(f"<{tag}>{n}</{tag}>" for tag, n in settings.items())
    links = from_mote_1(load(cooja(medium, xs=(0, 10, 50, 100))))
    assert links.keys() == {"2", "3"}
    for mote, rssi in {"2": -78, "3": -91.98}.items():
        mean = stats.norm.expect(lambda z, rssi=rssi: special.expit(rssi + sigma * z + 90))
        assert links[mote] == (pytest.approx(0.9 * mean, abs=1e-4), rssi)


@pytest.mark.parametrize(
    ("settings", "power", "needed"),
    [
        ("<obstacles/>", 1.5, -94),
        ('<tx_power value="-3"/><system_gain_mean value="1"/><snr_threshold value="4"/>', -2, -96),
        ("<rx_sensitivity>-92</rx_sensitivity>", 1.5, -92),
    ],
)
def test_mrm_without_obstacles_is_free_space(load, settings, power, needed):
    topology = load(cooja("MRM" + settings, xs=(0, 500, 9000)))
    rssi = power - 20 * math.log10(4 * math.pi * 500 * 2.4e9 / constants.c)  # Friis
    pdr = stats.norm.sf(needed, rssi, math.sqrt(4 + 1))
    assert from_mote_1(topology) == {"2": pytest.approx((pdr, rssi), abs=0.015)}
    assert topology.notes.warnings == ()


@pytest.mark.parametrize(
    ("medium", "said"),
    [
        ("MRM<obstacles><obst>1;1;2;2</obst></obstacles>", "no account of its 1 obstacle"),
        ("LogisticLoss<enable_time_variation>true</enable_time_variation>", "variation with time"),
        ("Ether", "not know the medium 'Ether', so Hopseal's own radio model"),
        ("Ether<transmitting_range>9</transmitting_range>", "takes it for UDGM"),
    ],
)
def test_what_is_not_taken_from_a_medium_is_named(load, medium, said):
    notes = load(cooja(medium)).notes
    assert said in " ".join(notes.left_out + notes.warnings)


def test_cooja_edges_in_the_early_form_and_none_at_all(load):
    edge = "<edge><src>Sky 1</src><dest>Sky 4</dest><ratio>0.5</ratio></edge>"
    assert load(cooja("DirectedGraphMedium" + edge)).links == (Link("1", "4", 0.5),)
    assert radio_links(load(cooja("DirectedGraphMedium", xs=(0, 1)))) == []
