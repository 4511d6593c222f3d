"""`hopseal nodes`: the attached boards, and why one is silent."""

import argparse
import dataclasses
import json
import sys
from pathlib import Path

from hopseal.base.printing import format_table
from hopseal.base.values import duration
from hopseal.cli.parsing import Commands, add_baud, add_command
from hopseal.keys.keystore import Keystore
from hopseal.keys.survey import BoardStatus, survey_boards

DEFAULT_KEYS = Path("keys.json")


def add_parser(commands: Commands) -> None:
    parser = add_command(
        commands,
        "nodes",
        "List the attached boards, with name, role, parent, and why one is silent.",
        "hopseal nodes --keys keys.json",
        _run,
    )
    parser.add_argument(
        "ports",
        nargs="*",
        metavar="PORT",
        help="serial ports or socket://HOST:PORT (default: every USB serial port)",
    )
    parser.add_argument(
        "--keys", type=Path, metavar="FILE", help="for the names (default: keys.json, if it exists)"
    )
    add_baud(parser)
    parser.add_argument(
        "--timeout", type=duration, default=3.0, help="seconds to wait for an answer (default: 3)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def _run(arguments: argparse.Namespace) -> None:
    keys = arguments.keys or (DEFAULT_KEYS if DEFAULT_KEYS.exists() else None)
    boards = survey_boards(
        Keystore.open(keys) if keys else None,
        arguments.ports or None,
        baud=arguments.baud,
        timeout=arguments.timeout,
    )
    if arguments.json:
        print(json.dumps([dataclasses.asdict(board) for board in boards], indent=2))
    elif boards:
        header = [field.name for field in dataclasses.fields(BoardStatus)]
        print(format_table(header, map(dataclasses.astuple, boards)))
    else:
        print("No USB serial port is attached.", file=sys.stderr)
