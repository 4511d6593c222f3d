"""Renode for tests."""

from hopseal.experiments.engines.errors import EngineSetupError
from hopseal.experiments.engines.renode import RenodeEngine
from hopseal.experiments.engines.renode.installation import find_renode
from hopseal.topologies import load_topology
from tests.support.engines import setup_of
from tests.support.needs import missing, program


def renode():
    """The installation. Also makes sure of the compiler that builds its images."""
    program("arm-none-eabi-gcc", "gcc-arm-none-eabi")
    try:
        return find_renode()
    except EngineSetupError as error:
        return missing(str(error))


def engine_setup(folder, topology="chain:3", board="cc2538", **options):
    options = {name: str(value) for name, value in options.items()}
    return setup_of(folder, load_topology(topology), board=board, options=options)


def renode_engine(folder, topology="chain:3", board="cc2538", **options):
    """Not yet started. The option `firmware` names a prebuilt image."""
    renode()
    return RenodeEngine(engine_setup(folder, topology, board, **options))
