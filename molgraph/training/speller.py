"""Trains the speller."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from molgraph.networks import weights
from molgraph.networks.speller import DILATIONS, Speller
from molgraph.synthetic import Generator
from molgraph.text.spelling import ALPHABET, FRAME
from molgraph.training.checkpoints import load_model
from molgraph.training.settings import Settings, TrainingError
from molgraph.training.supply import generator_for
from molgraph.training.task import Batch, Losses, Task

_GUTTER = max(DILATIONS)
"""In frames."""
_WIDTHS = 256
"""A strip is a multiple of so many frames, as each new shape costs torch time and memory."""


class SpellerTask(Task):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        if settings.device != "cpu" or settings.tiles:
            raise TrainingError("The speller learns on a CPU, and from no stored tiles")
        generator = generator_for(settings)
        self.batches, self.digest = Strips(generator, settings.batch), generator.digest[:16]
        self.speller = Speller().train(settings.renews_statistics)
        self.files = {weights.SPELLER: self.speller}
        if not settings.from_scratch:
            load_model(self, None)  # A start that has none of its own reads with the shipped one.

    def forward(self, batch: Batch) -> Losses:
        chances = self.speller(batch["ink"], batch["is_line"]).log_softmax(1)
        lines = nn.utils.rnn.pad_sequence(list(chances[batch["is_line"]].split(batch["frames"].tolist())))
        return {"text": nn.functional.ctc_loss(lines, batch["text"], batch["frames"], batch["lengths"])}


@dataclass
class Strips:
    """The lines of a batch, end to end in one picture. Padded to one length, they would be mostly paper."""

    generator: Generator
    size: int

    def __call__(self, number: int) -> Batch:
        lines = [self.generator.line(index) for index in range(number * self.size, (number + 1) * self.size)]
        frames = [line.ink.shape[1] // FRAME for line in lines]
        is_line = np.concatenate([np.arange(count + _GUTTER) < count for count in frames])
        is_line = np.pad(is_line, (0, -len(is_line) % _WIDTHS))
        ink = np.zeros((len(lines[0].ink), FRAME * len(is_line)), np.uint8)
        ink[:, is_line.repeat(FRAME)] = np.hstack([line.ink for line in lines])
        text = [ALPHABET.index(char) for line in lines for char in line.text]
        lengths = [len(line.text) for line in lines]
        arrays = {"ink": ink, "is_line": is_line, "frames": frames, "text": text, "lengths": lengths}
        return {name: torch.as_tensor(array) for name, array in arrays.items()}
