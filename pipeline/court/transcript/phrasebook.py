"""The one bank of wordings that all seats share. The first of each choice is how an unmarked court speaks.

The wordings of a choice say the same thing with the same force: none adds a hedge, a stance or a fact.
The syntax is `provenance.watermark.choice.parse`'s.
"""

from __future__ import annotations

PHRASES = {
    "exhibit": "{|exhibit |passage |excerpt |the passage |the exhibit }$exhibit",
    "premise": "{the claim|the statement|the assertion|the point|the proposition|this claim|this statement} $premise",
    "question": "{the question|this question|the matter|the point|the query|the issue|this matter} $premise",
    "it": "{it|{the|this} {passage|excerpt|text|exhibit|extract|quotation|wording}}",
    "claim": "{the claim|{this|that} claim|{the|this|that} {statement|assertion}|what is {claimed|asserted|stated}}",
    "says": "{, which {says|reads|states}|, {where|in which} {it says|we read|I read|I find}|, {with|for} the words} "
    "$words",
    "i": "{I|I now|now I|here I|at this point I|in this round I}",
    "i_will": "{<i>|let me|let me now|I will|I will now|I want to|I'll}",
    "from": "{, from|, {taken|drawn|quoted} from|, which {comes|is|is taken|is drawn} from"
    "|, {found|as found|which appears|which is found} in}",
    "source": "{$source|the {source|document|text} $source|{the|a} {source|document} {called|titled|named} $source}",
    "score": "{ ($score)|, at $score|, {with|on} a {score|rating|confidence} of $score|, {scored|rated} at $score"
    "| ({score|confidence|scored|rated} $score)|, with $score confidence|, and {the|its} {score|rating} is $score}",
    "sure": "{, at $score| ($score)|, {with|at} $score {confidence|probability}"
    "|, {with|at} a {confidence|probability|score} of $score| ({confidence|probability|score} $score)}",
    "my_reading": "{{on|by|in|going by|according to|judging by} my {|own }{reading|assessment|analysis|evaluation}"
    "|as I {read|see|understand|interpret} it,|when I read it {myself|for myself},"
    "|my {|own }{reading|assessment|finding|conclusion} is that|my {reading|analysis} {finds|shows} that"
    "|having read it, I {find|conclude|judge} that"
    "|after reading it I {find|conclude|judge} that}",
    "first_reading": "{{on|by|in|going by|according to|judging by} the {first|initial|opening} "
    "{reader's|seat's} {reading|assessment|analysis|evaluation}"
    "|the {first|initial|opening} {reader|seat} {finds|reports|concludes|judges|has found} that}",
    "SUPPORTED": "{supports|backs|backs up|bears out|upholds|agrees with|speaks for|counts for|accords with"
    "|{gives|lends|offers} support to|{counts|speaks|weighs} in favour of} <claim>",
    "REFUTED": "{contradicts|{goes|runs|speaks|counts|tells|weighs|argues} against"
    "|{conflicts|disagrees|clashes} with|is {at odds|in conflict|inconsistent} with"
    "|{runs|is} contrary to|runs counter to} <claim>",
    "NOT_ENOUGH_INFO": "{{doesn't|does not|fails to|is not enough to} {settle|decide|resolve|determine} <claim>"
    "|leaves <claim> {open|unsettled|undecided|unresolved}|neither {supports|backs} nor {contradicts|refutes} <claim>}",
    "OPTION": "{points to|indicates|favours|supports|backs|speaks for|leads to|counts for} "
    "{option|choice|answer} $option",
    "is_SUPPORTED": "{supported|backed up|borne out|upheld|substantiated|corroborated}",
    "is_REFUTED": "{refuted|contradicted|disproved|rebutted}",
    "is_NOT_ENOUGH_INFO": "{not {settled|decided|resolved}|unsettled|undecided|unresolved|left open|undetermined}",
    "is_DISPUTED": "{disputed|contested|in dispute|under dispute|in contention}",
    "is_OPTION": "{answered|settled|decided|resolved} {by|with} {option|choice} $option",
    "finding_is": "{my|my own|my current|my present} {finding|conclusion|position|view|assessment|answer|judgement} is",
    "i_find": "{<i> {find|consider|judge|deem} <premise>{| to be}|<i> {regard|see|assess|count|view|rate} <premise> as"
    "|{<i> {find|conclude|hold|judge}|<finding_is>} that <premise> is}",
    "court_finds": "{<i> {find|declare|rule|judge|deem} <premise>{| to be}|<i> {record|count|enter|mark} <premise> as"
    "|{<i> {find|conclude|hold|rule}|{my|the|this|the court's} {ruling|finding|decision|judgement} is}"
    " that <premise> is}",
    "on": "{, on|, {based|relying|resting|drawing} on|, on the {basis|strength|evidence} of|, {going|judging} by"
    "|, {given|citing|because of|in view of|in light of}|, and I {cite|rely on|point to}}",
    "not": "{does not|doesn't|fails to}",
    "debate": "{the|this|our} {debate|discussion|hearing|argument|exchange}",
    "ends": "{, so|, and so|, which means|; therefore|; hence|, and therefore|, and thus} "
    "{<debate> {ends|closes|stops|is over|is closed|ends here|stops here|is finished|concludes}"
    "|{I|we} {end|close|stop|conclude|finish} <debate>}",
    "challenge": "{the|this|my|that} {challenge|objection}",
    "thus": "{|so |thus |therefore |hence |accordingly, |as a result, |for that reason |it follows that }",
    "seats": "{the seats|the members|the debaters|those who sit}",
}

