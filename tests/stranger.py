"""A bundle verifier that follows docs/bundle.md and docs/watermark.md, and shares no code with claimcourt."""

import re
import unicodedata
from base64 import b64decode, b64encode
from collections import Counter
from fractions import Fraction
from hashlib import blake2b, sha256
from itertools import pairwise
from math import exp, isclose, log, sqrt
from statistics import NormalDist

import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

M, SLACK = 1_000_000, 5
S, R, N, D = "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO", "DISPUTED"
FIELDS = {"format", "version", "verdict_id", "entries", "seal", "inclusion", "checkpoint", "signer", "sources"}
OPTIONAL = {"watermark_keys": 2, "reviews": 3, "erasure": 4, "handovers": 4}
TOKEN = re.compile(r"(?<![\w-])-?\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*|[^\W\d_]+|[%<>$€£¥]")
POOLED = {"seat": "pool", "role": "pool"}
QUOTATION = re.compile(r'(?<![^\s(\[])["“](?!\s)(?:(?!\n(?:[^\S\n]|>)*\n)[^"“”]){1,600}["”]')
WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


def verify(bundle, key_line):
    """Raises AssertionError unless the bundle passes every check under the key."""
    try:
        entries, marked = bundle["entries"], "watermark_keys" in bundle
        assert set(bundle) - set(OPTIONAL) == FIELDS, "fields"
        version = max(OPTIONAL.get(field, 1) for field in bundle)
        assert (bundle["format"], bundle["version"]) == ("claimcourt-bundle", version), "version"
        assert (entries[0]["kind"], entries[0]["format"], entries[-1]["kind"]) == ("header", 1, "ruling"), "order"
        assert len({entry["id"] for entry in entries}) == len(entries), "ids"
        leaves = [bytes.fromhex(entry["erased"]) if "erased" in entry else leaf(entry) for entry in entries]
        assert bundle["seal"] == {"kind": "seal", "leaves": [x.hex() for x in leaves], "root": root(leaves).hex()}, (
            "leaves"
        )
        check_inclusion(bundle)
        check_signature(bundle, successor(bundle, key_line.strip()))
        if is_erased := "erasure" in bundle or any("erased" in entry for entry in entries):
            check_erasure(bundle)
        check_quotations(entries, bundle["sources"])
        check_readings(entries)
        if not has_lost_its_sums(entries):
            check_ruling(entries)
        if not is_erased and ("explanation" in entries[0] or "why" in entries[-1]):
            check_why(entries, bundle["sources"])
        if "reviews" in bundle:
            check_reviews(bundle)
        if marked:
            check_marks(entries, bundle["watermark_keys"])
    except (InvalidSignature, LookupError, TypeError, ValueError) as error:
        raise AssertionError(repr(error)) from error


def leaf(value):
    return sha256(b"\0" + rfc8785.dumps(value)).digest()


def node(left, right):
    return sha256(b"\1" + left + right).digest()


def split(size):
    return 1 << (size - 1).bit_length() - 1


def root(leaves):
    return leaves[0] if len(leaves) == 1 else node(root(leaves[: (k := split(len(leaves)))]), root(leaves[k:]))


def climb(start, index, size, proof):
    if size == 1:
        assert index == 0 and not proof, "inclusion"
        return start
    if index < (k := split(size)):
        return node(climb(start, index, k, proof[:-1]), proof[-1])
    return node(proof[-1], climb(start, index - k, size - k, proof[:-1]))


def unbase64(text):
    data = b64decode(text)
    assert b64encode(data).decode() == text, "base64"
    return data


def select(entries, **fields):
    return [entry for entry in entries if all(entry.get(name) == value for name, value in fields.items())]


def check_inclusion(bundle):
    _, size, top = bundle["checkpoint"].split("\n")[:3]
    start, proof = leaf(bundle["seal"]), [bytes.fromhex(step) for step in bundle["inclusion"]["proof"]]
    assert bundle["verdict_id"] == start.hex()[:12], "verdict id"
    assert climb(start, bundle["inclusion"]["index"], int(size), proof) == unbase64(top), "inclusion"


