"""The words by which a claim names a cell, and those that say what to do with it."""

from __future__ import annotations

import re
from functools import lru_cache

from claimcourt.corpora.lexical import terms

_PHRASES = {
    r"\br ?& ?d\b": "research development",
    r"\bnet (?:income|earnings|result)\b": "net profit",
    r"\b(?:profit|loss) (?:after tax|for the (?:year|period))\b|\bafter-tax (?:profit|loss)\b": "net profit",
    r"\boperating (?:income|earnings|result)\b|\b(?:income|earnings|loss\)?) from operations\b": "operating profit",
    r"\bpre-?tax (?:income|earnings)\b|\b(?:income|earnings) before (?:income )?tax(?:es)?\b": "profit before tax",
    r"\bpre-?tax\b": "before tax",
    r"\bcapex\b": "capital expenditure",
    r"\beps\b": "earnings per share",
    r"\bcost of goods sold\b|\bcogs\b": "cost of sales",
    r"\bon[- ]time\b": "punctuality",
    r"\b(?:share|proportion|percentage) of\b": "",
    r"\b(?:a|per|each) (month|week|day)\b(?! (?:earlier|ago|before|later))": r"\1 per\1",
    r"\b(month|week)ly\b": r"\1 per\1",
    r"\bdaily\b": "day perday",
    r"\bfor$": "scored",
    r"\btop line\b": "revenue",
    r"\bbottom line\b": "net profit",
    r"\bin the (?:red|black)\b": "profit",
    r"['’]s\b": "",
}
_SYNONYMS = """
    revenue sales turnover; profit loss lost earnings surplus deficit defeats;
    cost costs expense expenditure spent spend spending;
    employee employed employs staff headcount workforce workers personnel; price priced fare;
    population inhabitants residents; passenger boardings riders ridership travellers; weight weighs mass heavy;
    length long runtime duration; height tall; depth deep; width wide; speed fast; win won victories; draw drew drawn;
    output generation generated production produced; sold sell; built build; opened opening; visitor visits;
    debt borrowings; seat seating; capacity; average mean; maximum max; minimum min; rain rainfall precipitation;
    electricity power; international overseas abroad foreign; consumption consumed used usage
"""
_CANON = {stem: terms(group)[0] for group in _SYNONYMS.split(";") for stem in terms(group)}


@lru_cache(maxsize=20_000)
def words(text: str) -> frozenset[str]:
    """Stems, with one for each group of synonyms. A lone capital is kept, since it tells Model A from Model B."""
    letters = re.findall(r"(?<=\w )[A-Z](?![\w&])|^[A-Z]$", text)
    text = text.lower()
    for phrase, plain in _PHRASES.items():
        text = re.sub(phrase, plain, text)
    return frozenset({*(_CANON.get(stem, stem) for stem in terms(text)), *map(str.lower, letters)})


# A claim needs no cell to account for these.
LIGHT = words("""
    top low high single found
    about according account across actual after again against ago all alone already also altogether among amount annual
    annually any approximately around back bear became become before being between booked both bring brought business
    came capable combined come comes company compare comparison count cover cumulative data day
    difference during earlier early either end entire equal exactly far figure finish firm fiscal financial format
    full gap get give go goes got grand group had held hold home inc include just last later level limited list listed
    lived ltd made make measure month need number offer only out over overall own paid people
    period plc post prior previous provide put quarter ran range rate reach record report represent respectively
    respondents run said same sat saw say season see show size so spans stand stood still study subsequent sum survey
    table take them those through throughout time together took total use value versus vs went when where whereas
    while whole within worth year yearly yet two three four five six seven eight nine ten each every one
    point plus positive basis volume decade add along start carry handle serve deliver receive attract welcome score
    pay sell
""")
# A label with one of these is another thing than the label without it.
QUALIFIERS = words("""
    accrued accumulated adjusted after average before budget change cost current deferred diluted estimated excluding
    expected female fixed forecast gross growth intangible male margin maximum median minimum non operating other
    outside except without competitor rival subsidiary parent peak
    per permonth perweek perday planned projected ratio restated retained share target tax underlying
""")
# A label of nothing but these needs no mention.
GENERIC = words("""
    final actual all amount consolidated count end figure full group net no number overall reported sum total value
    whole year
    ended ending as at period
""")
TOTALS = words("total all overall sum subtotal group combined average")
CHANGES = words("change growth increase variance yoy")
# Each has a counterpart that the embedder takes for a synonym.
CONTRASTED = words(
    "import export men women male female boys girls inflow outflow arrivals departures assets liabilities"
)
# In a draft, these are taken to be those of the company last named.
ACCOUNTS = words("""
    revenue profit cost income margin net gross operating total debt cash flow assets liabilities equity dividend ebitda
    employees capital free tax
""")
COUNTED = words("employee number customers stores units sites branches subscribers members")