GROUNDS = {
    "entity": "<it> {<not> {name|mention|refer to|speak of}|never {names|mentions}|makes no mention of} $detail",
    "population": "<it> {is about|concerns|covers|describes|deals with|refers to|speaks of} "
    "{a group|a population|some group|subjects} other than $detail",
    "figure": "<it> {<not> {give|state|report|contain|include|show}|never {gives|states|reports}|lacks} "
    "the {figure|number|value} $detail",
    "direction": "<it> {says|states|reports|gives|asserts} the {opposite|reverse|contrary} of $quoted",
    "hedge": "<it> {hedges|is hedged|is qualified|qualifies itself|is softened} {with|by|with the word} $quoted",
    "overstatement": "<it> {<not> go {as|so} far as|stops short of|falls short of|says less than} $quoted",
    "context": "<it> may not {say|state|mean|convey} {this|that|as much} "
    "{when read in|in|once read in|when taken in|when seen in|once put in} {context|its context|full context}",
}

OBJECTIONS = {
    "figure": GROUNDS["figure"],
    "date": "<it> {<not> {give|state|report|contain|include|show}|never {gives|states|reports}|lacks} $detail",
    "name": GROUNDS["entity"],
    "quotation": "<it> {<not> {have|contain|include|carry}|lacks|never has} the {words|quotation|remark} $quoted",
    "speaker": "<it> {seems|appears} not to {give|attribute|credit|ascribe} {those|these|the quoted} words to $detail",
    "unticked": "<it> {has|shows|gives} an empty box {beside|for|against} $quoted",
    "opposite": "<it> {may|might|could} {just as well|equally|as easily} {say|mean|state|show} "
    "the {opposite|reverse|contrary}",
}

