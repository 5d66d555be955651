"""A model's reader in two steps, so that what its backbone sees in an image can be kept, and shown to any GNN."""

from typing import NamedTuple

from molgraph.networks.cpu import CpuNetworks, Features
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Floats, Supergraph, candidate_edges


class Sight(NamedTuple):
    """An image's features, and the keypoints that were found in it."""

    ink: Ink
    features: Features
    xy: Floats
    heat: Floats


class FrozenReader(CpuNetworks):
    def see(self, ink: Ink, quick: bool = False) -> Sight:
        return Sight(ink, *self.look(ink, quick))

    def judge(self, sight: Sight) -> Supergraph:
        pairs = candidate_edges(sight.xy, sight.ink)
        nodes, scripts, edges = self.classify(sight.features, sight.xy, pairs)
        return Supergraph(sight.xy, sight.heat, nodes, scripts.argmax(1), pairs, edges)
