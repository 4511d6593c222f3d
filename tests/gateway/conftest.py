import pytest

from hopseal.gateway import Keystore
from tests.gateway.logs import EXPECTED
from tests.gateway.reference import Motes


@pytest.fixture
def keys(tmp_path):
    """A keystore with the nodes sink, a and b, at the addresses 1, 2 and 3."""
    path = tmp_path / "keys.json"
    Keystore.create(path).add_nodes(["sink", "a", "b"])
    return path


@pytest.fixture
def database(tmp_path):
    return tmp_path / "readings.sqlite"


@pytest.fixture
def log_lines(keys):
    """The lines that hold `EXPECTED`."""
    motes = Motes(keys)
    return [
        f"{when:.6f};sink;{motes.line(2 + (node == 'b'), sequence, payload)}\n".encode()
        for when, node, sequence, payload in EXPECTED
    ]