def check_signature(bundle, key_line):
    name, key_id, data = key_line.split("+", 2)
    key = unbase64(data)
    assert bundle["signer"] == key_line and key[0] == 1, "signer"
    assert sha256(f"{name}\n".encode() + key).hexdigest()[:8] == key_id, "key id"
    body, lines = bundle["checkpoint"].split("\n\n")
    assert body.split("\n")[0] == name and body.count("\n") == 2 and lines.endswith("\n"), "checkpoint"
    named = [unbase64(line.split(" ")[2]) for line in lines.split("\n") if line.startswith(f"— {name} ")]
    signatures = [signature[4:] for signature in named if signature[:4].hex() == key_id]
    assert signatures, "signature"
    for signature in signatures:
        Ed25519PublicKey.from_public_bytes(key[1:]).verify(signature, f"{body}\n".encode())


def check_quotations(entries, sources):
    by_id = {entry["id"]: entry for entry in entries}
    for name, text in sources.items():
        assert sha256(text.encode()).hexdigest() == name and select(entries, kind="source", sha256=name), "source"
    for entry in (one for one in entries if one["kind"] in ("exhibit", "reading", "extract")):
        exhibit = by_id[entry.get("exhibit", entry["id"])]
        text = sources.get((source := by_id[exhibit["source"]])["sha256"])
        for quote in () if "erased" in source else entry["quotes"]:
            assert len(quote["text"]) == quote["end"] - quote["start"] > 0 <= quote["start"], "quotation"
            assert text is None or text[quote["start"] : quote["end"]] == quote["text"], "quotation"


def check_why(entries, sources):
    header, ruling, why = entries[0], entries[-1], entries[-1]["why"]
    verdict, quote, against = ruling["verdict"], why["quote"], why.get("against")
    [deciding] = select(ruling["premises"], premise=ruling["deciding"])
    assert header["explanation"] == 1, "a newer explanation"
    if verdict == N:
        assert not quote or select(entries, id=quote["exhibit"], premise=ruling["deciding"]), "why: nearest"
    elif quote or deciding["evidence"]:
        side = S if verdict == D else verdict
        assert quote and select(deciding["evidence"], exhibit=quote["exhibit"], stance=side), "why: quote"
    assert bool(against) == (verdict == D), "why: against"
    assert not against or select(deciding["evidence"], exhibit=against["exhibit"], stance=R), "why: against"
    for one in why.get("also", ()):
        assert any(select(part["evidence"], exhibit=one["exhibit"]) for part in ruling["premises"]), "why: also"
    for passage in filter(None, (quote, against, *why.get("also", ()))):
        check_passage(passage, entries, sources)
    own, theirs = why["claim_words"], why["source_words"]
    assert own is None or (own and own in header["claim"] and verdict in (R, D, N)), "why: claim_words"
    assert (theirs is not None) == (own is not None and verdict != N), "why: a pair"
    assert theirs is None or (theirs and theirs in (against or quote)["text"]), "why: source_words"


def check_passage(passage, entries, sources):
    [exhibit] = select(entries, kind="exhibit", id=passage["exhibit"])
    read = [one for one in select(entries, exhibit=exhibit["id"]) if one["kind"] in ("reading", "extract")]
    quotes = [quote for one in (exhibit, *read) for quote in one["quotes"]]
    start, text = passage["start"], passage["text"]

    def is_made_from(at):
        fitting = (one for one in select(quotes, start=start + at) if text.startswith(one["text"], at))
        rests = (text[at + len(one["text"]) :] for one in fitting)
        return any(not rest or is_made_from(len(text) - len(rest.lstrip())) for rest in rests)

    whole = sources.get(select(entries, id=exhibit["source"])[0]["sha256"])
    assert len(text) == passage["end"] - start and is_made_from(0), "why: passage"
    assert whole is None or whole[start : passage["end"]] == text, "why: passage"
    assert select(quotes, start=start, place=passage["place"]), "why: place"
    assert "as_read" not in passage or any(passage["as_read"] in one["text"] for one in read), "why: as_read"


