"""The reason for a ruling, in plain English. It reports findings and decides nothing."""

from __future__ import annotations

from claimcourt.corpora.documents import LOW, TRUST_LEVELS
from claimcourt.pipeline.court.stances import stance
from claimcourt.pipeline.court.transcript.phrasing import ground, short, source_name, working
from claimcourt.provenance.entries import Exhibit, ExhibitId, Finding, Premise, Ruled
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, SIDES, SUPPORTED
from claimcourt.retrievers.queries import longest_uncovered_run

LANGUAGE_SETTING = (
    "To read other languages, run `claimcourt models use multilingual`, which sets "
    'profile = "multilingual" in config.toml.'
)


def reason(ruling: Ruled, graph: EvidenceGraph) -> str:
    """One or two sentences on why the verdict is what it is, and any that a language calls for."""
    unread = graph.all("unread")
    if language := graph["header"].get("language"):
        what = "the sources found are" if unread else "it is"
        return f"Not checked, because {what} not in English ({language}). {LANGUAGE_SETTING}"
    passed_over = (
        f" {short(unread[0]['doc_id'])} is not in English, and was not read. {LANGUAGE_SETTING}" if unread else ""
    )
    return _why(ruling, graph) + _sums(ruling, graph) + _trust(ruling, graph) + passed_over


def _why(ruling: Ruled, graph: EvidenceGraph) -> str:
    findings = ruling["premises"]
    finding = next(one for one in findings if one["premise"] == ruling["deciding"])
    premise = graph[finding["premise"]]
    subject = "the claim" if len(findings) == 1 else f'the part "{premise["text"].rstrip(".")}"'
    sources = [source_name(graph, cited["exhibit"]) for cited in finding["evidence"]]
    if "options" in premise:
        return _why_chosen(finding, sources, graph)
    if ruling["verdict"] == DISPUTED:
        return _conflict(finding, subject, graph)
    if ruling["verdict"] == NOT_ENOUGH_INFO:
        if doubts := [one["doubt"] for one in graph.all("reckoning") if one["premise"] == premise["id"]]:
            return f"Nothing found settles {subject}. The figures seat {doubts[0]}."
        return (
            _unaccounted(premise, subject, graph)
            or _short_of_the_bar(finding, subject, graph)
            or (f"Nothing found settles {subject}.{_nearest(premise, graph)}")
        )
    if ruling["verdict"] == SUPPORTED and len(findings) > 1:
        names = dict.fromkeys(source_name(graph, one["evidence"][0]["exhibit"]) for one in findings)
        return f"Each of the claim's {len(findings)} parts is supported, by {' and '.join(names)}."
    if any(one["premise"] == premise["id"] and one["sums"] for one in graph.all("reckoning")):
        found = "bear out" if ruling["verdict"] == SUPPORTED else "contradict"
        return f"The figures in {' and '.join(dict.fromkeys(sources))} {found} {subject}."
    if _is_joint(finding, graph):
        return f"{' and '.join(sources)} support {subject} when they are read together."
    others = {1: "", 2: ", as does one other source"}.get(len(sources), f", as do {len(sources) - 1} other sources")
    verb = "supports" if ruling["verdict"] == SUPPORTED else "contradicts"
    return f"{sources[0]} {verb} {subject}{others}.{_agreement(finding, graph)}"


def _is_joint(finding: Finding, graph: EvidenceGraph) -> bool:
    return any(joint["premise"] == finding["premise"] for joint in graph.standing("joint"))


def _unaccounted(premise: Premise, subject: str, graph: EvidenceGraph) -> str:
    for one in graph.standing("objection"):
        if one["premise"] != premise["id"] or not current.is_verified(graph, one):
            continue
        source, detail = " with ".join(source_name(graph, name) for name in one["exhibits"]), short(one["detail"])
        if one["ground"] == "opposite":
            return f"{source} can be read both for {subject} and for its opposite, so it settles neither."
        if one["ground"] == "speaker":
            return f"{source} gives those words to {short(one['rival'])}, and not to {detail}."
        if one.get("in_source"):
            return f"Where {subject} has {detail}, {source} has {short(one['rival'])}."
        return f"{source} is about {subject}, but nothing in it states {detail}."
    return ""


def _short_of_the_bar(finding: Finding, subject: str, graph: EvidenceGraph) -> str:
    alone = current.finding(graph, premise := graph[finding["premise"]])
    if alone["verdict"] not in SIDES:
        return ""
    exhibit, way = alone["evidence"][0]["exhibit"], "towards" if alone["verdict"] == SUPPORTED else "against"
    lean = f"{source_name(graph, exhibit)} leans {way} {subject}, but not surely enough to settle it."
    return lean + _missing(premise, graph[exhibit], graph)


