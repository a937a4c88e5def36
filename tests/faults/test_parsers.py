import csv
import io
import json
from contextlib import suppress
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

import claimcourt.provenance.rulings
from claimcourt.errors import ClaimcourtError
from claimcourt.pipeline.inputs.claimfiles import read_claims
from claimcourt.pipeline.inputs.claims import Unreadable
from claimcourt.pipeline.llm.chat import Reply
from claimcourt.pipeline.llm.replies import UnusableError, opinion, rewording, texts
from claimcourt.provenance.audit import audit
from claimcourt.provenance.bundle import read_bundle
from claimcourt.provenance.keys import read_public_keys
from claimcourt.provenance.witness import read_checkpoint

RULINGS = Path(claimcourt.provenance.rulings.__file__).parent
BUNDLE = json.loads((RULINGS / "v1-sample.json").read_text("utf-8"))
KEYS = read_public_keys(RULINGS / "v1-sample.pub")
NOTE = BUNDLE["checkpoint"]
SPELLINGS = {"supported": "SUPPORTED", "refuted": "REFUTED"}
CITED = [{"exhibit": "E1", "stance": "REFUTED", "quote": "not free"}]
REPLY = {"citations": CITED, "verdict": "REFUTED", "confidence": 95, "rewording": "It is not free.", "argument": "No."}
TABLES = {
    "claims.csv": b'id,claim,sources,context\r\n1,"Yes, it runs.",ferry;tower,\r\n2,It is free.,"[""a""]",Yes.\r\n',
    "claims.tsv": b"Title\n\nid\tclaim\tnote\n1\tThe ferry runs.\tx\n",
    "claims.json": b'{"rows": [{"id": 1, "claim": "It runs.", "sources": [{"year": 2024}]}, "It is free."]}',
    "claims.jsonl": b'{"id": 1, "claim": "It runs.", "context": ["Yes."]}\n{"claim": "It is free.", "sources": "a"}\n',
    "claims.txt": b"The ferry runs.\nclaim\nIt is free.\n",
}

MARKS = [
    *"{}[]\",:;|\t\r\n\\\0'-+=#/* \x1f\x85\u2028\ufeff—",
    "null",
    "NaN",
    "1e999",
    "9" * 5000,
    "\\ud800",
    "[" * 2000,
]
PIECES = st.sampled_from([*MARKS, "claim", "```", "</think>"]).map(str.encode) | st.binary(max_size=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | st.sampled_from(MARKS),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*CITED[0], "", "a"]), inner, max_size=3)
    ),
    max_leaves=5,
)
LETTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff") | st.sampled_from(',;|\t"\r\n')
CLAIMS = st.lists(st.text(LETTERS, max_size=20).map(lambda text: f"It {text} runs."), min_size=1, max_size=5)


@st.composite
def damaged(draw, data):
    """The bytes with a few short runs replaced, and perhaps cut off."""
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(PIECES) + data[start + draw(st.sampled_from([0, 0, 1, 1, 3, 12, len(data)])) :]
    return data


def saved(name, data):
    Path(name).write_bytes(data)
    return Path(name)


def assert_claims_or_refusal(path):
    with suppress(ClaimcourtError):
        for row in read_claims(path):
            assert row.id.encode()
            assert row.problem if isinstance(row, Unreadable) else b"\0" not in row.text.encode()


def assert_answer_or_complaint(reply):
    with suppress(UnusableError):
        found = opinion(reply, SPELLINGS)
        assert found.verdict in SPELLINGS.values() and 0 <= found.confidence <= 1
        assert all(b"\0" not in text.encode() for text in (found.argument, *(one.quote for one in found.citations)))
    with suppress(UnusableError):
        assert rewording(reply).encode()
    with suppress(UnusableError):
        assert all(texts(reply, "citations"))


@given(damaged(json.dumps(BUNDLE).encode()))
def test_a_damaged_bundle_is_refused_or_fails_or_says_the_same(data):
    with suppress(ClaimcourtError):
        result = audit(read_bundle(saved("bundle.json", data)), KEYS)
        assert result.entries == (BUNDLE["entries"] if result.intact else [])


@given(st.dictionaries(st.sampled_from([*BUNDLE, "watermark_keys"]), VALUES, min_size=1))
def test_a_bundle_of_any_values_is_refused_or_fails(bundle):
    with suppress(ClaimcourtError):
        assert not audit(read_bundle(saved("bundle.json", json.dumps(bundle).encode())), KEYS).intact


@given(damaged(NOTE.encode()))
def test_a_damaged_checkpoint_is_refused_or_unsigned_or_says_the_same(data):
    with suppress(ClaimcourtError):
        note = read_checkpoint(saved("checkpoint", data))
        with suppress(ValueError):  # how a note is refused
            assert KEYS[0].open(note) == KEYS[0].open(NOTE)


@given(st.sampled_from(["\n", "\r\n", "\n\n", " \n"]), st.sampled_from(["", "  ", "\t"]), st.booleans())
def test_a_checkpoint_survives_mail_and_editors(line_end, indent, marked):
    text = "".join(indent + line + line_end for line in NOTE.splitlines())
    assert read_checkpoint(saved("checkpoint", text.encode("utf-8-sig" if marked else "utf-8"))) == NOTE


@given(st.sampled_from([*TABLES]).flatmap(lambda name: st.tuples(st.just(name), damaged(TABLES[name]))), st.booleans())
def test_a_damaged_table_gives_rows_or_a_refusal(file, named):
    name, data = file
    assert_claims_or_refusal(saved(name if named else "stdin", data))


@given(st.lists(st.dictionaries(st.sampled_from(["claim", "id", "sources", "context", " Claim"]), VALUES), max_size=3))
@example([{"id": " "}])
def test_a_row_of_any_values_is_a_claim_or_an_error_row(rows):
    path = saved("claims.jsonl", "\n".join(map(json.dumps, [*rows, {"claim": "It runs."}])).encode())
    assert len(list(read_claims(path))) == len(rows) + 1
    assert_claims_or_refusal(path)


@given(CLAIMS, st.sampled_from(",;\t|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.booleans())
def test_claims_come_back_from_a_csv_file(claims, separator, quoting, marked):
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows([("id", "claim"), *enumerate(claims)])
    path = saved("claims.csv", text.getvalue().encode("utf-8-sig" if marked else "utf-8"))
    assert [(int(row.id), row.text) for row in read_claims(path)] == list(enumerate(claims))


@given(CLAIMS, st.sampled_from(["claims.json", "claims.jsonl", "stdin"]), st.booleans())
def test_claims_come_back_from_json(claims, name, escaped):
    rows = [json.dumps({"id": number, "claim": claim}, ensure_ascii=escaped) for number, claim in enumerate(claims)]
    path = saved(name, (f"[{','.join(rows)}]" if name == "claims.json" else "\n".join(rows)).encode())
    assert [(int(row.id), row.text) for row in read_claims(path)] == list(enumerate(claims))


@given(damaged(json.dumps(REPLY).encode()), st.booleans())
def test_a_damaged_reply_is_read_or_complained_of(data, cut_off):
    assert_answer_or_complaint(Reply(data.decode(errors="surrogateescape"), 1, 1, cut_off))


@given(st.dictionaries(st.sampled_from([*REPLY]), VALUES, min_size=1))
def test_a_reply_of_any_values_is_read_or_complained_of(changes):
    assert_answer_or_complaint(Reply(json.dumps(REPLY | changes), 1, 1))