def check_readings(entries):
    by_id, premises = (
        {entry["id"]: entry for entry in entries},
        {one["text"] for one in select(entries, kind="premise")},
    )
    if len(premises) == 1:
        heard, claim = TOKEN.findall(*premises), TOKEN.findall(entries[0]["claim"])
        joining = {"and", "but", "while", "whereas", "however", "he", "she", "it", "they"}
        assert claim[: len(heard)] == heard and set(claim[len(heard) :]) <= {*heard, *joining}, "premise"
    for entry in (one for one in entries if one["kind"] in ("reading", "extract", "joint") and "erased" not in one):
        expected, reworded = [], False
        for part in map(by_id.get, entry["exhibits"]) if entry["kind"] == "joint" else [entry]:
            title = TOKEN.findall(by_id[by_id[part.get("exhibit", part["id"])]["source"]]["title"] or "")
            quotes = [quote["text"] for quote in sorted(part["quotes"], key=lambda quote: quote["start"])]
            reworded |= any(re.search(r'[|\\\[\]{}]|"\s*:|\b(true|false|null)\b', text) for text in quotes)
            reworded |= title in map(TOKEN.findall, quotes)
            expected += [*title, *TOKEN.findall(" ".join(quotes))]
        assert reworded or TOKEN.findall(entry["text"]) == expected, "reading"


def successor(bundle, key_line):
    """The key that should have signed, for someone who trusts this one."""
    handovers = bundle.get("handovers", [])
    assert "handovers" not in bundle or handovers[-1]["new"] == bundle["signer"], "handovers"
    assert all(first["new"] == second["old"] for first, second in pairwise(handovers)), "handovers"
    for one in handovers:
        assert set(one) == {"old", "new", "consent"}, "handovers"
        name, key_id, data = one["old"].split("+", 2)
        text = f"claimcourt hand-over\n{one['new']}\n"
        line = f"{text}\n— {name} "
        assert one["consent"].startswith(line) and one["consent"].endswith("\n"), "handovers"
        signature = unbase64(one["consent"][len(line) : -1])
        assert signature[:4].hex() == key_id, "handovers"
        Ed25519PublicKey.from_public_bytes(unbase64(data)[1:]).verify(signature[4:], text.encode())
    return bundle["signer"] if key_line in (one["old"] for one in handovers) else key_line


def check_later_leaf(bundle, proven):
    """Returns its id."""
    seal = {"kind": "seal", "leaves": [leaf(proven["entry"]).hex()], "root": leaf(proven["entry"]).hex()}
    check_inclusion(bundle | {"seal": seal, "inclusion": proven["inclusion"], "verdict_id": leaf(seal).hex()[:12]})
    return leaf(seal).hex()[:12]


def check_erasure(bundle):
    check_later_leaf(bundle, bundle["erasure"])
    act, left = bundle["erasure"]["entry"], root([leaf(entry) for entry in bundle["entries"]]).hex()
    stated = act["kind"], act["format"], act["act"], act["of"], act["root"]
    assert stated == ("act", 1, "redact", bundle["verdict_id"], left), "erasure"


def has_lost_its_sums(entries):
    return any("erased" in entry and entry["sums"] for entry in select(entries, kind="reckoning"))


def shares(amounts):
    return {name: round(M * amount / sum(amounts.values())) for name, amount in amounts.items()}


def normalise(logits):
    return shares({name: exp(logit - max(logits.values())) for name, logit in logits.items()})


def softmax(features, weights, outcomes):
    return normalise({o: sum(x * weights.get(f, {}).get(o, 0) for f, x in features.items()) / M for o in outcomes})


def odds(scores, side, floor=500):
    return log((scores[side] + floor) / (scores[N] + floor))


def score(exhibit, readings, moves, table):
    first, *later = readings
    features = {"bias": 1} | {name: value / M for name, value in exhibit["signals"].items()}
    features |= {f"first:{side}": odds(first["scores"], side) for side in (S, R)}
    for reading in later:
        name = f"{reading['seat']}/{reading['view']}"
        features[name] = 1
        features |= {f"{name}:{side}": odds(reading["scores"], side) - odds(first["scores"], side) for side in (S, R)}
    for move in select(moves, move="challenge", exhibit=exhibit["id"]):
        features[f"{move['ground']}:{move['against']}"] = 1
        if move["sustained"]:
            features[f"sustained:{move['against']}"] = 1
    stances = {}
    for reading in readings:
        stances.setdefault(reading["seat"], {}).setdefault(reading["role"], max((S, R, N), key=reading["scores"].get))
    for earliest, *rest in (by_role.values() for by_role in stances.values()):
        features |= {f"{'held' if stance == earliest else 'lost'}:{earliest}": 1 for stance in rest}
    return softmax(features, table["exhibit"], (S, R, N))


