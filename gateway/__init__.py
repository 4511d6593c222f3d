"""The path from a sink's lines to stored readings, and the public names of keys and console."""

from hopseal.base.errors import GatewayError, GatewayFailureError
from hopseal.base.moved import keep_importable
from hopseal.console.channel import CommandChannel, Request
from hopseal.console.codec import (
    DROP_REASONS,
    NODE_STATES,
    Command,
    NodeLine,
    crc16,
    decode_line,
    encode_command,
)
from hopseal.gateway.broker import Broker
from hopseal.gateway.database import Database, Gap, NodeSummary
from hopseal.gateway.field.book import CommandRecord
from hopseal.gateway.field.health import Health
from hopseal.gateway.field.spool import send_command
from hopseal.gateway.formats import write_readings
from hopseal.gateway.ingest import Ingest
from hopseal.gateway.packets import REJECT_REASONS, Reading, Reject
from hopseal.gateway.payload import QUANTITIES, Value, decode_payload, encode_payload
from hopseal.gateway.service import Gateway
from hopseal.keys.boards import BoardStatus, configure, provision, survey_boards, wipe
from hopseal.keys.keystore import Keystore
from hopseal.keys.network import Node
from hopseal.keys.profiles import PROFILES, check_suite, suite_names

__all__ = [
    "DROP_REASONS",
    "NODE_STATES",
    "PROFILES",
    "QUANTITIES",
    "REJECT_REASONS",
    "BoardStatus",
    "Broker",
    "Command",
    "CommandChannel",
    "CommandRecord",
    "Database",
    "Gap",
    "Gateway",
    "GatewayError",
    "GatewayFailureError",
    "Health",
    "Ingest",
    "Keystore",
    "Node",
    "NodeLine",
    "NodeSummary",
    "Reading",
    "Reject",
    "Request",
    "Value",
    "check_suite",
    "configure",
    "crc16",
    "decode_line",
    "decode_payload",
    "encode_command",
    "encode_payload",
    "provision",
    "send_command",
    "suite_names",
    "survey_boards",
    "wipe",
    "write_readings",
]

keep_importable(
    __name__,
    boards="keys.boards",
    channel="console.channel",
    console="console.codec",
    crypto="keys.crypto",
    derivation="keys.derivation",
    errors="base.errors",
    files="base.files",
    keystore="keys.keystore",
    network="keys.network",
    port="console.port",
    profiles="keys.profiles",
    tables="base.printing",
)
