"""TOSSIM's gain files."""

from scipy import stats

from hopseal.topologies import Link


def test_tossim_gains_meet_the_receivers_noise(load):
    topology = load(
        "gain\t4\t5\t-70.5\ngain\t5\t4\t-93\ngain\t5\t6\t-88\ngain\t4\t7\t-120\n"
        "noise\t4\t-98.0\t4.0\nnoise\t5\t-105.0\t4.0\nnoise\t7\t-105\t4\nnoise\t8\t-105\t4\n"
    )
    at_5_db = round(stats.norm.cdf(0.9794 * (5 - 2.3851)) ** 46, 4)  # CpmModelC.nc
    assert topology.names == ["4", "5", "6", "7", "8"]
    assert topology.links == (
        Link("4", "5", 1, -70.5),
        Link("5", "4", at_5_db, -93),
        Link("5", "6", 0.5, -88),
        Link("4", "7", 0, -120),
    )
    assert "1 node without a noise row" in topology.notes.warnings[0]
