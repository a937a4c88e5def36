"""Answers made of the public sets' claims: three to five true ones, and in every other answer one that is not."""

from __future__ import annotations

import argparse
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from courts import add_model_arguments, batch_for
from public_sets import DEV_SETS, SEED, TRAIN_SETS, Row, arguments, rows, train_fold

from claimcourt.pipeline.drafts.answers import check_answer
from claimcourt.pipeline.run.resources import Resources


@dataclass(frozen=True)
class Answer:
    text: str
    context: list[str]
    bad: str | None  # the sentence that was mixed in


def answers(data: Path, name: str, train: bool, count: int) -> Iterator[Answer]:
    """Each sentence brings its own document. Train claims are those that the adapters never saw."""
    chance, texts = random.Random(SEED), {row["id"]: row for row in rows(data / name / "corpus.jsonl")}
    unseen = {one.claim.id for one in train_fold(data, name, held_out=True)} if train else None
    claims = [row for row in rows(data / name / ("train.jsonl" if train else "dev.jsonl")) if _document(row)]
    claims = [row for row in claims if (unseen is None or row["id"] in unseen) and row["label"] != "DISPUTED"]
    true, other = ([row for row in claims if (row["label"] == "SUPPORTED") == wanted] for wanted in (True, False))
    for number in range(count):
        bad = chance.choice(other) if number % 2 else None
        chosen = [*chance.sample(true, chance.randint(3, 5)), *filter(None, [bad])]
        chance.shuffle(chosen)
        documents = dict.fromkeys(name for row in chosen for name in _document(row))
        context = [f"{texts[name]['title']}\n\n{texts[name]['text']}" for name in documents]
        yield Answer(" ".join(map(_sentence, chosen)), context, bad and _sentence(bad))


def _document(row: Row) -> list[str]:
    return [one["doc_id"] for one in row["evidence"]] or row.get("relevant", [])[:1]


def _sentence(row: Row) -> str:
    text = " ".join(row["claim"].split())
    return text[0].upper() + text[1:] + "." * (not text.rstrip("\"”'").endswith((".", "!", "?")))


def balanced(passed: Sequence[bool], made: Sequence[Answer]) -> str:
    sound, unsound = (
        [ok for ok, one in zip(passed, made, strict=True) if bool(one.bad) == bad] for bad in (False, True)
    )
    kept, caught = sum(sound) / len(sound), 1 - sum(unsound) / len(unsound)
    return f"{(kept + caught) / 2:.3f} (sound passed {kept:.2f}, unsound caught {caught:.2f})"


def plain_reader(resources: Resources, answer: Answer) -> bool:
    """The published large reader, on the whole answer. It reads a long context by windows."""
    [chances] = resources.runtime().read("large", False, answer.text, ["\n\n".join(answer.context)])
    return chances[0] == max(chances)


def measure(args: argparse.Namespace) -> None:
    resources = Resources(args.workspace, "answers")
    sets = args.sets or (TRAIN_SETS if args.train else DEV_SETS)
    made = [one for name in sets for one in answers(args.data, name, args.train, args.limit or 20)]
    if args.plain:
        print("plain reader:", balanced([plain_reader(resources, one) for one in made], made))
        return
    batch, checks = batch_for(resources, args), []
    for one in made:
        checks.append(check := check_answer(batch, one.text, one.context))
        print("unsound" if one.bad else "sound", *(f"{f.verdict} {f.support}" for f in check.findings), flush=True)
    print(f"{len(made)} answers:", balanced([check.verdict == "SUPPORTED" for check in checks], made))
    print("failed only when refuted:", balanced([not check.fails("refuted") for check in checks], made))
    pairs = [(check, one.bad) for check, one in zip(checks, made, strict=True) if one.bad]
    print(
        "the bad sentence is a span in",
        sum(any(f.text in bad for f in c.unsupported) for c, bad in pairs),
        "of",
        len(pairs),
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", choices=DEV_SETS)
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--plain", action="store_true", help="measure the plain reader instead")
    add_model_arguments(parser)
    measure(parser.parse_args())


if __name__ == "__main__":
    main()
