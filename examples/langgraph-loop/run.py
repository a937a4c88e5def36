"""A LangGraph loop in which claimcourt sends a draft back until every sentence is supported."""

from pathlib import Path
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from claimcourt import Verdict, Workspace

HERE = Path(__file__).parent
MOST_CHECKS = 3


class State(TypedDict):
    sentences: list[str]
    verdicts: list[Verdict]
    checks: int


def check(state: State) -> State:
    with Workspace(HERE / ".claimcourt") as workspace:
        verdicts = list(workspace.verify_many(state["sentences"]))
    print(f"Check {state['checks'] + 1}:", *(verdict.verdict for verdict in verdicts))
    return {**state, "verdicts": verdicts, "checks": state["checks"] + 1}


def revise(state: State) -> State:
    """Where your language model goes. This puts the source's words for a refuted sentence, and drops a baseless one."""
    sentences = []
    for verdict in state["verdicts"]:
        if verdict.verdict == "SUPPORTED":
            sentences.append(verdict.claim)
        elif verdict.verdict == "REFUTED":
            words = set(verdict.claim.lower().split())
            quotations = [quote.text for quote in verdict.evidence[0].quotes]
            sentences.append(max(quotations, key=lambda text: len(words & set(text.lower().split()))))
    return {**state, "sentences": sentences}


def route(state: State) -> str:
    clean = all(verdict.verdict == "SUPPORTED" for verdict in state["verdicts"])
    return END if clean or state["checks"] >= MOST_CHECKS else "revise"


with Workspace(HERE / ".claimcourt") as workspace:
    workspace.ingest(HERE.parent / "harbour")

loop = StateGraph(State).add_node(check).add_node(revise).add_edge(START, "check").add_edge("revise", "check")
draft = (HERE / "draft.txt").read_text("utf-8").splitlines()
final = loop.add_conditional_edges("check", route).compile().invoke({"sentences": draft, "verdicts": [], "checks": 0})
print(*(f"{verdict.claim} [{verdict.verdict_id}]" for verdict in final["verdicts"]), sep="\n")
