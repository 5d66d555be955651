"""A model's reader in two steps, so that what its backbone sees in an image can be kept, and shown to any GNN."""

from typing import NamedTuple

from molgraph.networks.cpu import CpuNetworks, Features
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Floats, find_keypoints


class Sight(NamedTuple):
    """An image's features, and the keypoints that were found in it."""

    ink: Ink
    features: Features
    xy: Floats
    heat: Floats


class FrozenReader(CpuNetworks):
    def see(self, ink: Ink, quick: bool = False) -> Sight:
        features, heatmap = self.look(ink, quick)
        return Sight(ink, features, *find_keypoints(heatmap, ink))