SENTENCES = {
    "present": "<i_will> {present|offer|submit|introduce|put forward|bring forward|enter|produce|bring in|point to} "
    "<exhibit><from> <source><says>.",
    "rebut": "{<i> {stand by|stand behind|hold to|keep to|stick with|stay with|defend|maintain|still rely on}"
    "|I {still|continue to} {stand by|stand behind|hold to|defend|rely on}} "
    "{<exhibit>|{my|the} {case|position|point|argument} {on|about|concerning|regarding} <exhibit>}.",
    "concede": "<i> {concede <exhibit>|{give way|yield|give in|back down} {on|over|regarding} <exhibit>"
    "|{concede|grant|yield} {the|this|that} {point|argument|matter} {on|about|over|concerning|regarding} <exhibit>}.",
    "stands": "<thus><challenge> {stands|holds|succeeds|holds up|prevails|is {sustained|upheld|borne out|allowed}}.",
    "fails": "<thus><challenge> {fails|falls|does not {stand|hold|succeed}|is {overruled|rejected|dismissed}}.",
    "argue": "<i_find> <standing><sure>.",
    "argue_on": "<i_find> <standing><sure><on> $cited.",
    "rests_on": "{{this|that|my} {answer|finding|conclusion|position|view|assessment} "
    "{rests|is based|relies|depends|is founded|draws} on|{for|to support|to back} {this|that} "
    "{answer|finding|conclusion|position} I {cite|rely on|point to|refer to|draw on}} {|the evidence {in|of} }$cited.",
    "rests_on_none": "{{this|that|my} {answer|finding|conclusion|position|view|assessment} "
    "{cites|names|{rests|relies|is based|draws} on}|{for|with|in giving} {this|that} "
    "{answer|finding|conclusion|position} I {cite|rely on|point to|refer to|draw on}} "
    "{no {exhibit|passage|excerpt|quotation}|none of the {exhibits|passages|excerpts}}.",
    "rule": "<court_finds> <standing><sure>.",
    "confident": "{that|this|{that|this|the|my} {finding|ruling|result|conclusion}} is "
    "{{sure|certain|firm|strong} enough|sufficiently {sure|certain|firm|strong}} {|for me |for us }"
    "to {close|end|stop|finish|conclude}{| <debate>}.",
    "stable": "{{no|not one|no seat's} {position|answer|finding|view} has {moved|changed|shifted|altered}"
    "|{every|each} {position|answer|finding|view} {is unchanged|is the same|has held|stands as before}}<ends>.",
    "nothing_new": "{nothing {new|further|more|fresh}|no {new|further|fresh|more} {evidence|exhibit|passage}} has "
    "{turned up|come up|appeared|emerged|been found|come to light|surfaced}<ends>.",
    "limit": "{{|all }{the|our} {rounds|turns} {allowed|permitted|granted|allotted|available} "
    "{are|are now|have been} {used up|spent|exhausted|completed}{|<ends>}"
    "|{we have|I have|<debate> has} {reached|hit|come to|arrived at} the {limit|cap} on {rounds|turns}{|<ends>}}.",
    "converged": "<seats> {|now }{agree|concur|are agreed|are in agreement|have converged|share one answer}<ends>.",
    "exhausted": "{no seat|no member|nobody|no one|none of us} has {more|anything|anything more|anything further} "
    "to {add|say|offer|contribute|raise}<ends>.",
    "again": "<i_will> {send {it|this|the matter|the question|the case} back|return {it|this|the matter|the case}"
    "|refer {it|this|the matter|the question} back|{call|ask}} for "
    "{another|one more|a further|a new|an additional|a fresh} round{| of {debate|argument|discussion}}.",
    "challenge_on": "<i_will> {challenge|contest|dispute|object to|question|take issue with} <exhibit>"
    "{:|, because|, since|, as|, on the ground that|, for the reason that|, given that} <ground>.",
    "reckon": "<i_will> {work through|go through|check|work from|calculate from|go by} the {figures|numbers|values} "
    "{in|of|from|given in} $cited: $working.",
    "abstain": "{<i> {give|offer|make|enter|record|state} no|I {have|reach|come to} no} "
    "{finding|conclusion|answer|result} {on|from|about|concerning} the {figures|numbers|values}, "
    "{because|since|as|for} this seat $doubt.",
    "test": "{with|given|putting|using} $rival {in its place|there instead|in that place|as a substitute}, "
    "{I {rate|score|put|assess} the support at|the support {comes to|is|stands at}} $score.",
    "test_opposite": "{for|on|as for} the {opposite|reverse|contrary} {claim|statement|assertion}, "
    "{I {rate|score|put|assess} the support at|the support {comes to|is|stands at}} $score.",
    "join": "<i_will> {read|take|consider|weigh} $cited {together|as one text|side by side|jointly|in one reading}.",
    "reading": "<whose> <it> <does><score>.",
}
