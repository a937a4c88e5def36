"""Measure the mean input of each linear layer of the English models on train claims, for the int8 path."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from public_sets import SEED, TRAIN_SETS, arguments, rows
from safetensors.torch import save_file
from torch import Tensor

from claimcourt.pipeline.models import bert
from claimcourt.pipeline.models.calibration import shipped_adapters
from claimcourt.pipeline.models.deberta import PackedDeberta
from claimcourt.pipeline.models.hub import RANKER, READERS, Checkpoint
from claimcourt.pipeline.models.layers import Layer, StoredLayers
from claimcourt.pipeline.models.passes import in_passes
from claimcourt.pipeline.models.windows import load_tokenizer

PAIRS_PER_SET = 8


class Watched(StoredLayers):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint.fetch(), "float32", "cpu")
        self.seen: dict[str, list[tuple[Tensor, int]]] = defaultdict(list)

    def linear(self, *names: str) -> Layer:
        def watch(layer: Callable[[Tensor], Tensor], states: Tensor) -> Tensor:
            self.seen[names[0]].append((states.sum(0), len(states)))
            return layer(states)

        return partial(watch, super().linear(*names))

    def save(self, path: Path, sequences: int) -> None:
        """Layers that see one token a sequence cost little and decide most, so they stay in floats."""
        totals = {name: (sum(s for s, _ in seen), sum(n for _, n in seen)) for name, seen in self.seen.items()}
        path.parent.mkdir(exist_ok=True)
        save_file({name: (total / count).half() for name, (total, count) in totals.items() if count > sequences}, path)


def pairs(data: Path) -> Iterator[tuple[str, str]]:
    rng = random.Random(SEED)
    for name in TRAIN_SETS:
        titles = {one["id"]: one["title"] for one in rows(data / name / "corpus.jsonl")}
        for row in rng.sample([one for one in rows(data / name / "train.jsonl") if one["evidence"]], PAIRS_PER_SET):
            yield (
                " ".join([f"{titles[row['evidence'][0]['doc_id']]}.", *row["evidence"][0]["quotes"][:2]]),
                row["claim"],
            )


def main() -> None:
    sample = list(pairs(arguments(__doc__).parse_args().data))
    torch.set_grad_enabled(False)
    layers, tokenizer = Watched(RANKER), load_tokenizer(RANKER.fetch())
    in_passes(partial(bert.logits, layers), [tokenizer.encode(claim, passage) for passage, claim in sample], "cpu")
    layers.save(RANKER.centres, len(sample))
    for name, checkpoint in READERS.items():
        layers, tokenizer = Watched(checkpoint), load_tokenizer(checkpoint.fetch())
        network = PackedDeberta(layers.adapted(shipped_adapters("english-1")[name]))
        in_passes(network.logits, [tokenizer.encode(*pair).ids for pair in sample], "cpu")
        layers.save(checkpoint.centres, len(sample))


if __name__ == "__main__":
    main()
