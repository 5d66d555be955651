"""`recognise.supergraph`'s keypoints and candidate edges, for a whole canvas at once and without leaving the device."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import max_pool2d

from molgraph.recognise import supergraph as rule

_BLOCK = 1 << 24
"""How many pairs are compared at once, which bounds the memory that a crowded canvas takes."""


class Keypoints(NamedTuple):
    """Tile by tile, and within each in the order of `rule.find_keypoints`."""

    tile: Tensor
    corner: Tensor
    """Of its tile, on the canvas."""
    xy: Tensor
    """From that corner."""
    heat: Tensor


def find_keypoints(heatmap: Tensor, ink: Tensor, owners: Tensor, frames: Tensor) -> Keypoints:
    """`owners` is the canvas's grid of tile numbers. `frames` has each image's x, y, width and height."""
    on_ink = _dilated(ink, rule.PEAK_WINDOW, rule.HEAT_STRIDE) > rule.PEAK_INK
    cells = (on_ink & (heatmap > rule.LEAST_HEAT)).nonzero().flip(1)
    grid = cells // (len(heatmap) // len(owners))
    tile = owners[grid[:, 1], grid[:, 0]]
    corner, size = (-(-frames[tile] // rule.HEAT_STRIDE)).chunk(2, 1)
    own = cells - corner
    kept = ((tile >= 0) & ((own >= rule.RIM) & (own < size - rule.RIM)).all(1)).nonzero()[:, 0]
    kept, offsets = kept[tile[kept].argsort(stable=True)], cells.new_tensor(rule.AROUND)
    around = cells[kept, None] + offsets
    heats = heatmap[around[..., 1], around[..., 0]]
    is_peak = heats.argmax(1) == rule.MIDDLE
    kept, weights = kept[is_peak], heats[is_peak].double() ** 3
    tile, cells = tile[kept], cells[kept]
    centres = own[kept] + weights @ offsets.double() / weights.sum(1, keepdim=True)
    xy = ((centres + 0.5) * rule.HEAT_STRIDE).float()
    return Keypoints(tile, frames[tile, :2], xy, heatmap[cells[:, 1], cells[:, 0]])


def candidate_edges(points: Keypoints, ink: Tensor) -> Tensor:
    """In the order of their first keypoints, and so tile by tile."""
    first, second = (pairs := _pairs_within_reach(points)).unbind(1)
    start, step = points.xy[first], points.xy[second] - points.xy[first]
    probes = (start[:, None] + start.new_tensor(rule.PROBES) * step[:, None]).long() + points.corner[first, None]
    inked = _dilated(ink, rule.PROBE_WINDOW)[probes[..., 1], probes[..., 0]] > rule.PROBE_INK
    return pairs[rule.is_candidate(step.norm(dim=1), inked.sum(1))]


def _pairs_within_reach(points: Keypoints) -> Tensor:
    rank, (x, y), tile = rule.ranks(points.xy), points.xy.unbind(1), points.tile
    pairs, rows = [tile.new_empty((0, 2))], max(1, _BLOCK // max(len(tile), 1))
    for first in range(0, len(tile), rows):
        block = slice(first, first + rows)
        near = torch.hypot(x[block, None] - x, y[block, None] - y) < rule.LONGEST_EDGE
        pairs.append((near & (tile[block, None] == tile) & (rank[block, None] < rank)).nonzero())
        pairs[-1][:, 0] += first
    return torch.cat(pairs)


def _dilated(image: Tensor, side: int, stride: int = 1) -> Tensor:
    """Along one axis and then the other, which is far less work than a square."""
    across = max_pool2d(image[None], (1, side), (1, stride), (0, side // 2))
    return max_pool2d(across, (side, 1), (stride, 1), (side // 2, 0))[0]
