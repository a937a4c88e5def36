"""A ruling's reason in plain English, made from its `why`. It reports findings and decides nothing.

An audit words the reason again and compares. So a released wording is frozen, as a ruling is: another needs another
`VERSION`, and this one must stay for the records that name it.
"""

from __future__ import annotations

import re

from claimcourt.provenance.entries import ExhibitId, Finding, Objection, Passage, Premise, Ruled, Scores, Why
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.lookups import with_remarks
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SIDES, SUPPORTED

VERSION = 1
LANGUAGE_SETTING = (
    "To read other languages, run `claimcourt models use multilingual`, which sets "
    'profile = "multilingual" in config.toml.'
)
IS_A_QUESTION = (
    "Not checked, because this is a question. Write it as a statement, or give it with its possible answers to "
    "`claimcourt decide`."
)

_TRUST = ("high", "normal", "low")
_LONGEST_NAME, _LONGEST_WORDS, _LONGEST_QUOTATION = 70, 160, 400
_NESTED_QUOTES = str.maketrans('"“”', "'‘’")
_MARKDOWN = [
    (re.compile(r"^[ \t]{0,8}(?:>[ \t]?)+|^#{1,6} +", re.M), ""),
    (re.compile(r"!?\[([^\[\]]{0,300})\]\((?:[^()\s]|\([^()\s]*\)){0,600}(?: \"[^\"]*\")?\)"), r"\1"),
    (re.compile(r"\[\^\w{1,20}\]"), ""),
    (re.compile(r"(?<![\w*])(\*{1,3}|`{1,2})(?=[^\s*])([^*`]{1,700}?)(?<=\S)\1(?![\w*])"), r"\2"),
    (re.compile(r"(?<!\w)(_{1,2})(?=[^\W_])([^_]{1,700}?)(?<=\S)\1(?!\w)"), r"\2"),
    (re.compile(r"(?<!\S)\*\*(?=\w)|(?<=[\w.:])\*\*(?!\S)"), ""),  # emphasis that began or ends in another sentence
]


def reason(ruling: Ruled, why: Why, graph: EvidenceGraph) -> str:
    header, unread = graph["header"], graph.all("unread")
    if header.get("asks"):
        return IS_A_QUESTION
    if language := header.get("language"):
        what = "the sources found are" if unread else "it is"
        return f"Not checked, because {what} not in English ({language}). {LANGUAGE_SETTING}"
    finding = next(one for one in ruling["premises"] if one["premise"] == ruling["deciding"])
    said = [
        _choice(finding, why, graph) if "options" in graph[finding["premise"]] else _claim(ruling, finding, why, graph),
        _workings(ruling, graph),
        _other_parts(ruling, graph),
        _trust(finding, graph),
        *(f"{short(one['doc_id'])} is not in English, and was not read. {LANGUAGE_SETTING}" for one in unread[:1]),
    ]
    text = " ".join(filter(None, said))
    return with_remarks(f"The{text[3:]}" if text.startswith("the context") else text, ruling, graph)


def readable(text: str) -> str:
    """A quotation without its line wraps or Markdown. Struck-out text keeps its marks, which change what it says."""
    if "|" in text and all(line.strip().startswith("|") for line in text.splitlines()):
        rows = ([cell.strip() for cell in line.split("|") if cell.strip(" :-")] for line in text.splitlines())
        text = "; ".join(" · ".join(row) for row in rows if row)
    for markup, kept in _MARKDOWN:
        text = markup.sub(kept, text)
    return " ".join(text.split())


def shown(passage: Passage) -> str:
    return readable(passage.get("as_read", passage["text"]))


def quoted(text: str) -> str:
    """As the end of a sentence."""
    text = _cut(text, _LONGEST_QUOTATION)
    return f': "{text}"' + "." * (text.rstrip("\"'”’)")[-1:] not in ".!?…。")


def short(text: str, longest: int = _LONGEST_NAME) -> str:
    return f'"{_cut(" ".join(str(text).split()).rstrip("."), longest).translate(_NESTED_QUOTES)}"'


def objection_to(premise: Premise, graph: EvidenceGraph) -> Objection | None:
    """The first that was verified."""
    own = (one for one in graph.standing("objection") if one["premise"] == premise["id"])
    return next((one for one in own if current.is_verified(graph, one)), None)


