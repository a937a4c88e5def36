"""Train the shipped adapters on the three train splits. Then run fit_judge.py, because the judge depends on them."""

from __future__ import annotations

import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

from public_sets import SEED, TRAIN_SETS, arguments, opened, train_fold

from claimcourt.pipeline.models.calibration import SHIPPED
from claimcourt.pipeline.training.contrasts import Target
from claimcourt.pipeline.training.examples import make_examples
from claimcourt.pipeline.training.lora import RECIPES, Example, train_adapter

TEACHER_SHARE = 0.3
TEACHER_WARM_UP = 240  # its first answers are those of the published model


def distilled(example: Example, teacher: Target) -> Example:
    a, b, c = (
        (1 - TEACHER_SHARE) * own + TEACHER_SHARE * told for own, told in zip(example.target, teacher, strict=True)
    )
    return replace(example, target=(a, b, c))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    args = parser.parse_args()
    rng = random.Random(SEED)
    examples: list[Example] = []
    for name in TRAIN_SETS:
        resources = opened(args.data, args.workspace, name)
        made = make_examples(
            train_fold(args.data, name, held_out=False),
            lambda _, resources=resources: resources.index(),
            resources.runtime(),
            rng,
        )
        print(name, dict(Counter(example.kind for example in made)), flush=True)
        examples += made
    rng.shuffle(examples)

    teacher = train_adapter(RECIPES["large"], examples, args.out / "large", SEED)
    for number in range(TEACHER_WARM_UP, len(examples)):
        examples[number] = distilled(examples[number], teacher[number])
    rng.shuffle(examples)
    train_adapter(RECIPES["base"], examples, args.out / "base", SEED)


if __name__ == "__main__":
    main()