def _missing(premise: Premise, exhibit: Exhibit, graph: EvidenceGraph) -> str:
    """The longest run of the premise that nothing read in the exhibit's source has a word of."""
    run = longest_uncovered_run(premise["text"], [reading["text"] for reading in graph.readings(exhibit)])
    return f" It doesn't mention {short(run)}." if run else ""


def _trust(ruling: Ruled, graph: EvidenceGraph) -> str:
    def level(exhibit: ExhibitId) -> int:
        return TRUST_LEVELS.index(graph[graph[exhibit]["source"]]["trust"])

    finding = next(one for one in ruling["premises"] if one["premise"] == ruling["deciding"])
    if not finding["evidence"] or not current.defences(graph):
        return ""
    best, sides = (
        min(level(one["exhibit"]) for one in finding["evidence"]),
        {one["stance"] for one in finding["evidence"]},
    )
    if TRUST_LEVELS[best] == LOW:
        return " Only sources of low trust say so."
    lesser = (one for one in current.weighed(graph, graph[finding["premise"]]) if level(one.exhibit["id"]) > best)
    outranked = any(stance(one.scores) not in (*sides, NOT_ENOUGH_INFO) for one in lesser)
    return " A less trusted source says otherwise." if outranked else ""


def _sums(ruling: Ruled, graph: EvidenceGraph) -> str:
    relied_on = [one["premise"] for one in ruling["premises"] if one["verdict"] == ruling["verdict"]]
    shown = (working(one) for one in graph.all("reckoning") if one["sums"] and one["premise"] in relied_on)
    return "".join(f" {one}." for one in dict.fromkeys(shown))


def _conflict(finding: Finding, subject: str, graph: EvidenceGraph) -> str:
    pro, contra = (finding["evidence"][end]["exhibit"] for end in (0, -1))
    dates = [graph[graph[name]["source"]].get("date") for name in (pro, contra)]
    said = f"{source_name(graph, pro)} supports {subject}, and {source_name(graph, contra)} contradicts it"
    first, second = (f"dated {one}" if one else "undated" for one in dates)
    return f"The sources conflict: {said}." + f" The first is {first}, and the second is {second}." * (first != second)


def _why_chosen(finding: Finding, sources: list[str], graph: EvidenceGraph) -> str:
    question, choice = graph[finding["premise"]], finding["verdict"]
    stated = [move for move in graph.standing("move") if move["move"] == "argue"]
    written = [move for move in stated if move["verdict"] == choice and "call" in move]
    argument = f" {written[-1]['seat']} argues: {written[-1]['argument']}" if written else ""
    option = short(question["options"].get(choice, ""))
    if question["on_evidence"]:
        if choice == NOT_ENOUGH_INFO:
            return f"Nothing found picks out one option.{_nearest(question, graph)}"
        if _is_joint(finding, graph):
            return f"{' and '.join(sources)} point to {option} when they are read together."
        return f"{sources[0]} points to {option}.{argument or _agreement(finding, graph)}"
    if choice == NOT_ENOUGH_INFO:
        return "No evidence was consulted, and the seats settled on no option."
    last = list({move["seat"]: move["verdict"] for move in stated}.values())
    return f"No evidence was consulted. {last.count(choice)} of {len(last)} seats ended on {option}.{argument}"


def _agreement(finding: Finding, graph: EvidenceGraph) -> str:
    readings = [one for one in graph.standing("reading") if one["exhibit"] == finding["evidence"][0]["exhibit"]]
    seats = len({reading["seat"] for reading in readings})
    agreeing = len({reading["seat"] for reading in readings if stance(reading["scores"]) == finding["verdict"]})
    if seats == 1:
        return ""
    return f" {'Both' if agreeing == seats == 2 else f'{agreeing} of the {seats}'} readers read it that way."


def _nearest(premise: Premise, graph: EvidenceGraph) -> str:
    exhibits = graph.exhibits(premise)
    if not exhibits or exhibits[0]["signals"]["relevance"] < 0:
        return " No passage is clearly about it."
    missing = "" if "options" in premise else _missing(premise, exhibits[0], graph)
    sustained = [move for move in graph.moves(exhibits[0]) if move.get("sustained") and move["detail"]]
    why = f", but {ground(sustained[0])}" if sustained and not missing else ""
    return f" The nearest source is {source_name(graph, exhibits[0]['id'])}{why}.{missing}"