def pool(readings, seats, parameters, answers):
    last = {(reading["seat"], reading["view"]): reading["scores"] for reading in readings if reading["seat"] in seats}
    views = Counter(seat for seat, _ in last)
    weighted = [(seats[seat] / views[seat], scores) for (seat, _), scores in last.items()]
    cast = sum(weight for weight, _ in weighted)
    lacking = max(parameters["enough"] - cast, 0)

    def logit(answer):
        votes = sum(weight * odds(scores, answer, parameters["floor"]) for weight, scores in weighted)
        return (votes + lacking * parameters["doubt"] / M) / (cast + lacking)

    return normalise({answer: logit(answer) for answer in answers} | {N: 0}) if last else None


def cited(ranking, side, scored, cite):
    chosen = ranking[:1] + [name for name in ranking[1:] if scored[name][side] >= cite]
    return [{"exhibit": name, "stance": side, "score": scored[name][side]} for name in chosen]


def weigh(scored, sources, table):
    features, rankings = {"bias": 1}, {}
    for side in (S, R):
        firsts = {}
        for name in sorted(scored, key=lambda name: -scored[name][side]):
            firsts.setdefault(sources[name]["origin"], name)
        rankings[side] = list(firsts.values())
        best, second, *_ = [scored[name][side] for name in rankings[side]] + [0, 0]
        features |= {f"best:{side}": best / M, f"second:{side}": second / M}
        features[f"odds:{side}"] = log((best + 500) / (M - best + 500))
    pairs = [(min(scored[a][S], scored[b][R]), a, b) for a in scored for b in scored if sources[a] != sources[b]]
    conflict, pro, contra = max(pairs, key=lambda pair: pair[0], default=(0, None, None))
    outcomes = [N] + [S, R] * bool(scored) + [D] * bool(pairs and conflict >= table["credible"])
    chances = softmax(features | {"conflict": conflict / M}, table["premise"], outcomes)
    verdict = max(chances, key=chances.get)
    sides = {S: [pro], R: [contra]} if verdict == D else {} if verdict == N else {verdict: rankings[verdict]}
    evidence = [item for side, ranking in sides.items() for item in cited(ranking, side, scored, table["cite"])]
    return verdict, dict.fromkeys((S, R, N, D), 0) | chances, evidence


def choose(premise, scored, moves, seats, parameters):
    options = list(premise["options"])
    if not premise["on_evidence"]:
        amounts = dict.fromkeys([*options, N], parameters["smoothing"] / (len(options) + 1))
        argued = [move for move in select(moves, move="argue") if move["seat"] in seats]
        votes = {move["seat"]: move["verdict"] for move in argued if move["role"] != "judge"}
        for seat, answer in votes.items():
            amounts[answer] += seats[seat]
        for move in select(argued, role="judge")[-1:]:
            amounts[move["verdict"]] += parameters["judge"] / M * sum(seats[seat] for seat in votes or [move["seat"]])
        chances = shares(amounts)
    elif scored:
        logits = {o: max(odds(scores, o, parameters["floor"]) for scores in scored.values()) for o in options}
        chances = normalise(logits | {N: parameters["decline"] / M})
    else:
        chances = dict.fromkeys(options, 0) | {N: M}
    best, second, *_ = sorted(chances, key=lambda answer: (-chances[answer], answer))
    if best == N or chances[best] - chances[second] < parameters["margin"]:
        return N, chances, []
    return best, chances, cited(sorted(scored, key=lambda name: -scored[name][best]), best, scored, parameters["cite"])


def is_counted(row, conditions):
    def meets(text, test, operands):
        assert text in row["text"], "row"
        if "in" in test:
            return (text in operands) == (test == "in")
        number = re.search(r"((?<![0-9A-Za-z])-)?[0-9]+(,[0-9]{3}(?![0-9]))*(\.[0-9]+)?", text)
        gap = number and Fraction(number[0].replace(",", "")) - Fraction(operands[0])
        return number is not None and (">" if gap > 0 else "<" if gap < 0 else "=") in test

    tested = zip(row.get("tested", []), conditions, strict=True)
    counted = all(meets(text, one["test"], one["operands"]) for text, one in tested)
    assert counted == Fraction(row["value"]), "row"
    return counted


