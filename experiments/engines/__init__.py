"""What nodes run on: a simulator, an emulator or real boards."""

import importlib

from hopseal.base.moved import keep_importable
from hopseal.experiments.engines.base import Engine
from hopseal.experiments.engines.errors import EngineSetupError

ENGINE_NAMES = ("ns3", "renode", "cooja", "serial", "iotlab")

keep_importable(__name__, progress="base.progress", values="base.values")


def engine_class(name: str) -> type[Engine]:
    """Imports one engine alone, so that a run pays for no other's libraries."""
    if name not in ENGINE_NAMES:
        raise EngineSetupError(f"no engine {name!r}; there are: {', '.join(ENGINE_NAMES)}")
    engine: type[Engine] = importlib.import_module(f"{__name__}.{name}").ENGINE
    return engine
