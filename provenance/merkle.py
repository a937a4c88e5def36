"""The Merkle tree of RFC 9162, section 2.1, as pure functions."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence

Subtree = Callable[[int, int], bytes]
"""The hash of the `size` leaves from `start`, where `size` is a power of two."""

HASH_BYTES = 32


def leaf_hash(data: bytes) -> bytes:
    return hashlib.sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\x01" + left + right).digest()


def in_memory(leaves: Sequence[bytes]) -> Subtree:
    def subtree(start: int, size: int) -> bytes:
        half = size // 2
        return node_hash(subtree(start, half), subtree(start + half, half)) if half else leaves[start]

    return subtree


def root(subtree: Subtree, size: int, start: int = 0) -> bytes:
    """Section 2.1.1."""
    if size == 0:
        return hashlib.sha256().digest()
    if size.bit_count() == 1:
        return subtree(start, size)
    left = _left_size(size)
    return node_hash(subtree(start, left), root(subtree, size - left, start + left))


def inclusion_proof(subtree: Subtree, index: int, size: int, start: int = 0) -> list[bytes]:
    """Section 2.1.3.1."""
    if size == 1:
        return []
    left = _left_size(size)
    if index < left:
        return [*inclusion_proof(subtree, index, left, start), root(subtree, size - left, start + left)]
    return [*inclusion_proof(subtree, index - left, size - left, start + left), subtree(start, left)]


def verify_inclusion(leaf: bytes, index: int, size: int, proof: Sequence[bytes], expected_root: bytes) -> bool:
    """Section 2.1.3.2."""
    if not 0 <= index < size or len(leaf) != HASH_BYTES:
        return False
    sides = _sibling_is_left(index, size - 1)
    if len(sides) != len(proof):
        return False
    for on_left, sibling in zip(sides, proof, strict=True):
        leaf = node_hash(sibling, leaf) if on_left else node_hash(leaf, sibling)
    return leaf == expected_root


def consistency_proof(subtree: Subtree, old_size: int, size: int, start: int = 0) -> list[bytes]:
    """Section 2.1.4.1."""
    if old_size == size:
        return [root(subtree, size, start)] if start else []
    left = _left_size(size)
    if old_size <= left:
        return [*consistency_proof(subtree, old_size, left, start), root(subtree, size - left, start + left)]
    return [*consistency_proof(subtree, old_size - left, size - left, start + left), subtree(start, left)]


def verify_consistency(old_size: int, size: int, old_root: bytes, new_root: bytes, proof: Sequence[bytes]) -> bool:
    """Section 2.1.4.2. An empty tree is consistent with anything, so a proof from one is refused."""
    if not 0 < old_size <= size:
        return False
    if old_size == size:
        return not proof and old_root == new_root
    path = [old_root, *proof] if old_size.bit_count() == 1 else list(proof)
    node, last = old_size - 1, size - 1
    while node & 1:
        node, last = node >> 1, last >> 1
    sides = _sibling_is_left(node, last)
    if len(path) != len(sides) + 1:
        return False
    old = new = path[0]
    for on_left, sibling in zip(sides, path[1:], strict=True):
        if on_left:
            old = node_hash(sibling, old)
        new = node_hash(sibling, new) if on_left else node_hash(new, sibling)
    return old == old_root and new == new_root


def _left_size(size: int) -> int:
    """The largest power of two below `size`."""
    return 1 << (size - 1).bit_length() - 1


def _sibling_is_left(node: int, last: int) -> list[bool]:
    """Climb from `node` to the root. The last node of a level may have no sibling, and then just moves up."""
    sides = []
    while last:
        if node & 1 or node < last:
            sides.append(bool(node & 1))
        node, last = node >> 1, last >> 1
    return sides
