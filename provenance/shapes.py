"""Hold entries that come from a bundle or the database to their types, so that no later code has to doubt them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, NotRequired, get_args, get_origin, is_typeddict

from claimcourt.provenance.entries import Entry
from claimcourt.provenance.record import entry_name

_Test = Callable[[Any], str | None]  # what is wrong with a value, in words that follow its field's name

_KINDS = {get_args(one.__annotations__["kind"])[0]: one for one in get_args(Entry)}
_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}
_NAMES[NoneType] = "null"


def malformation(entries: Sequence[Any]) -> str | None:
    """The first thing that is wrong, if any. Kinds and fields that this release doesn't know are let through."""
    for number, entry in enumerate(entries):
        if not isinstance(entry, dict) or not all(isinstance(entry.get(name), str) for name in ("kind", "id")):
            return f"entry {number} should be an object with a `kind` and an `id`"
        if entry["kind"] in _KINDS and (problem := _test(_KINDS[entry["kind"]])(entry)):
            return f"in {entry_name(number, entry)}, {problem.lstrip('.')}"
    kinds = [entry["kind"] for entry in entries]
    if kinds != ["review"] and kinds[:1] + kinds[-1:] != ["header", "ruling"]:
        return "a record should begin with its header and end with its ruling"
    return None


@cache
def _test(shape: Any) -> _Test:
    """Made once for each type, since a whole log's audit goes through millions of values."""
    origin, parts = get_origin(shape), get_args(shape)
    if shape is Any or origin in (Literal, Annotated):
        return lambda _: None
    if origin is NotRequired or hasattr(shape, "__supertype__"):
        return _test(parts[0] if parts else shape.__supertype__)
    if is_typeddict(shape):
        tests = {name: _test(one) for name, one in shape.__annotations__.items()}
        return _holding(dict, tests.get, sorted(shape.__required_keys__))
    if origin in (list, dict):
        return _holding(origin, lambda _: _test(parts[-1]))
    if parts:  # a union
        return lambda value: _test(parts[0])(value) if all(_test(one)(value) for one in parts) else None
    return lambda value: None if type(value) is shape else f" should be {_NAMES[shape]}"


def _holding(holder: Any, test_for: Callable[[Any], _Test | None], required: Sequence[str] = ()) -> _Test:
    def test(value: Any) -> str | None:
        if type(value) is not holder:
            return f" should be {_NAMES[holder]}"
        for key, part in value.items() if holder is dict else enumerate(value):
            if (own := test_for(key)) and (problem := own(part)):
                return f".{key}{problem}"
        return next((f".{name} is missing" for name in required if name not in value), None)

    return test
