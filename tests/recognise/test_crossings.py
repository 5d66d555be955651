import pytest

from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.crossings import uncross
from molgraph.recognise.drawing import Bond, End, Site


def uncrossed(places, paths):
    """The bonds that are left, each as the letters of its ends."""
    sites = {name: Site(Mark.VERTEX, 50 * at) for name, at in places.items()}
    pairs = [path[k : k + 2] for path in paths.split() for k in range(len(path) - 1)]
    bonds = [Bond(End(sites[one]), End(sites[other]), Edge.SINGLE) for one, other in pairs]
    uncross(list(sites.values()), bonds, 50)
    names = {site: name for name, site in sites.items()}
    return {"".join(sorted(names[end.site] for end in bond[:2])) for bond in bonds}


ARMS = {"x": 0, "a": -0.5, "b": 0.5, "c": -0.5j, "d": 0.9j}
RING = {"e": -1 - 1.2j, "f": 1 - 1.2j, "g": -2j}


def test_a_substituent_of_a_bridge_crosses_a_ring():
    assert uncrossed(ARMS | RING, "axb cxd aegfb ecf") == {"ab", "cd", "ae", "eg", "fg", "bf", "ce", "cf"}


@pytest.mark.parametrize(
    ("places", "paths"),
    [
        (ARMS | {"e": -1 - 1j, "f": 1 + 1j}, "axb cxd aec bfd"),
        (ARMS | RING | {"d": 0.5 + 0.9j}, "axb cxd aegfb ecf"),
        ({"x": 0, "a": -1, "b": 1, "c": -1j, "d": 1j, "e": -1 - 1j, "f": 1 - 1j}, "axb cxd aecfb"),
    ],
    ids=["spiro", "bent", "fused squares"],
)
def test_an_atom_with_four_bonds_stays(places, paths):
    assert uncrossed(places, paths) >= {"ax", "bx", "cx", "dx"}
