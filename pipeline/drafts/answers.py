"""A model's answer, checked against the context that it was given."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from claimcourt.corpora.documents import Document
from claimcourt.corpora.tables import written_tables
from claimcourt.corpora.textfiles import field_name, storable
from claimcourt.errors import InputError
from claimcourt.pipeline.court.premises import is_clause
from claimcourt.pipeline.court.stances import statement
from claimcourt.pipeline.drafts.findings import NOT_CHECKED, Finding, found, trips
from claimcourt.pipeline.drafts.manuscripts import HEADING, PROSE, TABLE, Manuscript, from_text
from claimcourt.pipeline.drafts.referents import Referents
from claimcourt.pipeline.drafts.statements import FRAGMENT, Statement, statements
from claimcourt.pipeline.inputs.claimfiles import RowFile, claim_rows
from claimcourt.pipeline.inputs.claims import Claim, Unreadable
from claimcourt.pipeline.results.verdicts import ERROR, beside
from claimcourt.pipeline.run.batch import Batch
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED

Context = str | Sequence[str | Document]

_YES_OR_NO = re.compile(
    r"\s*\**(?:(?:that's|that is|this is|it's|it is) )?(?:(?P<yes>yes|true|correct)|no|false|incorrect|not true)\b\**"
    r"(?:(?:,? \w+ (?:is|was|do|did|can|has|are)\w*(?:n't| not)?)?(?:[.!]\**|[ \t\r]*$)|,| ?[–—:])",
    re.I | re.M,
)
_NEGATIVE_QUESTION = re.compile(r"^(\w+)n['’]t\b")
_TRUE_OR_FALSE = re.compile(
    r"^(?:true (?:or|/) false|true/false|t/f|is it true that)\W*|\W*(?:true (?:or|/) false|true/false|t/f)\W*$", re.I
)
# "(Passage 2)" says where the model looked, and asserts nothing.
_REFERENCE = re.compile(
    r"[(\[](?:see |source: ?)?(?:passage|source|document|doc|context)s? ?\d[\d ,&]*(?:and \d+)?[)\]]", re.I
)
_LONGEST_BARE_ANSWER = 8  # words
_BEST_ODDS = 2  # chosen on held-out RAGTruth answers
_FIELDS = ("id", "question", "answer", "verdict", "support", "unsupported", "findings", "error")


@dataclass(frozen=True)
class AnswerCheck:
    """`verdict` is that of its weakest sentence, and NOT_ENOUGH_INFO if it has none that could be checked."""

    id: str
    question: str
    answer: str
    findings: list[Finding]
    error: str | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)

    @property
    def verdict(self) -> str:
        reached = {ERROR} if self.error else {one.verdict for one in self.findings}
        return next(
            (one for one in (ERROR, REFUTED, DISPUTED, NOT_ENOUGH_INFO, SUPPORTED) if one in reached), NOT_ENOUGH_INFO
        )

    @property
    def support(self) -> float:
        """The chance that its weakest sentence is supported."""
        return min((one.support for one in self.findings if one.support is not None), default=0.0)

    @property
    def unsupported(self) -> list[Finding]:
        return [one for one in self.findings if one.verdict not in (SUPPORTED, NOT_CHECKED)]

    def fails(self, fail_on: str) -> bool:
        return trips(self.verdict, fail_on)

    def to_dict(self) -> dict[str, Any]:
        """The row that `check ANSWERS.jsonl` writes."""
        named = ("start", "end", "text", "verdict", "words", "reason")
        spans = [{name: getattr(one, name) for name in named} for one in self.unsupported]
        row = {name: getattr(self, name) for name in _FIELDS if name != "error" or self.error}
        return (
            row
            | {"unsupported": spans, "findings": [one.to_dict() for one in self.findings]}
            | beside(self.columns, _FIELDS)
        )


def check_answer(
    batch: Batch, answer: str, context: Context | None, question: str = "", row_id: str = "1"
) -> AnswerCheck:
    documents = Claim("", context=context).context_documents() or ()
    if not any(character.isalnum() for document in documents for character in document.text):
        raise InputError("The answer has no `context` to be checked against. Give the text that the model was shown.")
    manuscript = from_text(answer, plain=True)
    unreferenced = replace(manuscript, text=_REFERENCE.sub(lambda found: " " * len(found[0]), manuscript.text))
    said = list(_statements(unreferenced, " ".join(question.split())))
    claims = [Claim(one.claim, context=documents) for one in said if one.claim]
    # The judge is fitted on claims of which half hold. Of a longer answer's sentences, most do.
    verdicts = batch.favouring(_BEST_ODDS if claims[1:] else 1).run(claims)
    findings = list(found(manuscript, said, verdicts))
    error = next((one.reason for one in findings if one.verdict == ERROR), None)
    return AnswerCheck(row_id, question, manuscript.text, findings, error)


def check_answers(batch: Batch, file: RowFile) -> Iterator[AnswerCheck]:
    """A row that can't be checked has an `error`, and the rest go on."""
    for row, fields, where in claim_rows(file, ("answer", "response")):
        question, answer = storable(str(fields.get("question") or fields.get("query") or "")), _answer(fields)
        own = {
            name: value
            for name, value in row.columns.items()
            if field_name(name) not in ("question", "context", "contexts")
        }
        try:
            if isinstance(row, Unreadable) and answer is None:
                raise InputError(row.problem)
            context = fields.get("context", fields.get("contexts"))
            if not all(isinstance(part, str | None) for part in (context if isinstance(context, list) else [context])):
                raise InputError(f"{where}: `context` should be text, or a list of texts.")
            context = list(filter(None, context)) if isinstance(context, list) else context
            yield replace(check_answer(batch, answer or "", context, question, str(row.id)), columns=own)
        except InputError as error:
            yield AnswerCheck(str(row.id), question, answer or "", [], str(error), own)


