"""The bodies of the API's requests, and of the answers that the Python API has no class for."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from claimcourt.corpora.textfiles import storable
from claimcourt.pipeline.inputs.claims import MAX_CLAIM_CHARS, Claim
from claimcourt.pipeline.run.jobs import MOST_ROWS

Text = Annotated[str, AfterValidator(storable)]
Sentence = Annotated[str, Field(min_length=1, max_length=MAX_CLAIM_CHARS), AfterValidator(storable)]
Effort = Literal["fast", "standard", "thorough"]
Trust = Literal["high", "normal", "low"]
Answer = Literal["SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO", "DISPUTED"]

_LONGEST_CHECKED = 20_000  # characters, since other requests wait meanwhile


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Problem(BaseModel):
    error: str


class StoredDocument(BaseModel):
    id: str
    title: str
    source: str
    trust: Trust
    metadata: dict[str, Any]
    text: str


class Pages(_Body):
    addresses: list[Text]


class NewTrust(_Body):
    trust: Trust


class Change(BaseModel):
    old: dict[str, Any]
    new: dict[str, Any]
    documents: dict[str, str] = Field(description="Those responsible, each added, changed or removed.")


class Rechecked(BaseModel):
    outdated: int = Field(description="How many current verdicts predate the corpus.")
    heard: int
    changes: list[Change]
    returned: list[str] = Field(description="The ids of verdicts whose human ruling needs a new look.")
    failures: list[str]


class Search(_Body):
    query: Sentence
    k: int = Field(10, ge=1, le=100)
    retriever: Literal["hybrid", "pro", "contra", "progressive"] = "hybrid"


class ClaimRow(_Body):
    claim: Sentence
    id: Text | None = None
    sources: list[Text | dict[Text, Text | int | list[Text | int]]] | None = Field(
        None, max_length=1000, description="Document ids, globs over them, or metadata, to limit the search."
    )
    context: Text | list[Text] | None = Field(None, description="Evidence to use instead of the corpus.")

    def as_claim(self) -> Claim:
        return Claim(self.claim, self.id, self.sources, self.context)


class Verify(ClaimRow):
    effort: Effort | None = None
    debate: bool = True
    as_of: Text | None = Field(None, max_length=100, description="Ignore documents that are dated later.")


class Check(_Body):
    text: Text = Field(
        min_length=1, max_length=_LONGEST_CHECKED, description="A draft in Markdown, or a model's answer."
    )
    context: Text | list[Text] | None = Field(None, description="What the model was shown. Without it, the corpus.")
    question: Text = Field("", max_length=MAX_CLAIM_CHARS)
    effort: Effort | None = None


class Findings(BaseModel):
    findings: list[dict[str, Any]]


class NewBatch(_Body):
    claims: list[ClaimRow] = Field(min_length=1, max_length=MOST_ROWS)
    name: Text = Field("Claims", max_length=200)
    effort: Effort | None = None


class Batch(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    created: str
    status: Literal["running", "done", "failed", "cancelled"]
    total: int
    done: int
    failure: str | None


class Ruling(_Body):
    """With neither `overrule` nor `strike`, it confirms."""

    reviewer: Text
    reason: Text
    overrule: Answer | None = None
    strike: Text | None = Field(None, description="An exhibit's id.")
    after: Text | None = Field(None, description="The id of the last human ruling on this claim, if it has one.")
