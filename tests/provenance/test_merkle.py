import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcourt.provenance import merkle
from claimcourt.provenance.notes import Checkpoint, PublicKey, SigningKey

decode = base64.b64decode


def cases(folder, name):
    return [json.loads(line) for line in (folder / "merkle" / name).read_text("utf-8").splitlines()]


def proof(case):
    return [decode(node) for node in case["proof"] or ()]


@given(st.integers(1, 70), st.data())
def test_proofs_verify_for_their_own_leaf_and_tree_only(size, data):
    leaves = [merkle.leaf_hash(bytes([n])) for n in range(size)]
    tree, index = merkle.in_memory(leaves), data.draw(st.integers(0, size - 1))
    root, old_root = merkle.root(tree, size), merkle.root(tree, index + 1)
    inclusion, consistency = merkle.inclusion_proof(tree, index, size), merkle.consistency_proof(tree, index + 1, size)
    assert merkle.verify_inclusion(leaves[index], index, size, inclusion, root)
    assert not merkle.verify_inclusion(merkle.leaf_hash(b"other"), index, size, inclusion, root)
    assert merkle.verify_consistency(index + 1, size, old_root, root, consistency)
    assert not merkle.verify_consistency(index + 1, size, merkle.leaf_hash(b"other"), root, consistency)


def test_published_inclusion_cases(public_data):
    for c in cases(public_data, "inclusion.jsonl"):
        held = merkle.verify_inclusion(decode(c["leafHash"]), c["leafIdx"], c["treeSize"], proof(c), decode(c["root"]))
        assert held != c["wantErr"], c["case"]


def test_published_consistency_cases(public_data):
    for c in cases(public_data, "consistency.jsonl"):
        held = merkle.verify_consistency(c["size1"], c["size2"], decode(c["root1"]), decode(c["root2"]), proof(c))
        assert held != c["wantErr"], c["case"]


def test_published_roots(public_data):
    vectors = json.loads((public_data / "merkle" / "roots.json").read_text())
    tree = merkle.in_memory([merkle.leaf_hash(bytes.fromhex(leaf)) for leaf in vectors["leaf_inputs_hex"]])
    assert [merkle.root(tree, size).hex() for size in range(9)] == vectors["root_hex_by_tree_size"]


def test_published_note_and_checkpoint(public_data):
    key, note, checkpoint = (
        (public_data / "merkle" / f"example.{kind}").read_text("utf-8") for kind in ("vkey", "note", "checkpoint")
    )
    assert PublicKey.parse(key.strip()).open(note) == "This is an example message.\n"
    assert Checkpoint.parse(checkpoint).size == 20852163


def test_a_note_opens_only_unchanged_and_with_its_own_key():
    key = SigningKey.generate()
    note = key.sign("text\n")
    assert key.public.open(note) == "text\n"
    with pytest.raises(ValueError, match="does not match"):
        key.public.open(note.replace("text", "test"))
    with pytest.raises(ValueError, match="no signature"):
        SigningKey.generate().public.open(note)
