"""Train a profile's shipped adapters on the train splits. Then run fit_judge.py, because the judge depends on them."""

from __future__ import annotations

import random

from public_sets import SEED, arguments
from reader_examples import english_examples, one_pass, own_context

from claimcourt.pipeline.models.calibration import SHIPPED, newest_edition, shipped_adapters
from claimcourt.pipeline.models.hub import PROFILES
from claimcourt.pipeline.training.lora import RECIPES, train_adapter

# Of a whole pass. The multilingual reader's is for the languages that have no train split.
SCALES = {"large": 1.0, "base": 0.7, "multilingual": 0.05}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--profile", choices=PROFILES, default="english")
    args = parser.parse_args()
    rng, out = random.Random(SEED), SHIPPED / newest_edition(args.profile)
    english = english_examples(args.data, rng)
    if args.profile == "english":
        for name, earlier in shipped_adapters("english-1").items():
            train_adapter(RECIPES[name], one_pass(english, SCALES[name], rng), out / name, SEED, start_from=earlier)
    else:
        examples = [*own_context(args.data, "citecheck", rng), *one_pass(english, SCALES[args.profile], rng)]
        rng.shuffle(examples)
        train_adapter(RECIPES[args.profile], examples, out / "base", SEED)


if __name__ == "__main__":
    main()