def holds(done, entries):
    for cell in done["cells"]:
        [exhibit] = select(entries, kind="exhibit", id=cell["exhibit"])
        places = [(quote["text"], cell["start"] - quote["start"]) for quote in exhibit["quotes"]]
        assert any(at >= 0 and text[at:].startswith(cell["text"]) for text, at in places), "cell"
    a, *rest = (Fraction(cell["value"]) for cell in done["cells"])
    result = {
        "value": lambda: a,
        "sum": lambda: a + sum(rest),
        "mean": lambda: (a + sum(rest)) / len(done["cells"]),
        "difference": lambda: a - rest[0],
        "gap": lambda: abs(a - rest[0]),
        "growth": lambda: 100 * (a - rest[0]) / rest[0],
        "ratio": lambda: a / rest[0],
        "share": lambda: 100 * a / sum(rest),
        "lead": lambda: a - max(rest),
        "lag": lambda: min(rest) - a,
        "share_change": lambda: 100 * (a / rest[0] - rest[1] / rest[2]),
        "sum_growth": lambda: 100 * ((a + rest[0]) / (rest[1] + rest[2]) - 1),
        "count": lambda: sum(is_counted(cell, done.get("conditions", [])) for cell in done["cells"]),
        "kinds": lambda: len({cell["text"] for cell in done["cells"]}),
    }[done["operation"]]()
    assert isclose(result, Fraction(done["result"]), rel_tol=1e-15), "sum"
    gaps = [(test, done["sign"] * Fraction(done["result"]) - Fraction(bound)) for test, bound in done["bounds"]]
    return done["same_unit"] and all((">" if gap > 0 else "<" if gap < 0 else "=") in test for test, gap in gaps)


