"""Parses the command line, runs the command, and turns expected failures into one message."""

import argparse
import atexit
import gc
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

from hopseal.base.errors import HopsealError, InputError
from hopseal.cli import commands


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to load, and many commands do without

        print("hopseal", version("hopseal"))
        parser.exit()


def build_parser(first_argument: str | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hopseal",
        description="A secure stack for IEEE 802.15.4 motes, and its testbed.",
        epilog="example: hopseal run chain --out runs/chain",
    )
    parser.add_argument(
        "--version", action=_ShowVersion, nargs=0, help="show program's version number and exit"
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    # Loading one command alone keeps the others' libraries out of its start-up time.
    for name in [first_argument] if first_argument in names else names:
        importlib.import_module(f"{commands.__name__}.{name}").add_parser(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # Or Python would free every module's objects one by one, which takes a tenth of a short run.
    atexit.register(gc.freeze)
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = build_parser(words[0] if words else None).parse_args(words)
    try:
        status: int | None = arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (HopsealError, OSError) as error:
        print(f"hopseal: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("hopseal: interrupted", file=sys.stderr)
        return 130
    return status or 0
