"""The Python API."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from claimcourt.attributing import attribute
from claimcourt.auditing import audit_log, audit_verdict, withdraw
from claimcourt.corpora.dates import Day
from claimcourt.corpora.documents import Document
from claimcourt.corpora.ingest import IngestReport
from claimcourt.corpora.rows import Columns
from claimcourt.corpora.snapshot import CorpusInfo
from claimcourt.corpora.store import Corpus, corpus_names
from claimcourt.exports.formats import exported
from claimcourt.locations import PathLike, replacing, workspace_folder
from claimcourt.outputs import write_rows
from claimcourt.pipeline.cluster.connection import Cluster
from claimcourt.pipeline.cluster.coordinator import embedder_on, run_on
from claimcourt.pipeline.court.options import CourtOptions
from claimcourt.pipeline.drafts.answers import AnswerCheck, Context, check_answer, check_answers
from claimcourt.pipeline.drafts.findings import DraftCheck, check_draft
from claimcourt.pipeline.drafts.manuscripts import read_manuscript
from claimcourt.pipeline.evaluation.report import Evaluation, evaluate
from claimcourt.pipeline.inputs.claimfiles import ParsedRows, RowFile, read_claims, read_labelled, read_with_any_labels
from claimcourt.pipeline.inputs.claims import Claim, LabelledClaim, Unreadable
from claimcourt.pipeline.inputs.questions import Question, read_questions
from claimcourt.pipeline.lifecycle import backups
from claimcourt.pipeline.lifecycle.erasure import Erasure, erase
from claimcourt.pipeline.results.decisions import Decision
from claimcourt.pipeline.results.verdicts import HumanRuling, Verdict
from claimcourt.pipeline.review import arbitration
from claimcourt.pipeline.review.recheck import Recheck, recheck
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, Listing, stored_verdict
from claimcourt.pipeline.run.decisions import Deciding
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.search import Hit, hits, strategy
from claimcourt.pipeline.run.setup import set_up_court
from claimcourt.pipeline.storage.records import intact_record
from claimcourt.pipeline.storage.rotation import Rotation, rotate
from claimcourt.pipeline.stress.report import StressReport
from claimcourt.pipeline.training.tuning import TuningReport, tune
from claimcourt.provenance.audit import Audit
from claimcourt.provenance.blame import Blame, blame
from claimcourt.provenance.history import LogAudit
from claimcourt.provenance.watermark.attribution import Attribution

if TYPE_CHECKING:
    from llama_index.core.retrievers import BaseRetriever


class RunOptions(CourtOptions, total=False):
    """`outside` is a source's name, a llama-index retriever, or a list or a dict of those: what the corpus leaves open
    is sent there. `allow_private` lets links and search results reach private addresses."""

    outside: Any
    allow_private: bool


def _quiet() -> None:
    """The default `progress` callback."""


class Workspace:
    """A folder of corpora, sealed verdicts and keys, with one corpus chosen. Use it from one thread at a time.

    `path` defaults to $CLAIMCOURT_WORKSPACE, or else ./.claimcourt. It is created when something is first stored.
    `device` is cpu, cuda, cuda:N or mps, and by default a GPU if there is one.
    """

    def __init__(self, path: PathLike | None = None, *, corpus: str = "default", device: str | None = None) -> None:
        self._resources = Resources(workspace_folder(path), corpus, device)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def ingest(
        self,
        items: Any,
        *,
        progress: Callable[[], None] = _quiet,
        sync: bool = False,
        text_column: str | None = None,
        id_column: str | None = None,
        title_column: str | None = None,
        encoding: str | None = None,
        date: Day | None = None,
        trust: str | None = None,
        scheduler: str | None = None,
        workers: int | None = None,
        allow_private: bool = False,
    ) -> IngestReport:
        """Add or update documents: a path, a URL, a `Document`, a llama-index `Document`, or an iterable of those.

        `sync` also drops documents whose files or rows are gone from the paths given. `date` dates those that
        state none. `trust` is high, normal or low; without it, a document keeps the level that it had.
        `scheduler` is the address of a Dask cluster to embed on, and `workers` the size of a local one.
        """
        single = isinstance(items, str | os.PathLike | Document) or hasattr(items, "get_content")
        columns = Columns(text_column, id_column, title_column)
        settings: dict[str, Any] = {"sync": sync, "encoding": encoding, "date": None if date is None else str(date)}
        settings["allow_private"] = allow_private
        with embedder_on(Cluster.wanted(scheduler, workers), self._resources) as embedder:
            given = [items] if single else items
            return self._resources.ingest(given, progress, columns=columns, trust=trust, embedder=embedder, **settings)

    def set_trust(self, level: str, documents: str | Iterable[str]) -> int:
        """`documents` are ids, or globs over ids and paths. Returns how many changed."""
        return self._resources.set_trust(level, [documents] if isinstance(documents, str) else list(documents))

    def reindex(self, *, progress: Callable[[], None] = _quiet) -> bool:
        """Embed the corpus again after a change of `profile`. Returns whether it needed that."""
        return self._resources.reindex(progress)

    def use_profile(self, profile: str, *, progress: Callable[[], None] = _quiet) -> None:
        """Set `profile` in `config.toml`, and embed each corpus again for it."""
        self._resources.use_profile(profile, progress)

    def corpora(self) -> list[CorpusInfo]:
        names = corpus_names(self._resources.db) if self._resources.exists else []
        return [Corpus(self._resources.db, name).snapshot().info() for name in names]

    def documents(self) -> Iterator[Document]:
        snapshot = self._resources.corpus().snapshot()
        return (snapshot.document(label.id) for _, label in snapshot.labels())

    def document(self, doc_id: str) -> Document:
        return self._resources.corpus().snapshot().document(doc_id)

    def remove(self, doc_ids: str | Iterable[str]) -> None:
        """Take documents out of the corpus: all of them, or none if an id is unknown. Old verdicts still audit."""
        self._resources.remove([doc_ids] if isinstance(doc_ids, str) else doc_ids)

    def erase(self, doc_ids: str | Iterable[str], *, progress: Callable[[], None] = _quiet) -> Erasure:
        """Remove documents' text from every file of the workspace, for good. The erasure is signed into the log."""
        return erase(self._resources, [doc_ids] if isinstance(doc_ids, str) else list(doc_ids), progress)

    def search(self, query: str, k: int = 10, *, retriever: str = "hybrid") -> list[Hit]:
        """`retriever` is hybrid, pro, contra or progressive."""
        return hits(strategy(self._resources, retriever, k)(query))

    def retriever(self, kind: str = "hybrid", k: int = 10) -> BaseRetriever:
        """The same search as a llama-index retriever, over the corpus as it is now."""
        from claimcourt.retrievers.llama import CorpusRetriever

        return CorpusRetriever(strategy(self._resources, kind, k))

    def verify(
        self,
        claim: str | Claim,
        *,
        effort: str | None = None,
        debate: bool = True,
        cache: bool = True,
        as_of: Day | None = None,
        **court: Unpack[RunOptions],
    ) -> Verdict:
        """Verify and seal one claim, ignoring documents dated after `as_of`.

        Raises `ClaimcourtError` if it can't be checked.
        """
        claim = Claim(claim) if isinstance(claim, str) else claim
        claim.statement()  # an empty claim is the first thing to complain of
        batch = self._batch([claim], effort, debate, cache, court, as_of)
        return batch.verify(claim, str(1 if claim.id is None else claim.id))

    def verify_many(
        self,
        claims: PathLike | Iterable[str | Claim],
        *,
        effort: str | None = None,
        debate: bool = True,
        cache: bool = True,
        claim_column: str | None = None,
        encoding: str | None = None,
        as_of: Day | None = None,
        scheduler: str | None = None,
        workers: int | None = None,
        **court: Unpack[RunOptions],
    ) -> Iterator[Verdict]:
        """Verify a file of claims, or any iterable of them, as you iterate. A claim that fails is an ERROR verdict.

        `scheduler` is the address of a Dask cluster to hear them on, and `workers` the size of a local one.
        """
        cluster = Cluster.wanted(scheduler, workers)
        if isinstance(claims, str | os.PathLike):
            claims = ParsedRows(read_claims(RowFile(Path(claims), claim_column, encoding)))
        batch = self._batch(claims if isinstance(claims, ParsedRows) else [], effort, debate, cache, court, as_of)
        batch.reads_ahead = isinstance(claims, Sized | ParsedRows)
        return run_on(cluster, batch, (Claim(claim) if isinstance(claim, str) else claim for claim in claims))

    def check(
        self,
        draft: PathLike,
        *,
        effort: str | None = None,
        debate: bool = True,
        cache: bool = True,
        as_of: Day | None = None,
        encoding: str | None = None,
        progress: Callable[[], None] = _quiet,
        fetch_cited: bool = False,
        **court: Unpack[RunOptions],
    ) -> DraftCheck:
        """Check each sentence of a file against the corpus, or against the documents that it cites.

        With `fetch_cited`, that includes the pages that it links to, and no corpus is needed.
        """
        manuscript, batch = read_manuscript(Path(draft), encoding), self._batch([], effort, debate, cache, court, as_of)
        if not fetch_cited:
            return DraftCheck(str(draft), manuscript.text, list(check_draft(batch, manuscript, progress)))
        from claimcourt.pipeline.drafts import linked

        client = self._resources.web_client(bool(court.get("allow_private")), cache)
        batch.go_outside(court.get("outside"), client)
        findings = linked.check_linked_draft(
            batch, manuscript, linked.fetch_cited(manuscript, client, batch.scope.as_of), progress
        )
        return DraftCheck(str(draft), manuscript.text, list(findings))

    def check_answer(
        self,
        answer: str,
        context: Context,
        *,
        question: str = "",
        effort: str | None = None,
        debate: bool = True,
        cache: bool = True,
        **court: Unpack[CourtOptions],
    ) -> AnswerCheck:
        """Check a model's answer against the context that it was given. No corpus is needed."""
        return check_answer(self._batch([], effort, debate, cache, court), answer, context, question)

    def check_answers(
        self,
        rows: PathLike,
        *,
        effort: str | None = None,
        debate: bool = True,
        cache: bool = True,
        encoding: str | None = None,
        **court: Unpack[CourtOptions],
    ) -> Iterator[AnswerCheck]:
        """The same for a file of `question`, `answer` and `context`, as you iterate."""
        return check_answers(self._batch([], effort, debate, cache, court), RowFile(Path(rows), encoding=encoding))

    def decide(
        self,
        question: str | Question,
        options: Sequence[str] = (),
        *,
        effort: str | None = None,
        debate: bool = True,
        cache: bool = True,
        use_corpus: bool = True,
        **court: Unpack[RunOptions],
    ) -> Decision:
        """Choose among the options, or decline, and seal the decision. With no corpus it takes a language model."""
        question = Question(question) if isinstance(question, str) else question
        question = replace(question, options=options or question.options)
        question.statement(), question.choices()
        deciding = Deciding(self._batch([], effort, debate, cache, court), use_corpus)
        return deciding.decide(question, str(1 if question.id is None else question.id))

    def decide_many(
        self,
        questions: PathLike | Iterable[Question],
        *,
        effort: str | None = None,
        debate: bool = True,
        cache: bool = True,
        use_corpus: bool = True,
        encoding: str | None = None,
        **court: Unpack[RunOptions],
    ) -> Iterator[Decision]:
        """Decide a file of questions, or any iterable of them, as you iterate. One that fails has an `error`."""
        deciding = Deciding(batch := self._batch([], effort, debate, cache, court), use_corpus)
        if isinstance(questions, str | os.PathLike):
            questions = ParsedRows(read_questions(RowFile(Path(questions), encoding=encoding)))
        if isinstance(questions, ParsedRows):
            deciding.require_means_for(questions)
        batch.reads_ahead = isinstance(questions, Sized | ParsedRows)
        return deciding.run(Question(one) if isinstance(one, str) else one for one in questions)

    def evaluate(
        self,
        labelled: PathLike | list[LabelledClaim],
        *,
        effort: str | None = None,
        debate: bool = True,
        progress: Callable[[], None] = _quiet,
        claim_column: str | None = None,
        encoding: str | None = None,
        **court: Unpack[RunOptions],
    ) -> Evaluation:
        """Verify a file of labelled claims, and measure the verdicts against the labels."""
        rows = (
            labelled if isinstance(labelled, list) else read_labelled(RowFile(Path(labelled), claim_column, encoding))
        )
        return evaluate(self._batch([row.claim for row in rows], effort, debate, True, court), rows, progress)

    def stress(
        self,
        claims: PathLike,
        *,
        attacks: Iterable[str] | None = None,
        effort: str | None = None,
        progress: Callable[[], None] = _quiet,
        claim_column: str | None = None,
        encoding: str | None = None,
    ) -> StressReport:
        """Attack a file's claims on a temporary copy of the workspace, with the defences on and off."""
        from claimcourt.pipeline.stress.drill import ATTACKS, Drill, scratch_copy

        cases = read_with_any_labels(RowFile(Path(claims), claim_column, encoding))
        with scratch_copy(self._resources) as copy:
            return Drill(copy, cases, effort, progress).run(
                [attacks] if isinstance(attacks, str) else attacks or ATTACKS
            )

    def tune(
        self,
        labelled: PathLike,
        *,
        progress: Callable[[], None] = _quiet,
        claim_column: str | None = None,
        encoding: str | None = None,
    ) -> TuningReport:
        """Fit this workspace to a file of labelled claims. The result is kept only if held-out claims improve."""
        return tune(self._resources, read_labelled(RowFile(Path(labelled), claim_column, encoding)), progress)

    def undo_tune(self) -> None:
        self._resources.tunings.undo()

    def verdict(self, verdict_id: str) -> Verdict:
        """A stored one, with any human ruling on its claim."""
        return stored_verdict(self._resources, verdict_id)

    def claims(self) -> list[Listing]:
        """Each claim with its current verdict and its standing answer, the one last answered first."""
        return CurrentVerdicts(self._resources).latest() if self._resources.exists else []

    def queue(self) -> list[Listing]:
        """The DISPUTED, unsure and flagged verdicts that nobody has ruled on, the most doubtful first."""
        return CurrentVerdicts(self._resources).queue() if self._resources.exists else []

    def review(
        self,
        verdict_id: str,
        *,
        reviewer: str,
        reason: str,
        overrule: str | None = None,
        strike: str | None = None,
        after: str | None = None,
    ) -> HumanRuling:
        """Confirm a verdict, `overrule` it with another, or `strike` an exhibit. The ruling is signed into the log.

        If somebody has already ruled on it, this is refused unless `after` is the id of their ruling.
        """
        return arbitration.rule_on(self._resources, verdict_id, reviewer, reason, overrule, strike, after)

    def export_labels(self, path: PathLike) -> int:
        """Write the human rulings as a JSONL file for `evaluate` and `tune`. Returns how many."""
        return write_rows(Path(path), list(arbitration.labels(self._resources)))

    def recheck(
        self,
        verdict_id: str | None = None,
        *,
        progress: Callable[[], None] = _quiet,
        outside: Any = None,
        allow_private: bool = False,
    ) -> Recheck:
        """Verify again the claims that changes to the corpus could affect, or one verdict's claim.

        One that went outside is heard again only if `outside` is given here too.
        """
        return recheck(self._resources, progress, verdict_id, outside, allow_private)

    def report(self, target: PathLike, path: PathLike) -> None:
        """Write one HTML file for a verdict's id, a batch's, or a file of verdicts."""
        from claimcourt.exports.pages import html_report

        page = html_report(self._resources, target)
        with replacing(Path(path)) as file:
            file.write(page)

    def audit(
        self, verdict_id: str, *, key: PathLike | None = None, replay: bool = False, since: PathLike | None = None
    ) -> Audit:
        """`replay` runs the local readers again. `since` is the file of a checkpoint that the log must extend."""
        return audit_verdict(self._resources, verdict_id, key, replay, since)

    def audit_all(
        self, *, key: PathLike | None = None, since: PathLike | None = None, progress: Callable[[], None] = _quiet
    ) -> LogAudit:
        return audit_log(self._resources, key, since, progress)

    def withdraw(self, verdict_id: str, *, reason: str) -> str:
        """Sign that a verdict which was sealed with a fault no longer counts, so that `audit_all` passes again."""
        return withdraw(self._resources, verdict_id, reason)

    def checkpoint(self) -> str:
        """The log's size and root, signed, for someone else to keep."""
        return self._resources.checkpoint()

    def blame(self, verdict_id: str) -> Blame:
        """The ruling recomputed without each source, challenge and seat."""
        return blame(*intact_record(self._resources, verdict_id))

    def attribute(self, text: str, verdict: PathLike | None = None, *, method: str = "auto") -> Attribution:
        """Which seat wrote which part of a text. `verdict` is an id or a bundle, and by default is looked up."""
        return attribute(self._resources, text, verdict, method)

    def render(
        self,
        verdict_id: str,
        format: str,
        *,
        with_sources: bool = False,
        reveal_marks: bool = False,
        names: bool = True,
    ) -> str:
        """`format` is bundle, transcript, markdown, graphml, prov or claimreview."""
        return exported(
            self._resources, verdict_id, format, with_sources=with_sources, reveal_marks=reveal_marks, names=names
        )

    def export(
        self,
        verdict_id: str,
        path: PathLike,
        *,
        format: str = "bundle",
        with_sources: bool = False,
        reveal_marks: bool = False,
        names: bool = True,
    ) -> None:
        """Write what `render` gives. A bundle discloses every passage that was read."""
        text = self.render(verdict_id, format, with_sources=with_sources, reveal_marks=reveal_marks, names=names)
        with replacing(Path(path)) as file:
            file.write(text)

    def public_key(self) -> str:
        return str(self._resources.signing_key().public)

    def backup(self, path: PathLike) -> backups.Backup:
        """Write the workspace as it is now to one file, which holds the signing key. Other work may go on."""
        return backups.back_up(self._resources, Path(path))

    def restore(self, path: PathLike) -> backups.Backup:
        """Fill this workspace, which must be empty, from a backup."""
        return backups.restore(self._resources.folder, Path(path))

    def restore_keys(self, path: PathLike) -> list[str]:
        """Put back from a backup only the keys that this workspace has lost. Returns their files' names."""
        return backups.restore_keys(self._resources, Path(path))

    def rotate_key(self) -> Rotation:
        """Make a new signing key. The old one signs a hand-over, or is recorded as lost. Old verdicts audit on."""
        return rotate(self._resources)

    def _batch(
        self,
        claims: Iterable[Claim | Unreadable],
        effort: str | None,
        debate: bool,
        cache: bool,
        court: CourtOptions,
        as_of: Day | None = None,
    ) -> Batch:
        options = dict(court)
        outside, allow_private = options.pop("outside", None), bool(options.pop("allow_private", False))
        batch = Batch(self._resources, set_up_court(self._resources, effort, debate, cache, options), cache, as_of)
        if outside:
            batch.go_outside(outside, self._resources.web_client(allow_private, cache))
        batch.require_evidence_for(claims)
        return batch
