"""What an engine is started with."""

from hopseal.experiments.engines.base import EngineSetup


def setup_of(folder, topology, **changes):
    usual = {
        "sink": topology.default_sink,
        "seed": 1,
        "board": "iotlab-m3",
        "suite": "aes128-ccm",
        "aes": "hardware",
        "channel": 26,
        "bitrate": 250_000,
        "costs": None,
        "options": {},
    }
    return EngineSetup(topology=topology, folder=folder, **usual | changes)
