"""Train a LoRA adapter for a reader, on a CPU."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claimcourt.pipeline.models.hub import READERS, Checkpoint, silence_transformers
from claimcourt.pipeline.models.nli import NliModel
from claimcourt.pipeline.models.precision import Hardware, best_precision
from claimcourt.pipeline.models.windows import PAIR_WINDOW
from claimcourt.pipeline.training.contrasts import Target

log = logging.getLogger(__name__)

_BATCH = 8
_RANK = 4
_WARM_UP = 0.06
_REPORT_EVERY = 20


@dataclass(frozen=True)
class Example:
    passage: str
    claim: str
    target: Target
    kind: str


@dataclass(frozen=True)
class Recipe:
    reader: str
    top_layers: int  # gradients stop below these, which is most of what makes training affordable
    learning_rate: float


RECIPES = {"base": Recipe("base", 8, 8e-4), "large": Recipe("large", 12, 6e-4)}


def trainable(checkpoint: Checkpoint, precision: str) -> Any:
    """The model as transformers loads it, which peft needs. An adapter on it stays in float32."""
    import torch
    from transformers import AutoModelForSequenceClassification

    silence_transformers()
    model = AutoModelForSequenceClassification.from_pretrained(checkpoint.fetch(), local_files_only=True)
    # The word table is a third of the weights and is only looked up, so it stays in float16.
    for part in (model.deberta.embeddings.LayerNorm, model.deberta.encoder, model.pooler, model.classifier):
        part.to(getattr(torch, precision))
    return model.requires_grad_(False).eval()


def train_adapter(
    recipe: Recipe, examples: Sequence[Example], out: Path, seed: int, start_from: Path | None = None
) -> list[Target]:
    """One pass in the given order. Returns what the model said of each example just before learning from it."""
    import torch
    from peft import LoraConfig, PeftModel, get_peft_model

    from claimcourt.pipeline.models.deberta import PackedDeberta
    from claimcourt.pipeline.models.layers import ModuleLayers

    torch.manual_seed(seed)
    checkpoint = READERS[recipe.reader]
    hardware = Hardware(best_precision())
    model, classifier = NliModel(checkpoint, hardware), trainable(checkpoint, hardware.floats)
    network, depth = PackedDeberta(ModuleLayers(classifier)), classifier.config.num_hidden_layers
    if start_from:
        adapted = PeftModel.from_pretrained(classifier, str(start_from), is_trainable=True)
    else:
        layers = "|".join(map(str, range(depth - recipe.top_layers, depth)))
        targets = rf".*\.layer\.({layers})\..*(query_proj|value_proj|dense)"
        adapted = get_peft_model(classifier, LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=targets))
    weights = [weight for weight in adapted.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=recipe.learning_rate, betas=(0.9, 0.98), weight_decay=0.0)
    batches = [examples[first : first + _BATCH] for first in range(0, len(examples), _BATCH)]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * len(batches) + 1), 1 - step / len(batches))
    )

    predictions: list[Target] = []
    losses: list[float] = []
    for step, batch in enumerate(batches, 1):
        inputs = [model.encode(example.passage, example.claim) for example in batch]
        fitting = torch.tensor([len(tokens) <= PAIR_WINDOW for tokens in inputs])  # the rest carry no loss
        logits = network.logits([tokens[-PAIR_WINDOW:] for tokens in inputs])[:, model.label_columns]
        wanted = torch.tensor([example.target for example in batch])
        loss = (torch.nn.functional.cross_entropy(logits, wanted, reduction="none") * fitting).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        predictions += [(a, b, c) for a, b, c in logits.detach().softmax(-1).tolist()]
        losses.append(loss.item())
        if step % _REPORT_EVERY == 0:
            recent = sum(losses[-_REPORT_EVERY:]) / _REPORT_EVERY
            log.info("Training the %s reader: step %d of %d, loss %.3f", recipe.reader, step, len(batches), recent)

    config = adapted.peft_config["default"]
    config.base_model_name_or_path, config.revision = checkpoint.name, checkpoint.revision
    adapted.half().save_pretrained(str(out), save_embedding_layers=False)
    (out / "README.md").unlink(missing_ok=True)
    return predictions
