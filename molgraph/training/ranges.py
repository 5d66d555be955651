"""Measures how large the values in a network get, so that a CPU can run it in bytes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

import torch
from torch import Tensor, nn

from molgraph.networks import weights
from molgraph.networks.backbone import FULL, SCOUT, Backbone
from molgraph.networks.blocks import Conv
from molgraph.networks.locator import Locator
from molgraph.networks.quantise import Ranges
from molgraph.synthetic import Generator
from molgraph.training.task import as_input

_TILES = 12


def ranges_of(file: str, tensors: Mapping[str, Tensor]) -> Ranges:
    """For the convolutions in a file of a model, on tiles that are the same whatever it was trained on."""
    if file not in (weights.LOCATOR, weights.READER, weights.SCOUT):
        return {}
    generator, is_locator = Generator(), file == weights.LOCATOR
    network = Locator() if is_locator else Backbone(SCOUT if file == weights.SCOUT else FULL)
    own = {name.removeprefix("backbone."): tensor for name, tensor in tensors.items()}
    network.load_state_dict({name: own[name] for name in network.state_dict()})
    tiles = ((generator.page_tile if is_locator else generator.tile)(index) for index in range(_TILES))
    inks = (as_input(torch.from_numpy(tile.ink[None])) for tile in tiles)
    return _measure(network.eval(), "locator" if is_locator else "backbone", inks)


@torch.no_grad()
def _measure(network: nn.Module, name: str, inks: Iterable[Tensor]) -> Ranges:
    blocks = {part for layer in network.modules() if isinstance(layer, Conv) for part in layer}
    latest: dict[str, tuple[Tensor, Tensor]] = {}
    seen: dict[str, list[Tensor]] = defaultdict(list)

    def note(layer: str, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        latest[layer] = inputs[0], output

    for layer, module in network.named_modules(prefix=name):
        if isinstance(module, Conv | nn.Conv2d) and module not in blocks:
            module.register_forward_hook(partial(note, layer))
    for ink in inks:
        network(ink)
        for layer, (given, output) in latest.items():  # By now any ReLU has changed its output in place.
            seen[layer].append(torch.stack([given.max(), -output.min(), output.max()]).clamp(min=0))
    extremes = {layer: torch.stack(own).amax(0).tolist() for layer, own in seen.items()}
    return {layer: (greatest_input, -least, greatest) for layer, (greatest_input, least, greatest) in extremes.items()}