UP = (
    "rose|rises?|risen|rising|gr[eo]w[sn]?|growing|growth|increas(?:e[sd]?|ing)|up|climb(?:s|ed|ing)?|jump(?:s|ed)?"
    "|gain(?:s|ed)?|improv(?:e[sd]?|ement)|expand(?:s|ed)|widen(?:s|ed)|surg(?:e[sd]?)|soar(?:s|ed)|added|raised|lifted"
    "|leap[st]?|leaped|spiked|advanced|rebounded|recovered|swelled|boosted|accelerated|strengthened"
)
DOWN = (
    "f[ae]ll(?:s|en|ing)?|declin(?:e[sd]?|ing)|decreas(?:e[sd]?|ing)|drop(?:s|ped|ping)?|down|shr[aiu]nks?|slipped"
    "|dipped|reduc(?:e[sd]|tion)|cut|narrow(?:s|ed)|contracted|slumped|plunged|shed|slid|eased|lowered"
    "|tumbled|sank|plummeted|dwindled|weakened|softened|retreated|trimmed|slashed|collapsed"
)
# Each with its direction, and the measure that it implies.
_COMPARED = """
    more/most/1 higher/highest/1 greater/greatest/1 larger/largest/1 bigger/biggest/1 better/best/1 stronger/strongest/1
    longer/longest/1/length taller/tallest/1/height heavier/heaviest/1/weight faster/fastest/1/speed
    deeper/deepest/1/depth wider/widest/1/width dearer/dearest/1/price busier/busiest/1/passenger wetter/wettest/1/rain
    later/latest/1 newer/newest/1 above/peaked/1 ahead/peak/1
    less/least/-1 fewer/fewest/-1 lower/lowest/-1 smaller/smallest/-1 weaker/weakest/-1 shorter/shortest/-1/length
    lighter/lightest/-1/weight slower/slowest/-1/speed cheaper/cheapest/-1/price drier/driest/-1/rain
    quieter/quietest/-1/passenger older/oldest/-1 below/bottomed/-1
"""
_FORMS = [[*entry.split("/"), ""][:4] for entry in _COMPARED.split()]
COMPARATIVES = {more: int(sign) for more, _, sign, _ in _FORMS} | {"clear": 1, "behind": -1, "after": 1, "before": -1}
SUPERLATIVES = {most: int(sign) for _, most, sign, _ in _FORMS}
IMPLIED = {form: implied for *forms, _, implied in _FORMS for form in forms}
IMPLIED |= {"sold": "sales", "people": "population employees respondents passengers visitors"}
IMPLIED |= dict.fromkeys(("earn", "earns", "paid", "pay", "pays", "paying"), "salary price") | {
    "earned": "salary profit"
}
IMPLIED |= dict.fromkeys(("cost", "costs", "sells", "retails"), "price") | {
    "low": "lowest minimum",
    "high": "highest maximum",
}
OUTDOES = "exceed(?:s|ed)?|surpass(?:es|ed)|out(?:sold|sells|earned|number(?:s|ed)|paced|stripped|weigh(?:s|ed))|topped"
OUTDOES += "|overtook"
LOSS = re.compile(r"\b(?:loss(?:es)?|lost|deficit|outflows?|in the red|(?<=cash )used)\b", re.I)
JUDGING = re.compile(r"\b(?:best|better|improv\w+|fast(?:er|est)|slow(?:er|est)|strong(?:er|est)|weak(?:er|est))\b")
LESS_IS_BETTER = re.compile(r"\b(?:(?<!on )time|unemployment|costs?|debt|errors?|delays?|emissions|deaths)\b", re.I)
GAIN = re.compile(
    r"\b(?:profits?|income(?! tax)|earnings|result|surplus|gains?|inflows?|cash flows?|provided"
    r"|balance|equity|ebitda)\b",
    re.I,
)
