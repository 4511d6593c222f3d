"""The topology model, its generators and its importers."""

from hopseal.base.cells import Row
from hopseal.base.errors import TopologyError
from hopseal.base.moved import keep_importable
from hopseal.base.table import Table, read_table
from hopseal.base.text import decode_text, read_text
from hopseal.topologies.graph import GOOD_PDR, hop_counts, is_connected, neighbours
from hopseal.topologies.iotlab import IotlabNode, parse_iotlab_nodes
from hopseal.topologies.k7 import write_k7
from hopseal.topologies.load import load_topology
from hopseal.topologies.model import Link, Node, Topology
from hopseal.topologies.radio import radio_links

__all__ = [
    "GOOD_PDR",
    "IotlabNode",
    "Link",
    "Node",
    "Row",
    "Table",
    "Topology",
    "TopologyError",
    "decode_text",
    "hop_counts",
    "is_connected",
    "load_topology",
    "neighbours",
    "parse_iotlab_nodes",
    "radio_links",
    "read_table",
    "read_text",
    "write_k7",
]

keep_importable(
    __name__,
    cells="base.cells",
    errors="base.errors",
    numerals="base.numerals",
    table="base.table",
    text="base.text",
)
