"""Make each sentence stand alone, from what came before it. The rules cover the plain cases, and leave the rest."""

from __future__ import annotations

import re

from claimcourt.pipeline.court.premises import subject_of
from claimcourt.pipeline.figures.periods import periods
from claimcourt.pipeline.figures.quantities import quantities
from claimcourt.pipeline.figures.vocabulary import ACCOUNTS, words
from claimcourt.retrievers.vocabulary import names

_OPENER = (
    r"(?:(?:However|Meanwhile|Also|Moreover|In addition|Overall|Today|Later|But|And|Then|Now|Finally),? )?"
    r"(?:(?:In|On|By|At|Since|After|Before|During|From|Last|This|That|As|With)\b[^,]{1,40}, "
    r"|(?:In|By|Since|During) \w+ (?=(?:it|its|they|their|he|she|the)\b))?"
)
_LEAD = re.compile(_OPENER)
_PRONOUN = re.compile(
    r"(?i:(?P<thing>it|they)|(?P<person>he|she)|(?P<things>its|their)|(?P<persons>his|her))(?![\w'’])"
)
_DUMMY = re.compile(r"[Ii]t (?:(?:is|was|seems|remains) (?:\w+ ){1,2}(?:that|to|whether)\b|(?:rain|snow|seem|appear))")
_ORGANISATION = re.compile(
    r"\b[Tt](?:he|his) (?:company|firm|group|business|organi[sz]ation|bank|agency|charity|retailer|manufacturer)\b"
    r"(?= [a-z]|['’]s|[.,;])(?! (?:of|that|which)\b)"
)
_DEFINITE = re.compile(r"(?:[Tt]he|[Tt]his) (?P<head>[a-z]+)\b(?! of)")
_THAT_YEAR = re.compile(r"\b(?:(?:in|during) )?(?:that|the same|that same) year\b", re.I)
_YEAR_BEFORE = re.compile(
    r"(?<!than )(?<!from )(?<! on )\b(?:in the (?:previous|prior) year|a year (?:earlier|before))\b", re.I
)
_ORIGIN = re.compile(r"\b(?:founded|established|incorporated)\b")  # no year for the accounts that follow
_PRESENT_VERB = re.compile(
    r"(?<=\w) [a-z]+s(?= (?:(?:the|an?|to|in|on|at|from|with|for|up|its|every|about|over|two|three|many)\b|[A-Z\d]))"
)
_PROPER = re.compile(r"(?:The )?[A-Z][\w&.-]*(?: (?:(?:of|&|de) )?[A-Z][\w&.-]*)*")
_QUESTION_WORD = re.compile(r"^(?:\w+ )*?(?:is|are|was|were|do|does|did|has|have|had|can|will) ", re.I)
_DOCUMENT_WORDS = re.compile(r"\b(?:annual|report|results|review|summary|update|overview|notes?|analysis)\b.*", re.I)
_SECTIONS = words("introduction background summary highlights financial outlook conclusion methods discussion key")
# Such a word opens a sentence with a capital, and is no name.
_COMMON_NOUNS = words("demand supply prices growth trade output people customers costs investors analysts traffic work")
_OF_A_PERSON = re.compile(r" (?:founded|leads|led|said|says|joined|was born|became|wrote|runs|chairs|told)\b")
_LONGEST_SUBJECT = 8


