"""Split a compound claim into premises, each of which must hold.

A wrong split costs more than a missed one, because a reader can take a whole sentence but not half of one.
So only plain joints are cut: between sentences, and where a new clause or a second verb of one subject begins.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import sentence_spans
from claimcourt.retrievers.vocabulary import NEGATION

_FINITE = (
    "is|are|was|were|has|have|had|does|did|can|cannot|will|won|lost|became|began|wrote|made|took|sold|built|"
    "grew|rose|fell|went|gave|led|ran|held|left|spent|paid|bought|employs|runs|owns|holds|serves|contains|includes|"
    "produces|carries|operates|sells|makes|lies|costs|takes|opens|closes"
)
_VERB = re.compile(rf"\b(?:{_FINITE}|[a-z]{{2,}}[a-df-z]ed)\b")
_JOINT = re.compile(r";\s+(?:(?:and|but|however,)\s+)?|,?\s+(?:and|but)\s+|,\s+(?:while|whereas)\s+")
_SUBJECT_PRONOUN = re.compile(r"(?:he|she|it|they)\s+", re.I)
_POSSESSIVE = re.compile(r"(?:his|her|its|their)\s+", re.I)
_NEW_SUBJECT = re.compile(r"(?:[Tt]he|[Aa]n?|[A-Z][\w-]*)\s")
# What follows these belongs to them: "showed that A and B" does not assert B, and "if A and B" asserts neither.
_SCOPE = re.compile(r"\b(?:that|who|which|whose|if|when|unless|because|whether|between|both|either|said|says)\b", re.I)
_LOOSE_PRONOUN = re.compile(r" (?:it|they|them)\b")  # the next verb may be about that, and not the subject
_NOT_A_SUBJECT = re.compile(r"(?:in|on|at|after|before|during|since|by|as|with|for|from|there|no|born|\w+ing)\b", re.I)
_TRAILING_ADVERB = re.compile(r"\s+(?:also|later|first|then|now|\w+ly)$")
_LONGEST_SUBJECT = 8
_SHORTEST_CLAUSE = 3
_MOST_PREMISES = 6
_NOT_A_CONJUNCTION = re.compile(r"\b(?:n?or|if|when|unless|because|whether|that|between|said|says)\b", re.I)
_JOINING_WORDS = "and but while whereas however also which who whose he she it they his her its their is are was were"


def split_premises(claim: str) -> list[str]:
    premises: list[str] = []
    for start, end in sentence_spans(claim):
        sentence = claim[start:end]
        if premises and not (is_clause(sentence) and is_clause(premises[-1]) and sentence[0].isupper()):
            premises[-1] += f" {sentence}"
        else:
            premises += _clauses(_with_subject(sentence, subject_of(premises[0]) if premises else None))
    if len(premises) < 2:
        return [claim]
    return [premise if premise[-1] in ".!?\"'" else f"{premise}." for premise in dict.fromkeys(premises)]


def may_be_compound(claim: str) -> bool:
    """Whether it has a joint, and nothing that would make its parts mean less than the whole."""
    return bool(re.search(r"[,;:.]\s|\s(?:and|but|while|which|who)\s", claim)) and not _NOT_A_CONJUNCTION.search(claim)


def is_faithful(premises: Sequence[str], claim: str) -> bool:
    """Whether a language model's parts are the claim's words in order, each after at most a repeated subject."""

    def words(text: str) -> list[str]:
        return [term for term in terms(text) if term not in joining]

    def run_of(found: Sequence[str]) -> str:
        return "".join(f" {word} " for word in found)

    joining = {*terms(_JOINING_WORDS), "s"}
    whole, used = words(claim), 0
    for part in map(words, premises):
        for repeated in range(len(part)):
            new = part[repeated:]
            if whole[used : used + len(new)] == new and run_of(part[:repeated]) in run_of(whole[:used]):
                used += len(new)
                break
        else:
            return False
    clauses = all(len(premise.split()) >= _SHORTEST_CLAUSE for premise in premises)
    negated_alike = len(NEGATION.findall(" ".join(premises))) == len(NEGATION.findall(claim))
    return used == len(whole) and len(premises) <= _MOST_PREMISES and clauses and negated_alike


def _clauses(sentence: str) -> list[str]:
    for joint in _JOINT.finditer(sentence):
        left, right = sentence[: joint.start()], sentence[joint.end() :]
        enclosed = left.count("(") > left.count(")") or left.count('"') % 2
        if enclosed or not is_clause(left) or _SCOPE.search(left) or _LOOSE_PRONOUN.search(left):
            continue
        if whole := _standing_alone(right, subject_of(left), punctuated=joint[0][0] in ",;", listing="," in left):
            return [left, *_clauses(whole[0].upper() + whole[1:])]
    return [sentence]


def _standing_alone(right: str, subject: str | None, punctuated: bool, listing: bool) -> str | None:
    if len(right.split()) < _SHORTEST_CLAUSE:
        return None
    if _VERB.match(right):
        # "was written and directed by" shares more than its subject, so a bare -ed verb needs a comma.
        shares_only_subject = re.match(rf"(?:{_FINITE})\b", right) or punctuated
        return f"{subject} {right}" if subject and shares_only_subject else None
    if _SUBJECT_PRONOUN.match(right) or _POSSESSIVE.match(right):
        return _with_subject(right, subject) if subject and subject_of(right) else None
    return right if punctuated and not listing and _NEW_SUBJECT.match(right) and subject_of(right) else None


def _with_subject(clause: str, subject: str | None) -> str:
    if subject and (pronoun := _SUBJECT_PRONOUN.match(clause)):
        return f"{subject} {clause[pronoun.end() :]}"
    if subject and (possessive := _POSSESSIVE.match(clause)):
        return f"{subject}'s {clause[possessive.end() :]}"
    return clause


def subject_of(clause: str) -> str | None:
    verb = _VERB.search(clause)
    if not verb or _NOT_A_SUBJECT.match(clause) or _SCOPE.search(clause[: verb.start()]):
        return None
    subject = _TRAILING_ADVERB.sub("", re.split(r",|\s\(", clause[: verb.start()])[0].strip())
    return subject if 0 < len(subject.split()) <= _LONGEST_SUBJECT else None


def is_clause(text: str) -> bool:
    return len(text.split()) >= _SHORTEST_CLAUSE and _VERB.search(text) is not None
