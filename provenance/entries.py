"""The kinds of entry in a record. docs/record.md says what they mean, and `shapes.py` holds stored ones to them.

They are plain dicts, so that what is hashed is what was read. A field that released records lack must be `NotRequired`.
"""

# Without `from __future__ import annotations`, because the annotations are read at run time.
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NewType, NotRequired, TypedDict, cast

# The evidence graph gives back the kind of entry that an id is of.
PremiseId = NewType("PremiseId", str)
SourceId = NewType("SourceId", str)
ExhibitId = NewType("ExhibitId", str)
ReadingId = NewType("ReadingId", str)
MoveId = NewType("MoveId", str)
ReckoningId = NewType("ReckoningId", str)
JointId = NewType("JointId", str)
ObjectionId = NewType("ObjectionId", str)

Scores = dict[str, int]  # millionths, by stance, verdict or option
AsGiven = Annotated[str, "unchecked"]  # a program's own `Document`, as context, may have a number or None here


class Quotation(TypedDict):
    text: str
    start: int
    end: int
    place: NotRequired[dict[str, Any]]


class Cite(TypedDict):
    """An exhibit that a seat names."""

    exhibit: ExhibitId
    stance: NotRequired[str]
    quote: NotRequired[str]


class Cited(TypedDict):
    """An exhibit that a finding rests on."""

    exhibit: ExhibitId
    stance: str
    score: int


class Finding(TypedDict):
    premise: PremiseId
    verdict: str
    probabilities: Scores
    evidence: list[Cited]


class Ruled(TypedDict):
    """What a version of the ruling computes."""

    verdict: str
    probabilities: Scores
    deciding: PremiseId
    premises: list[Finding]


class Passage(TypedDict):
    """One quotation of an exhibit, or several that follow one another. A table's row is `as_read` with its headers."""

    exhibit: ExhibitId
    text: str
    start: int
    end: int
    place: dict[str, Any]
    as_read: NotRequired[str]


class Why(TypedDict):
    quote: Passage | None
    claim_words: str | None
    source_words: str | None
    against: NotRequired[Passage]
    also: NotRequired[list[Passage]]


class Spent(TypedDict):
    milliseconds: int
    reads: int
    tokens: int


class QuotedCell(TypedDict):
    exhibit: ExhibitId
    text: str
    start: int
    row: str
    column: str
    caption: str
    unit: str
    value: str
    tested: NotRequired[list[str]]  # of a row that is counted: its cell for each condition


class Condition(TypedDict):
    column: str
    test: str
    operands: list[str]


class WorkedSum(TypedDict):
    operation: str
    cells: list[QuotedCell]
    result: str
    sign: int
    bounds: list[list[str]]
    same_unit: bool
    working: str
    conditions: NotRequired[list[Condition]]


class InTurn(TypedDict):
    round: int
    seat: str
    role: str


class Header(TypedDict):
    kind: Literal["header"]
    id: str
    format: int
    created: str
    nonce: str
    claim: str
    corpus: dict[str, str] | None
    own_corpora: NotRequired[list[dict[str, str]]]
    context: str | None
    sources: list[str]
    as_of: NotRequired[str]
    software: str
    protocol: str
    protocol_plugin: NotRequired[str]
    models: dict[str, Any]
    settings: dict[str, Any]
    ruling: dict[str, Any]
    watermark: dict[str, Any]
    referral: NotRequired[dict[str, Any]]
    reputation: NotRequired[dict[str, dict[str, Any]]]
    language: NotRequired[str]
    asks: NotRequired[bool]
    explanation: NotRequired[int]
    outside: NotRequired[dict[str, Any]]


class Premise(TypedDict):
    kind: Literal["premise"]
    id: PremiseId
    text: str
    options: NotRequired[dict[str, str]]
    on_evidence: NotRequired[bool]
    outside: NotRequired[bool]  # heard on what outside sources gave
    reopens: NotRequired[PremiseId]  # the same words, which the user's own documents left open


class Source(TypedDict):
    kind: Literal["source"]
    id: SourceId
    doc_id: AsGiven
    title: AsGiven
    source: AsGiven
    sha256: str
    origin: str
    trust: NotRequired[str]
    corpus: NotRequired[str]
    date: NotRequired[str]
    plugin: NotRequired[str]
    service: NotRequired[str]
    fetched: NotRequired[dict[str, str]]


class Request(TypedDict):
    url: str
    status: int  # 0 where no reply came
    cached: NotRequired[bool]


class LeftOut(TypedDict):
    address: str
    problem: str
    cause: str


class Lookup(TypedDict):
    """A query to an outside `service`, whose address is `to`. Another of the same query took more results."""

    kind: Literal["lookup"]
    id: str
    premise: PremiseId
    service: str
    to: str
    query: str
    side: str
    requests: list[Request]
    found: list[str]
    left_out: list[LeftOut]
    failure: NotRequired[str]