class Referents:
    def __init__(self) -> None:
        self._subjects: list[str] = []  # the latest last
        self._name: str | None = None
        self._person: str | None = None
        self._year: int | None = None

    def hear_heading(self, heading: str) -> None:
        """A name stands in until a sentence gives another."""
        self._note_year(heading)
        name = _DOCUMENT_WORDS.sub("", re.sub(r"['’]s\b.*|[:(\d].*", "", heading)).strip()
        if _PROPER.fullmatch(name) and not words(name) & (ACCOUNTS | _SECTIONS) and self._name is None:
            self._name = name
            self._subjects.append(name)

    def hear_question(self, question: str) -> None:
        self._note_year(question)
        asked = _QUESTION_WORD.sub("", question.rstrip("? "), count=1)
        described = re.match(r"the (?:[A-Z][\w-]* )*[\w-]+(?! of)\b", asked)
        owned = re.match(r"[A-Z][\w ]*?['’]s (?:(?:net|gross|operating|total) )?\w+", asked)
        self._name = next(iter(names(f"about {asked}")), None)
        self._subjects += filter(None, [(owned or described or [self._name])[0]])

    def resolved(self, sentence: str) -> str:
        lead = (_LEAD.match(sentence) or [""])[0]
        clause = self._with_subject(sentence[len(lead) :])
        whole = lead + (clause if lead else clause[:1].upper() + clause[1:])
        if self._name and self._name not in whole:
            whole = _ORGANISATION.sub(lambda _: str(self._name), whole, count=1)
        if self._year:
            whole = _THAT_YEAR.sub(lambda found: f"{'In' if found.start() == 0 else 'in'} {self._year}", whole)
            whole = _YEAR_BEFORE.sub(f"in {self._year - 1}", whole) if not periods(whole) else whole
            if words(_subject(clause) or "") & ACCOUNTS and quantities(whole) and not periods(whole):
                whole = f"{whole.rstrip('.')} in {self._year}."
        whole = whole[:1].upper() + whole[1:] if sentence[:1].isupper() else whole
        self._note_year("" if _ORIGIN.search(whole) or _YEAR_BEFORE.search(sentence) else whole)
        self._note_subject(whole[len((_LEAD.match(whole) or [""])[0]) :])
        return whole

    def _with_subject(self, clause: str) -> str:
        if (pronoun := _PRONOUN.match(clause)) and not _DUMMY.match(clause):
            latest = self._subjects[-1] if self._subjects else None
            owner = self._name if latest and words(latest) & ACCOUNTS and pronoun["things"] else latest
            meant = (self._person or self._name) if pronoun["person"] or pronoun["persons"] else owner
            possessive = "'s" if pronoun["things"] or pronoun["persons"] else ""
            return f"{re.sub('^(?:The|An?) ', 'the ', meant)}{possessive}{clause[pronoun.end() :]}" if meant else clause
        subject = _subject(clause) or ""
        if (definite := _DEFINITE.fullmatch(subject)) and not _ORGANISATION.match(clause):
            fuller = (one for one in reversed(self._subjects) if one.lower().endswith(f" {definite['head']}"))
            return re.sub("^(?:The|An?) ", "the ", next(fuller, subject)) + clause[len(subject) :]
        if self._name and words(subject) and words(subject) <= ACCOUNTS:  # such as a bare "Revenue"
            bare = re.sub("^[Tt]he ", "", clause)
            return f"{self._name}'s {bare if bare[1:2].isupper() else bare[:1].lower() + bare[1:]}"
        return clause

    def _note_subject(self, clause: str) -> None:
        if not (subject := _subject(clause)) or _PRONOUN.match(subject):
            return
        self._subjects.append(subject)
        owner = re.sub(r"['’]s .*", "", subject)
        if not _PROPER.fullmatch(owner) or words(owner) <= ACCOUNTS | _COMMON_NOUNS:
            return
        if len(owner.split()) > 1 and owner == subject and (verb := _OF_A_PERSON.match(clause, len(subject))):
            named = _PROPER.match(clause, verb.end() + 1)
            self._person, self._name = owner, named[0].rstrip(".") if named else self._name
        else:
            self._name = owner

    def _note_year(self, text: str) -> None:
        self._year = max((period.year for _, _, period in periods(text) if period.year), default=self._year)


def _subject(clause: str) -> str | None:
    present = _PRESENT_VERB.search(clause)
    found = [subject_of(clause), clause[: present.start()] if present else None]
    return min((one for one in found if one and len(one.split()) <= _LONGEST_SUBJECT), key=len, default=None)
