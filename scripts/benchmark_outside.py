"""fool-me-twice with its pages in a real MediaWiki on 127.0.0.1, beside the same pages ingested.

It needs scripts/install_mediawiki.sh to have been run. Both arms use one workspace, so a passage that both read is
scored once. The outside arm's corpus is the default one, which stays empty.
"""

from __future__ import annotations

import sys
from pathlib import Path
from statistics import fmean, median, stdev

from public_sets import Row, arguments, rows

from claimcourt import Verdict, Workspace

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import local_wiki


def ingested(folder: Path, corpus: Path, claims: list[str]) -> list[Verdict]:
    with Workspace(folder, corpus="ingested") as workspace:
        workspace.ingest(corpus)
        return list(workspace.verify_many(claims))


def outside(folder: Path, corpus: Path, labelled: list[Row]) -> list[Verdict]:
    titles = {row["id"]: row["title"] for row in rows(corpus)}
    if not (wiki := folder.resolve().with_name("wiki")).exists():
        local_wiki.create(wiki, [(row["title"], row["text"], "2020-01-01T00:00:00Z") for row in rows(corpus)])
    with local_wiki.serving(wiki) as url:
        folder.mkdir(exist_ok=True)
        (folder / "config.toml").write_text(f'[source.wikipedia]\nurl = "{url}"\nrate = 100\n')
        with Workspace(folder) as workspace:
            verdicts = list(workspace.verify_many([row["claim"] for row in labelled], outside="wikipedia"))
            records = [workspace.audit(one.verdict_id).entries if one.verdict_id else [] for one in verdicts]
    # Those that the cache answered count too, so that no claim gains from an earlier one's pages.
    counts = [sum(len(entry.get("requests", ())) for entry in entries) for entries in records]
    read = [{entry["title"] for entry in entries if entry["kind"] == "source"} for entries in records]
    reached = [titles[row["evidence"][0]["doc_id"]] in pages for row, pages in zip(labelled, read, strict=True)]
    print(f"requests a claim: median {median(counts):g}  mean {fmean(counts):.1f}  most {max(counts)}")
    print(f"the labelled page was read for {sum(reached)} of {len(reached)}")
    return verdicts


def report(arm: str, labels: list[str], verdicts: list[Verdict]) -> list[bool]:
    pairs = [(label, one.verdict) for label, one in zip(labels, verdicts, strict=True)]
    right, decisive = [label == got for label, got in pairs], sum(got in labels for _, got in pairs)
    print(
        f"{arm} ({len(pairs)}): accuracy {fmean(right):.3f}  coverage {decisive / len(pairs):.3f}  "
        f"precision {sum(right) / max(decisive, 1):.3f}  false SUPPORTED {pairs.count(('REFUTED', 'SUPPORTED'))}  "
        f"errors {sum(bool(one.error) for one in verdicts)}",
        flush=True,
    )
    return right


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--split", choices=("train", "dev"), default="dev")
    parser.add_argument("--limit", type=int, help="the first N claims")
    parser.add_argument("--ingested-only", action="store_true", help="leave out the wiki")
    args = parser.parse_args()
    corpus, folder = args.data / "fool-me-twice" / "corpus.jsonl", args.workspace / "outside"
    labelled = rows(corpus.with_name(f"{args.split}.jsonl"))[: args.limit]
    labels = [row["label"] for row in labelled]
    held = report("ingested", labels, ingested(folder, corpus, [row["claim"] for row in labelled]))
    if not args.ingested_only:
        found = report("outside", labels, outside(folder, corpus, labelled))
        gaps = [one - other for one, other in zip(found, held, strict=True)]
        margin = 1.96 * stdev(gaps) / len(gaps) ** 0.5
        print(f"outside less ingested: {fmean(gaps):+.3f} ± {margin:.3f}  won {gaps.count(1)}  lost {gaps.count(-1)}")


if __name__ == "__main__":
    main()
