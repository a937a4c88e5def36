"""Train a LoRA adapter for a reader, on a CPU."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from claimcourt.pipeline.models.hub import PROFILES, READERS, Checkpoint
from claimcourt.pipeline.models.nli import NliModel
from claimcourt.pipeline.models.precision import Hardware, best_precision
from claimcourt.pipeline.models.windows import PAIR_WINDOW
from claimcourt.pipeline.training.contrasts import Target

log = logging.getLogger(__name__)

_BATCH = 8
_POSITIONS_EVERY = 5  # steps
_WARM_UP = 0.06
_REPORT_EVERY = 20
_SAVE_EVERY = 100

UNSUPPORTED: Target = (0.0, 1.0, 1.0)  # refuted or not settled, and the labeller didn't say which


@dataclass(frozen=True)
class Example:
    passage: str
    claim: str
    target: Target
    kind: str


@dataclass(frozen=True)
class Recipe:
    checkpoint: Checkpoint
    top_layers: int  # gradients stop below these, which is most of what makes training affordable
    learning_rate: float


RECIPES = {
    "multilingual": Recipe(PROFILES["multilingual"].readers["base"], 8, 8e-4),
    "base": Recipe(READERS["base"], 8, 8e-4),
    "large": Recipe(READERS["large"], 12, 6e-4),
}


def train_adapter(
    recipe: Recipe, examples: Sequence[Example], out: Path, seed: int, start_from: Path | None = None
) -> list[Target]:
    """One pass in the given order. Returns what the model said of each example just before learning from it."""
    import torch

    from claimcourt.pipeline.models.deberta import PackedDeberta
    from claimcourt.pipeline.training.layers import LearningLayers

    torch.manual_seed(seed)
    checkpoint, hardware = recipe.checkpoint, Hardware(best_precision())
    model = NliModel(checkpoint, hardware)
    layers = LearningLayers(checkpoint, hardware.floats, recipe.top_layers, start_from)
    weights, columns = list(layers.weights.values()), model.label_columns
    optimizer = torch.optim.AdamW(weights, lr=recipe.learning_rate, betas=(0.9, 0.98), weight_decay=0.0)
    batches = [examples[first : first + _BATCH] for first in range(0, len(examples), _BATCH)]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * len(batches) + 1), 1 - step / len(batches))
    )

    def learn(network: PackedDeberta, example: Example) -> tuple[Any, Any, Any]:
        tokens = model.encode(example.passage, example.claim)
        chances = network.logits([tokens[-PAIR_WINDOW:]])[0, columns].log_softmax(-1)
        if example.target == UNSUPPORTED:
            loss = -chances[1:].logsumexp(-1)
        else:
            loss = -(chances * torch.tensor(example.target)).sum()
        loss = loss * (len(tokens) <= PAIR_WINDOW)  # one that doesn't fit teaches nothing
        return torch.autograd.grad(loss, weights), loss.item(), chances.detach().exp().tolist()

    predictions: list[Target] = []
    losses: list[float] = []
    threads = torch.get_num_threads()
    # An example to a thread: threads that share one wait for each other at every operation.
    with ThreadPoolExecutor(min(threads, _BATCH), initializer=_work_alone) as pool:
        for step, batch in enumerate(batches, 1):
            if step % _POSITIONS_EVERY == 1:  # a network works them out once
                network = PackedDeberta(layers)
            gradients, batch_losses, said = zip(*pool.map(partial(learn, network), batch), strict=True)
            for weight, parts in zip(weights, zip(*gradients, strict=True), strict=True):
                weight.grad = sum(parts) / len(batch)
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            predictions += [(a, b, c) for a, b, c in said]
            losses += batch_losses
            if step % _REPORT_EVERY == 0:
                recent = fmean(losses[-_REPORT_EVERY * _BATCH :])
                log.info("Training %s: step %d of %d, loss %.3f", checkpoint.name, step, len(batches), recent)
            if step % _SAVE_EVERY == 0 or step == len(batches):
                layers.save(out)
    torch.set_num_threads(threads)
    return predictions


def _work_alone() -> None:
    import torch

    torch.get_num_threads()  # torch sets a new thread's number at its first use, which would undo ours
    torch.set_num_threads(1)