def _claim(ruling: Ruled, finding: Finding, why: Why, graph: EvidenceGraph) -> str:
    parts, quote = len(ruling["premises"]), why["quote"]
    subject = "the claim" if parts == 1 else f"the part {_words(graph[finding['premise']]['text'])}"
    if ruling["verdict"] == NOT_ENOUGH_INFO or quote is None:
        return _unsettled(finding, subject, why, graph)
    if "against" in why:
        return _conflict(quote, why["against"], subject, why, graph)
    if ruling["verdict"] == SUPPORTED and parts > 1:
        whole = "Both parts of the claim" if parts == 2 else f"All {parts} parts of the claim"
        return f"{whole} are supported. In {_at(quote, graph, '')}{_quoted(quote)}"
    if why["claim_words"] and why["source_words"]:
        said = f"The claim says {_words(why['claim_words'])}; {_at(quote, graph)} says {_words(why['source_words'])}."
    elif any(one["premise"] == finding["premise"] and one["sums"] for one in graph.all("reckoning")):
        found = "bear out" if ruling["verdict"] == SUPPORTED else "contradict"
        return f"The figures in {_at(quote, graph)} {found} {subject}."
    elif _is_joint(finding, graph):
        together = f"{_names(finding, graph)} support {subject} when they are read together."
        return f"{together} In {_at(quote, graph, '')}{_quoted(quote)}"
    else:
        verb = "supports" if ruling["verdict"] == SUPPORTED else "contradicts"
        said = f"{_at(quote, graph)} {verb} {subject}{_quoted(quote)}"
    others = len({graph[one["exhibit"]]["source"] for one in finding["evidence"]}) - 1
    verb = "support" if ruling["verdict"] == SUPPORTED else "contradict"
    return said + {0: "", 1: f" One other source {verb}s it too."}.get(
        others, f" {others} other sources {verb} it too."
    )


def _unsettled(finding: Finding, subject: str, why: Why, graph: EvidenceGraph) -> str:
    premise, quote, missing = graph[finding["premise"]], why["quote"], why["claim_words"]
    if doubts := [one["doubt"] for one in graph.all("reckoning") if one["premise"] == premise["id"] and "doubt" in one]:
        return f"Nothing found settles {subject}. The check of its figures {doubts[0]}."
    if quote is None:
        return f"Nothing found is about {subject}."
    source, nearest = _at(quote, graph), f"The nearest passage is in {_at(quote, graph, '')}{_quoted(quote)}"
    if objection := objection_to(premise, graph):
        detail, rival = _words(objection["detail"]), _words(objection.get("rival", ""))
        if objection["ground"] == "opposite":
            return f"{source} can be read both for {subject} and for its opposite{_quoted(quote)}"
        if objection["ground"] == "unticked":
            return f"{source} has {detail} beside a box that is not ticked."
        if objection["ground"] == "speaker":
            return f"{source} gives those words to {rival}, and not to {detail}."
        if objection.get("in_source"):
            return f"Where the claim has {detail}, {source} has {rival}."
        return f"Nothing found states {detail}. {nearest}"
    is_part = missing and missing.rstrip(".") != premise["text"].rstrip(".")
    unstated = f"Nothing found states {_words(missing)}." if missing and is_part else ""
    if (lean := current.finding(graph, premise)["verdict"] if graph.exhibits(premise) else None) in SIDES:
        way = "towards" if lean == SUPPORTED else "against"
        return f"{source} leans {way} {subject}, but not enough to settle it{_quoted(quote)} {unstated}".rstrip()
    return f"{unstated or f'Nothing found settles {subject}.'} {nearest}"


def _conflict(pro: Passage, contra: Passage, subject: str, why: Why, graph: EvidenceGraph) -> str:
    if why["claim_words"] and why["source_words"]:
        against = f"says {_words(why['source_words'])} where the claim says {_words(why['claim_words'])}"
    else:
        against = "contradicts it"
    dates = [graph[graph[one["exhibit"]]["source"]].get("date") for one in (pro, contra)]
    first, second = (f"dated {one}" if one else "undated" for one in dates)
    said = f"The sources conflict: {_at(pro, graph)} supports {subject}, and {_at(contra, graph)} {against}."
    return said + f" The first is {first}, and the second is {second}." * (first != second)