class Exhibit(InTurn):
    kind: Literal["exhibit"]
    id: ExhibitId
    premise: PremiseId
    source: SourceId
    quotes: list[Quotation]
    query: str
    retriever: str
    signals: dict[str, int]
    flags: NotRequired[list[str]]


class Unread(TypedDict):
    kind: Literal["unread"]
    id: str
    doc_id: AsGiven
    language: str


class Reading(InTurn):
    kind: Literal["reading"]
    id: ReadingId
    exhibit: ExhibitId
    view: str
    quotes: list[Quotation]
    text: str
    scores: Scores


class Joint(InTurn):
    """A reading of several exhibits as one text."""

    kind: Literal["joint"]
    id: JointId
    premise: PremiseId
    exhibits: list[ExhibitId]
    text: str
    scores: Scores


class Objection(InTurn):
    """To a `detail` of the premise. Its test is to read `statement`, which has the `rival` there, as in `reading`."""

    kind: Literal["objection"]
    id: ObjectionId
    premise: PremiseId
    exhibits: list[ExhibitId]
    reading: ReadingId  # or a joint one's
    ground: str
    detail: str
    rival: NotRequired[str]
    in_source: NotRequired[bool]
    statement: NotRequired[str]
    scores: NotRequired[Scores]


class Extract(TypedDict):
    """The fewest sentences of a cited exhibit that keep a seat's reading of it."""

    kind: Literal["extract"]
    id: str
    exhibit: ExhibitId
    seat: str
    quotes: list[Quotation]
    text: str
    scores: Scores


class Gate(TypedDict):
    kind: Literal["gate"]
    id: str
    premise: PremiseId
    chance: int
    rounds: int
    seats: list[str]


class _MoveDetails(TypedDict, total=False):
    """Which of these a move has goes by its `move`."""

    mark: dict[str, Any]
    exhibit: ExhibitId
    reading: ReadingId
    reckoning: ReckoningId
    joint: JointId
    objection: ObjectionId
    verdict: str
    confidence: int
    cites: list[Cite]
    heard: list[MoveId]
    shown: list[ExhibitId]
    call: str
    argument: str
    check: str
    struck: bool
    ground: str
    detail: str
    against: str
    sustained: bool
    stop: str | None


class Move(InTurn, _MoveDetails):
    kind: Literal["move"]
    id: MoveId
    premise: PremiseId
    move: str
    text: str


class Reckoning(InTurn):
    kind: Literal["reckoning"]
    id: ReckoningId
    premise: PremiseId
    sums: list[WorkedSum]
    bars: list[ExhibitId]
    confidence: NotRequired[int]
    doubt: NotRequired[str]
    chances: NotRequired[dict[str, int]]  # of each side, where it abstains


class Call(InTurn):
    kind: Literal["call"]
    id: str
    template: str
    prompt: str
    reply: str
    tokens: dict[str, int | bool]


class Strike(InTurn):
    kind: Literal["strike"]
    id: str
    call: str
    ground: str
    detail: str
    exhibit: str | None


class Failure(InTurn):
    kind: Literal["failure"]
    id: str
    cause: str


class Sweep(TypedDict):
    kind: Literal["sweep"]
    id: str
    premise: PremiseId
    sources: int
    crowded: bool


class Fault(TypedDict):
    kind: Literal["fault"]
    id: str
    seat: str
    ground: str
    entry: str


class Ruling(Ruled):
    kind: Literal["ruling"]
    id: str
    reason: str
    why: NotRequired[Why]
    cost: Spent


class Review(TypedDict):
    """A person's ruling. It is a record of its own."""

    kind: Literal["review"]
    id: str
    format: int
    of: str
    seal: str
    after: str | None
    action: str
    verdict: str
    struck: list[str]
    created: str
    reviewer: str
    reason: str


Entry = (
    Header
    | Premise
    | Source
    | Lookup
    | Exhibit
    | Unread
    | Reading
    | Joint
    | Objection
    | Extract
    | Gate
    | Move
    | Reckoning
    | Call
    | Strike
    | Failure
    | Sweep
    | Fault
    | Ruling
    | Review
)

# For the kinds that a record may have several of. Any other's id is its kind.
ID_PREFIXES = {"premise": "P", "source": "S", "exhibit": "E", "unread": "U", "reading": "R", "gate": "G", "move": "M"}
ID_PREFIXES |= {"reckoning": "K", "call": "C", "strike": "X", "failure": "F", "sweep": "W", "fault": "T"}
ID_PREFIXES |= {"joint": "J", "objection": "O", "extract": "Q", "lookup": "L"}


def header_of(entries: Sequence[Entry]) -> Header:
    return cast(Header, entries[0])
