"""A program written against release 0.1.0 finds every name, and can call it as it did."""

import importlib
import json
from pathlib import Path

import pytest

from hopseal.base.errors import FailureError, InputError
from tests.compatibility.surface import describe

RELEASED = json.loads(Path(__file__).with_name("python-0.1.0.json").read_text())


def breaches(released, now, where):
    """Parameters may be added, if they have defaults and move no positional one."""
    if lost := set(released.get("bases", ())) - set(now.get("bases", ())):
        yield f"{where} is no longer a {min(lost)}"
    old, new = released.get("parameters", []), now.get("parameters", [])
    for place, parameter in enumerate(old):
        # One that was required may have gained a default.
        found = [at for at, p in enumerate(new) if parameter in (p, p.partition("=")[0])]
        if not found or (parameter.startswith("positional") and found != [place]):
            yield f"{where} lost or moved {parameter}"
    for parameter in new:
        if parameter not in old and "=" not in parameter and not parameter.startswith("var_"):
            yield f"{where} now needs {parameter}"
    for name, member in released.get("members", {}).items():
        if name in now.get("members", {}):
            yield from breaches(member, now["members"][name], f"{where}.{name}")
        else:
            yield f"{where} lost {name}"


@pytest.mark.parametrize("path", RELEASED)
def test_every_released_name_works_as_it_did(path):
    module = importlib.import_module(path)
    assert set(RELEASED[path]) <= set(module.__all__)
    now = {name: describe(getattr(module, name)) for name in RELEASED[path]}
    assert list(breaches({"members": RELEASED[path]}, {"members": now}, path)) == []


def test_a_change_that_would_break_a_caller_is_noticed():
    released = describe(lambda first, second=1: None)
    assert not list(breaches(released, describe(lambda first, second=1, third=2: None), "f"))
    for changed in (
        lambda first: None,
        lambda first, second=2: None,
        lambda first, between=0, second=1: None,
        lambda first, second=1, *, needed: None,
    ):
        assert list(breaches(released, describe(changed), "f"))


@pytest.mark.parametrize(
    ("path", "root"),
    [
        ("analysis.errors.RunFolderError", InputError),
        ("dissector.errors.InstallError", InputError),
        ("experiments.bench.errors.BenchError", InputError),
        ("experiments.engines.errors.EngineError", FailureError),
        ("experiments.engines.errors.EngineSetupError", InputError),
        ("experiments.errors.ExperimentError", InputError),
        ("gateway.errors.GatewayError", InputError),
        ("gateway.errors.GatewayFailureError", FailureError),
        ("nodes.errors.BuildError", InputError),
        ("topologies.errors.TopologyError", InputError),
    ],
)
def test_each_released_exception_is_where_it_was_and_under_the_root(path, root):
    module, _, name = f"hopseal.{path}".rpartition(".")
    error = getattr(importlib.import_module(module), name)
    assert error.__bases__ == (root,)
    assert error is getattr(importlib.import_module(error.__module__), name)


def test_a_moved_module_gives_the_same_objects_by_its_old_path():
    from hopseal.bench.errors import BenchError
    from hopseal.experiments.bench.costs import load_costs
    from hopseal.experiments.bench.errors import BenchError as ReleasedError
    from hopseal.gateway.keystore import Keystore

    assert Keystore is importlib.import_module("hopseal.keys.keystore").Keystore
    assert ReleasedError is BenchError
    with pytest.raises(ReleasedError, match="no cost profile"):
        load_costs("no-board", "software", "aes128-ccm")


@pytest.mark.parametrize(
    "path",
    [
        "experiments.engines.values.suggestion",
        "gateway.boards.attached_ports",
        "gateway.boards.survey_boards",
        "gateway.files.locked",
        "gateway.tables.format_table",
        "topologies.numerals.parse_numeral",
    ],
)
def test_a_moved_function_is_found_by_its_old_path(path):
    module, _, name = f"hopseal.{path}".rpartition(".")
    assert getattr(importlib.import_module(module), name).__name__ == name