def reckon(premise, entries, parameters):
    own = select(entries, kind="reckoning", premise=premise["id"])
    held = [(one, [holds(done, entries) for done in one["sums"]]) for one in own if one["sums"]]
    if not held:
        left = [entry for entry in entries[1:] if not any(entry["id"] in one["bars"] for one in own)]
        return rule(premise, [entries[0] | {"ruling": parameters["readers"]}, *left])
    sides = [(one, side) for side in (S, R) for one, sums in held if all(sums) == (side == S)]
    verdict, sure = sides[0][1] if sides[0][1] == sides[-1][1] else D, min(one["confidence"] for one, _ in sides)
    cited = {(c["exhibit"], side): one["confidence"] for one, side in sides for d in one["sums"] for c in d["cells"]}
    evidence = [{"exhibit": name, "stance": side, "score": score} for (name, side), score in cited.items()]
    chances = dict.fromkeys((S, R, N, D), (M - sure) // 3) | {verdict: sure}
    return {"premise": premise["id"], "verdict": verdict, "probabilities": chances, "evidence": evidence}


def unconfirmed(entries, parameters):
    """Each (exhibit, seat) whose readings are left out."""
    failed, found = {entry["seat"] for entry in select(entries, kind="failure")}, set()
    weights = parameters["readers"]["parameters"].get("seats")
    for exhibit in select(entries, kind="exhibit") if weights else ():
        readings = select(entries, kind="reading", exhibit=exhibit["id"])
        last = {one["seat"]: one["scores"] for one in readings if one["seat"] not in failed}
        for seat, scores in last.items():
            taken = max(sorted(scores), key=scores.get)
            others = [name for name in last if name != seat and name not in parameters["suspects"]]
            backers = [name for name in others if last[name][taken] >= parameters["backing"]]
            rest = sum(weights[name] for name in others if name not in backers)
            few = len(backers) < max(parameters["tolerate"], len(others) // 3, 1)
            outweighed = rest > sum(weights[name] for name in (seat, *backers))
            if scores[taken] >= parameters["sure"] and len(others) >= 2 and few and outweighed:
                found.add((exhibit["id"], seat))
    return found


def despite_flags(premise, entries, parameters):
    found, by_id = reckon(premise, entries, parameters), {entry["id"]: entry for entry in entries}
    if any(one["sums"] for one in select(entries, kind="reckoning", premise=premise["id"])):
        return found
    rest = reckon(premise, [entry for entry in entries if "flags" not in entry], parameters)
    if {found["verdict"], rest["verdict"]} != {S, R}:
        return found
    both = sorted((found["evidence"][0], rest["evidence"][0]), key=lambda one: one["stance"] != S)
    chances, side = found["probabilities"], found["verdict"]
    disputed = {"verdict": D, "probabilities": chances | {D: chances[side], side: chances[D]}, "evidence": both}
    return found | disputed if len({by_id[one["exhibit"]]["source"] for one in both}) == 2 else found


def in_order_of_trust(premise, entries, parameters):
    trust = {one["id"]: ("high", "normal", "low").index(one["trust"]) for one in select(entries, kind="source")}
    ranks = {one["id"]: trust[one["source"]] for one in select(entries, kind="exhibit", premise=premise["id"])}
    standing = None
    for level in sorted(set(ranks.values())) or [0]:
        gone = {name for name, rank in ranks.items() if rank > level}
        found = despite_flags(premise, [e for e in entries if not gone & {e["id"], *cells(e)}], parameters)
        if standing and standing["verdict"] != N:
            return found if level == 1 and found["verdict"] == standing["verdict"] else standing
        scored = scores_of(premise, [entries[0] | {"ruling": parameters["readers"]}, *entries[1:]])[0]
        against = [x for e in scored if ranks[e] < 2 for a, x in scored[e].items() if a not in (N, found["verdict"])]
        if level < 2 or max(against, default=0) < parameters["objection"]:
            standing = found
    return standing


def votes_on(premise, entries, parameters):
    readers, failed = parameters["readers"], {entry["seat"] for entry in select(entries, kind="failure")}
    exhibits = [one["id"] for one in select(entries, kind="exhibit", premise=premise["id"])]
    spoken = [one for one in select(entries, kind="reading") if one["exhibit"] in exhibits]
    spoken = spoken if premise.get("on_evidence", True) else select(entries, move="argue")
    own = []
    for seat in dict.fromkeys(one["seat"] for one in spoken if parameters["tolerate"] and one["seat"] not in failed):
        alone = readers["parameters"] | {"seats": {seat: readers["parameters"]["seats"][seat]}, "enough": 0}
        own.append(in_order_of_trust(premise, entries, parameters | {"readers": readers | {"parameters": alone}}))
    return own


def defend(premise, entries, parameters):
    out = unconfirmed(entries, parameters)
    kept = [e for e in entries if e["kind"] != "reading" or (e["exhibit"], e["seat"]) not in out]
    pooled, own = in_order_of_trust(premise, kept, parameters), votes_on(premise, entries, parameters)
    for verdict, votes in Counter(one["verdict"] for one in own).items():
        if votes > 2 * parameters["tolerate"] and 2 * votes > len(own) and verdict != pooled["verdict"]:
            agreed = [([e["exhibit"] for e in one["evidence"][:1]], one) for one in own if one["verdict"] == verdict]
            firsts = [first for first, _ in agreed]
            return min(agreed, key=lambda pair: (-firsts.count(pair[0]), pair[1]["probabilities"][verdict]))[1]
    return pooled


def hold_to_the_bar(premise, entries, parameters):
    def alone(without=()):
        return rule(
            premise,
            [entries[0] | {"ruling": parameters["sources"]}, *(e for e in entries[1:] if e["id"] not in without)],
        )

    found, by_id, own = alone(), {entry["id"]: entry for entry in entries}, select(entries, premise=premise["id"])
    reckonings, failed = select(own, kind="reckoning"), {one["seat"] for one in select(entries, kind="failure")}
    if any(one["sums"] for one in reckonings):
        return found
    objections, joints = (
        [one for one in select(own, kind=kind) if one["seat"] not in failed] for kind in ("objection", "joint")
    )
    verified = [one for one in objections if is_verified(one, by_id, parameters)]
    objected = {name for one in verified for name in one["exhibits"]}
    if found["verdict"] == S and objected & {one["exhibit"] for one in found["evidence"]}:
        found = rest if (rest := alone(objected))["verdict"] == S else withdrawn(found, parameters)
    if found["probabilities"][found["verdict"]] < parameters["enough"].get(found["verdict"], 0):
        found |= {"verdict": N, "evidence": []}
    if "votes" in parameters and found["verdict"] not in (N, "DISPUTED"):
        votes = [one["verdict"] for one in votes_on(premise, entries, parameters["sources"]["parameters"])]
        found = found if votes.count(found["verdict"]) >= parameters["votes"] else withdrawn(found, parameters)
    for joint in joints:
        barred = any(set(one["bars"]) & set(joint["exhibits"]) for one in reckonings)
        barred |= any(is_refutation(one, entries, failed) for one in select(own, kind="exhibit"))
        if found["verdict"] == N and not barred and not select(verified, reading=joint["id"]):
            found = together(joint, sorted(premise.get("options", [S])), found, parameters)
    for chances in [one["chances"] for one in reckonings if "chances" in one and found["verdict"] == N]:
        found |= {"probabilities": dict.fromkeys(found["probabilities"], 0) | chances | {N: M - sum(chances.values())}}
    return found


def withdrawn(found, parameters):
    verdict, chances = found["verdict"], found["probabilities"]
    kept = min(chances[verdict], parameters["objected"])
    moved = chances | {verdict: kept, N: chances[N] + chances[verdict] - kept}
    return found | {"verdict": N, "probabilities": moved, "evidence": []}


def is_refutation(exhibit, entries, failed):
    last = {one["seat"]: one["scores"] for one in select(entries, kind="reading", exhibit=exhibit["id"])}
    return {scores.get(R) == max(scores.values()) for seat, scores in last.items() if seat not in failed} == {True}


def together(joint, answers, found, parameters):
    weights, rest = parameters["joint"], sum(x for answer, x in joint["scores"].items() if answer not in answers)
    logits = {
        a: (weights["slope"] * log((joint["scores"][a] + 500) / (rest + 500)) + weights["bias"]) / M for a in answers
    }
    chances = normalise(logits | {N: 0})
    best = max(answers, key=chances.get)
    against = sum(chance for answer, chance in found["probabilities"].items() if answer not in (best, N))
    if against >= parameters["against"] or chances[best] < parameters["enough"].get(best, M // 2):
        return found
    evidence = [{"exhibit": name, "stance": best, "score": chances[best]} for name in joint["exhibits"]]
    return found | {
        "verdict": best,
        "probabilities": dict.fromkeys(found["probabilities"], 0) | chances,
        "evidence": evidence,
    }


def rule(premise, entries):
    version, parameters = entries[0]["ruling"]["version"], entries[0]["ruling"]["parameters"]
    assert version in (1, 2, 3, 4, 5, 6, 7), "a newer ruling"
    if version == 7:
        return hold_to_the_bar(premise, entries, parameters)
    if version == 6:
        return defend(premise, entries, parameters)
    if version == 5:
        return reckon(premise, entries, parameters)
    if version == 4:
        answers = [*premise["options"], N] if "options" in premise else [S, R, N, "DISPUTED"]
        chances = dict.fromkeys(answers, 10**6 // len(answers))
        return {"premise": premise["id"], "verdict": N, "probabilities": chances, "evidence": []}
    scored, sources, table, moves, seats = scores_of(premise, entries)
    found = choose(premise, scored, moves, seats, parameters) if version == 3 else weigh(scored, sources, table)
    return {"premise": premise["id"], **dict(zip(("verdict", "probabilities", "evidence"), found, strict=True))}


def scores_of(premise, entries):
    version, parameters = entries[0]["ruling"]["version"], entries[0]["ruling"]["parameters"]
    own = select(entries, premise=premise["id"])
    moves, failed = select(own, kind="move"), {entry["seat"] for entry in select(entries, kind="failure")}
    seats = {seat: weight for seat, weight in parameters.get("seats", {}).items() if seat not in failed}
    debated = version == 1 and any(gate["rounds"] > 0 for gate in select(own, kind="gate"))
    table, scored, sources = parameters.get("debated" if debated else "undebated"), {}, {}
    for exhibit in select(own, kind="exhibit"):
        name = exhibit["id"]
        [sources[name]] = select(entries, kind="source", id=exhibit["source"])
        readings = select(entries, kind="reading", exhibit=name)
        if version == 1:
            if readings:
                scored[name] = score(exhibit, readings, moves, table)
        elif pooled := pool(readings, seats, parameters, premise["options"] if version == 3 else (S, R)):
            scored[name] = pooled if version == 3 else score(exhibit, [POOLED | {"scores": pooled}], [], table)
    return scored, sources, table, moves, seats


def close(ours, theirs):
    if isinstance(ours, dict):
        return set(ours) == set(theirs) and all(close(ours[name], theirs[name]) for name in ours)
    if isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(close, ours, theirs))
    return ours == theirs if isinstance(ours, str) else abs(ours - theirs) <= SLACK


def check_reviews(bundle):
    assert bundle["reviews"], "reviews"
    previous = None
    for review in bundle["reviews"]:
        entry = review["entry"]
        named = bundle["verdict_id"], leaf(bundle["seal"]).hex(), previous
        assert (entry["kind"], entry["of"], entry["seal"], entry["after"]) == ("review", *named)
        assert entry["format"] == 1 or (entry["format"], entry["action"]) == (2, "strike"), "review"
        previous = check_later_leaf(bundle, review)
        named = ({one["id"], one.get("exhibit"), *one.get("exhibits", ()), *cells(one)} for one in bundle["entries"])
        left = [one for one, names in zip(bundle["entries"], named, strict=True) if names.isdisjoint(entry["struck"])]
        is_given = entry["action"] == "overrule" or entry["format"] == 2 or has_lost_its_sums(bundle["entries"])
        assert is_given or ruling_of(left)["verdict"] == entry["verdict"], "review"


def cells(entry):
    return {cell["exhibit"] for done in entry.get("sums", ()) for cell in done["cells"]}


def check_ruling(entries):
    ours = ruling_of(entries)
    assert close(ours, {name: entries[-1][name] for name in ours}), "ruling"


def own_or_outside(premise, entries):
    own, again = rule(premise, entries), select(entries, kind="premise", reopens=premise["id"])
    if not again or own["verdict"] != N:
        return own
    outside, parameters = rule(again[-1], entries), entries[0]["ruling"]["parameters"]
    if (verdict := outside["verdict"]) == N:
        return outside if outside["probabilities"][N] < own["probabilities"][N] else own
    against = sum(chance for answer, chance in own["probabilities"].items() if answer not in (verdict, N))
    by_id, failed = {one["id"]: one for one in entries}, {one["seat"] for one in select(entries, kind="failure")}
    has_rival = verdict == S and any(
        one["seat"] not in failed and is_verified(one, by_id, parameters)
        for one in select(entries, kind="objection", premise=premise["id"], in_source=True)
    )
    return own if verdict != D and (has_rival or against >= parameters["against"]) else outside


def is_verified(objection, by_id, parameters):
    if "scores" not in objection:
        return True
    claimed = by_id[objection["reading"]]["scores"][S]
    return objection["scores"][S] >= max(parameters["rival"], parameters["rivalry"] * claimed / M)


def ruling_of(entries):
    premises = [own_or_outside(one, entries) for one in select(entries, kind="premise") if "reopens" not in one]

    def rank(found):
        return (R, D, N, S).index(found["verdict"]), found["probabilities"][S] - found["probabilities"][R]

    deciding = premises[0] if len(premises) == 1 else min(premises, key=rank)
    ours = {name: deciding[name] for name in ("verdict", "probabilities")}
    return ours | {"deciding": deciding["premise"], "premises": premises}


def word_pairs(text):
    pairs = set()
    for stretch in QUOTATION.split(text):
        words = [unicodedata.normalize("NFKC", word).casefold().replace("’", "'") for word in WORD.findall(stretch)]
        pairs.update(" ".join(pair) for pair in pairwise(words))
    return pairs


def check_marks(entries, keys):
    watermark, keys = entries[0]["watermark"], {seat: bytes.fromhex(key) for seat, key in keys.items()}
    commitments = {seat: sha256(b"claimcourt watermark key\n" + key).hexdigest() for seat, key in keys.items()}
    assert watermark["version"] == 1 and watermark["commitments"] == commitments, "commitments"
    for move in (one for one in select(entries, kind="move") if "erased" not in one):
        mark, text = move["mark"], move["text"]
        assert mark["of"] == "text" or move["argument"] in text, "argument"
        if mark["of"] == "frame":
            before, _, after = text.rpartition(move["argument"]) if move["argument"] else (text, "", "")
            pairs = word_pairs(before) | word_pairs(after)
        else:
            pairs = word_pairs({"text": text, "argument": move.get("argument")}[mark["of"]])
        digests = [blake2b(pair.encode(), key=keys[move["seat"]], digest_size=6).digest() for pair in pairs]
        total = sum(NormalDist().inv_cdf((int.from_bytes(digest, "big") + 0.5) / 2**48) for digest in digests)
        assert mark["pairs"] == len(pairs) and abs(mark["z"] - M * total / sqrt(len(pairs) or 1)) <= 10, "mark"
