"""Fit the choosers of programs on train splits and made-up filings, and write their weights."""

from __future__ import annotations

import gc
import json
import random
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from benchmark_figures import FIGURE_SET
from made_claims import claims
from made_filings import filing, written
from made_row_claims import row_claims
from public_sets import SEED, arguments, rows, without_corpus

from claimcourt import Workspace
from claimcourt.corpora.documents import Document
from claimcourt.corpora.formats.suffixes import FORMATS
from claimcourt.pipeline.figures import chooser
from claimcourt.pipeline.figures.figure_options import figure_options
from claimcourt.pipeline.figures.ledger import Ledger
from claimcourt.pipeline.figures.quantities import has_units, quantities
from claimcourt.pipeline.figures.records import records_of
from claimcourt.pipeline.figures.row_options import row_options
from claimcourt.pipeline.training.programs import Case, Cases, sureness
from claimcourt.provenance.verdicts import SIDES

FOLDS = 4
FILINGS, CLAIMS_EACH, ROW_CLAIMS_EACH = 130, 16, 14
WEIGHTS = {"figure set": 2.0, "filings": 0.7, "made rows": 0.7}  # of an example, by its set


class Example(NamedTuple):
    """Those of one `group` share a fold."""

    source: str
    group: str
    claim: str
    label: str
    documents: Sequence[Document]


def made_up(count: int, seed: int) -> Iterator[Example]:
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            made = filing(rng, rng.choice((2, 4, 10)))
            suffix, text = written(made, rng)
            (path := Path(folder) / f"filing.{suffix}").write_text(text, "utf-8")
            read = FORMATS[suffix].value(path, None)
            title = rng.choice(("", f"{made.company} annual report"))
            document = Document(f"filing-{number}", read.text, title, tables=read.tables)
            for claim, label in claims(made, filing(rng, 10).lines, rng, CLAIMS_EACH):
                yield Example("filings", document.id, claim, label, [document])


def made_rows(examples: Sequence[Example], kinds: Sequence[str] = ()) -> Iterator[Example]:
    """Further claims about their tables."""
    rng = random.Random(SEED)
    for group, documents in {one.group: one.documents for one in examples}.items():
        for records in records_of(documents[0]):
            for claim, label in row_claims(records, rng, ROW_CLAIMS_EACH, kinds):
                yield Example("made rows", group, claim, label, documents)


def figure_set(workspace: Path) -> Iterator[Example]:
    """Each claim with its own document, and with the reports that look alike."""
    with Workspace(workspace, corpus="figures") as opened:
        opened.ingest(FIGURE_SET / "documents")
        documents = list(opened.documents())
    for row in rows(FIGURE_SET / "train.jsonl"):
        if own := [one for one in documents if row["document"] in one.id]:
            others = [one for one in documents if "annual_report" in one.id and one not in own]
            yield Example("figure set", row["document"], row["claim"], row["label"], [*own, *others])


def public(data: Path, name: str, most: int, wanted: Callable[[str], object] = bool) -> list[Example]:
    taken = [row for row in rows(data / name / "train.jsonl") if wanted(row["claim"])][:most]
    texts = ("\n\n".join(row["context"]) if isinstance(row["context"], list) else row["context"] for row in taken)
    return [
        Example(name, text, row["claim"], row["label"], [Document("context", text)])
        for row, text in zip(taken, texts, strict=True)
    ]


def stiffness(name: str) -> float:
    """A weight for one word is held closer to zero than one for a kind of match."""
    return 3.0 if ", with " in name or "lacks: " in name or " after " in name or " before " in name else 0.5


def fit(
    examples: Sequence[Example], options: Callable[[Example], Any], by_units: bool
) -> tuple[dict[str, Any], list[Any]]:
    """The chooser, and each example with its chances when it was held out."""
    pairs = [(one, Case(parts, one.label, WEIGHTS.get(one.source, 1.0))) for one in examples if (parts := options(one))]
    cases = Cases([case for _, case in pairs])
    folds = np.array([zlib.crc32(one.group.encode()) % FOLDS for one, _ in pairs])
    held_out = np.zeros((2, len(pairs)))
    for fold in range(FOLDS):
        held_out[:, folds == fold] = cases.chances(cases.fitted(stiffness, folds != fold))[:, folds == fold]
    labels, sources = np.array([one.label for one, _ in pairs]), np.array([one.source for one, _ in pairs])
    for source in dict.fromkeys(sources):
        for side, chances in zip(SIDES, held_out, strict=True):
            called = [(sources == source) & (chances > bar) for bar in (0.5, 0.7, 0.9)]
            counts = (f"{(one & (labels == side)).sum()} right of {one.sum()}" for one in called)
            print(
                f"{source}, {((sources == source) & (labels == side)).sum()} {side}; over 0.5, 0.7, 0.9:",
                *counts,
                sep="  ",
            )
    # Made-up claims repeat their wordings, so they would make the chooser look surer than it is.
    real = ~np.isin(sources, ("filings", "made rows")) & (labels != "UNSUPPORTED")
    units = np.array([by_units and has_units(one.claim) for one, _ in pairs])
    lines = {
        side: sureness(chances[taken := real & (chances > 0.3)], units[taken], labels[taken] == side)
        for side, chances in zip(SIDES, held_out, strict=True)
    }
    weights = zip(cases.names, cases.fitted(stiffness), strict=True)
    kept = {name: round(float(weight), 2) for name, weight in weights if abs(weight) >= 0.02}
    return {"weights": kept, "sureness": lines}, list(zip(pairs, held_out.T, strict=True))


def examples_for(family: str, data: Path, workspace: Path) -> list[Example]:
    own = list(figure_set(workspace))
    if family == "rows":
        tabled = public(data, "tabfact", 2000)
        return [*tabled, *made_rows(tabled), *public(data, "infotabs", 400), *own, *made_up(FILINGS // 8, SEED)]
    in_prose = [one for name in ("wice", "factcheck-bench", "cg2c") for one in public(data, name, 120, quantities)]
    tabled = [one for name in ("tabfact", "infotabs") for one in public(data, name, 250, quantities)]
    bare = [one for one in made_rows(public(data, "tabfact", 2000), ("look-up", "difference")) if quantities(one.claim)]
    return [*own, *made_up(FILINGS, SEED), *in_prose, *tabled, *bare[::6]]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("families", nargs="+", choices=("figures", "rows"))
    args = parser.parse_args()
    gc.disable()  # millions of small objects, all kept to the end
    runtime = without_corpus(args.workspace).runtime()
    options: dict[str, Callable[[Example], Any]] = {
        "figures": lambda one: figure_options(one.claim, Ledger(one.documents, one.claim), runtime),
        "rows": lambda one: row_options(one.claim, one.documents),
    }
    stored = json.loads(chooser.WEIGHTS.read_text("utf-8")) if chooser.WEIGHTS.exists() else {}
    for family in args.families:
        stored[family] = fit(examples_for(family, args.data, args.workspace), options[family], family == "figures")[0]
    chooser.WEIGHTS.write_text(
        json.dumps(stored | {"format": chooser.FORMAT}, indent=0, sort_keys=True) + "\n", "utf-8"
    )


if __name__ == "__main__":
    main()