def _choice(finding: Finding, why: Why, graph: EvidenceGraph) -> str:
    question, choice, quote = graph[finding["premise"]], finding["verdict"], why["quote"]
    stated = [move for move in graph.standing("move") if move["move"] == "argue"]
    written = [move for move in stated if move["verdict"] == choice and "call" in move]
    argument = f" {written[-1]['seat']} argues: {written[-1]['argument']}" if written else ""
    option = short(question["options"].get(choice, ""))
    if question["on_evidence"]:
        if quote is None:
            return "Nothing found is about the question."
        if choice == NOT_ENOUGH_INFO:
            return f"Nothing found picks out one option. The nearest passage is in {_at(quote, graph, '.')}"
        if _is_joint(finding, graph):
            return f"{_names(finding, graph)} point to {option} when they are read together."
        return f"{_at(quote, graph)} points to {option}.{argument}"
    if choice == NOT_ENOUGH_INFO:
        return "No evidence was consulted, and the seats settled on no option."
    last = list({move["seat"]: move["verdict"] for move in stated}.values())
    return f"No evidence was consulted. {last.count(choice)} of {len(last)} seats ended on {option}.{argument}"


def _workings(ruling: Ruled, graph: EvidenceGraph) -> str:
    relied_on = [one["premise"] for one in ruling["premises"] if one["verdict"] == ruling["verdict"]]
    sums = (done for one in graph.all("reckoning") if one["premise"] in relied_on for done in one["sums"])
    return " ".join(f"{one}." for one in dict.fromkeys(done["working"] for done in sums))


def _other_parts(ruling: Ruled, graph: EvidenceGraph) -> str:
    standing = {SUPPORTED: "supported", REFUTED: "contradicted", DISPUTED: "disputed", NOT_ENOUGH_INFO: "not settled"}
    others = [one for one in ruling["premises"] if one["premise"] != ruling["deciding"]]
    return " ".join(
        f"The part {_words(graph[one['premise']]['text'])} is {standing[one['verdict']]}."
        for one in others
        if ruling["verdict"] != SUPPORTED
    )


def _trust(finding: Finding, graph: EvidenceGraph) -> str:
    def level(exhibit: ExhibitId) -> int:
        return _TRUST.index(graph[graph[exhibit]["source"]]["trust"])

    if not finding["evidence"] or not current.defences(graph):
        return ""
    best = min(level(one["exhibit"]) for one in finding["evidence"])
    if _TRUST[best] == "low":
        return "Only sources of low trust say so."
    harmless = {NOT_ENOUGH_INFO, *(one["stance"] for one in finding["evidence"])}
    lesser = (one for one in current.weighed(graph, graph[finding["premise"]]) if level(one.exhibit["id"]) > best)
    return "A less trusted source says otherwise." * any(_likeliest(one.scores) not in harmless for one in lesser)


def _likeliest(scores: Scores) -> str:
    return max(sorted(scores), key=scores.__getitem__)


def _is_joint(finding: Finding, graph: EvidenceGraph) -> bool:
    cited = [one["exhibit"] for one in finding["evidence"]]
    return any(joint["exhibits"] == cited for joint in graph.standing("joint"))


def _names(finding: Finding, graph: EvidenceGraph) -> str:
    return " and ".join(dict.fromkeys(_name(one["exhibit"], graph) for one in finding["evidence"]))


def _name(exhibit: ExhibitId, graph: EvidenceGraph) -> str:
    source = graph[graph[exhibit]["source"]]
    if any(map(str.isalnum, title := str(source["title"] or ""))):
        return _cut(readable(title).rstrip("."), _LONGEST_NAME)
    if source["source"] == "context" and (given := re.fullmatch(r"context-(\d+)", str(source["doc_id"]))):
        return "the context" if given[1] == "1" and len(graph.all("source")) == 1 else f"the context's text {given[1]}"
    return _cut(" ".join(str(source["doc_id"]).split()), _LONGEST_NAME)


def _at(passage: Passage, graph: EvidenceGraph, closing: str = ",") -> str:
    """The source's name, and only as much of the place as it takes to find the words."""
    place = passage["place"]
    steps = [
        f"{name} {place[name]}" for name in ("page", "slide", "row", "section", "paragraph", "line") if name in place
    ]
    steps = [*(f"sheet {short(place[name])}" for name in ["sheet"] if name in place), *steps]
    steps = steps or [f"under {short(place[name])}" for name in ["heading"] if name in place]
    return ", ".join([_name(passage["exhibit"], graph), *steps]) + (closing if steps or closing != "," else "")


def _quoted(passage: Passage) -> str:
    return quoted(shown(passage))


def _words(text: str) -> str:
    return short(readable(text), _LONGEST_WORDS)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest].rsplit(' ', 1)[0]}…"