def _answer(fields: Mapping[str, Any]) -> str | None:
    """As it was written, so that offsets are into that. A bare number is an answer too."""
    value = fields.get("answer", fields.get("response"))
    return storable(str(value)) if isinstance(value, str | int | float) else None


def _statements(manuscript: Manuscript, question: str) -> Iterator[Statement]:
    """A yes, a no, a true, a false or a few words answer the question, and are checked as that answer."""
    (referents := Referents()).hear_question(question)
    if question and (reply := _YES_OR_NO.match(manuscript.text)):
        start = len(reply[0]) - len(reply[0].lstrip())
        yield Statement(start, reply.end(), _affirmed(question), denied=not reply["yes"])
        blocks = [block._replace(start=max(block.start, reply.end())) for block in manuscript.blocks]
        manuscript, question = replace(manuscript, blocks=[one for one in blocks if one.start < one.end]), ""
    lead_in, prose = "", [block for block in manuscript.blocks if block.kind in (PROSE, HEADING)]
    for place, one in enumerate(statements(manuscript, referents)):
        words = manuscript.text[one.start : one.end].strip("*_.! ")
        is_bare = (
            len(words.split()) <= _LONGEST_BARE_ANSWER
            and not is_clause(words)
            and not re.match(r"\w+ \w+s |(?:It|They|He|She) ", words)
        )
        if one.kind == TABLE:
            yield from _rows(manuscript, one)
        elif question and is_bare and one.kind in (None, FRAGMENT) and words and (place == 0 or len(prose) > 1):
            yield replace(one, claim=statement(question, words), kind=None)
        elif one.kind == FRAGMENT and words and lead_in:
            yield replace(one, claim=f"{lead_in} {words}.", kind=None)
        else:
            yield one
        lead_in = words[:-1] if words.endswith(":") else lead_in


def _affirmed(question: str) -> str:
    """What a yes to it asserts."""
    if (proposition := _TRUE_OR_FALSE.sub("", question)) != question and proposition:
        return f"{proposition[0].upper()}{proposition[1:].rstrip('.?')}."
    return statement(_NEGATIVE_QUESTION.sub(r"\1", question), "yes")


def _rows(manuscript: Manuscript, table: Statement) -> Iterator[Statement]:
    """An answer's table asserts each of its rows."""
    text = manuscript.text[table.start : table.end]
    for written in written_tables(text):
        for row in written.rows:
            cells = (f"{name}: {text[a:b]}" for name, (a, b) in zip(written.columns, row.cells, strict=False))
            yield Statement(table.start + row.start, table.start + row.end, f"{'; '.join(cells)}.")
