"""What a page's own style sheets do to an element: hide it, show it again, raise it or strike it out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

Rank = tuple[bool, tuple[int, ...]]  # whether it is important, and how specific

_HIDING = {
    "display": re.compile(r"none"),
    "visibility": re.compile(r"hidden|collapse"),
    **dict.fromkeys(("opacity", "font-size"), re.compile(r"0(?![.\d])")),
    **dict.fromkeys(("left", "top", "text-indent"), re.compile(r"-\d{4}")),
}
_STRIKING = dict.fromkeys(("text-decoration", "text-decoration-line"), re.compile(r".*line-through"))
_INHERITED = ("visibility", "font-size")  # so what is inside may have its own
_ANIMATED = dict.fromkeys(("animation", "animation-name", "transition"), re.compile(r"(?!none)"))
_WATCHED = _HIDING | _STRIKING | _ANIMATED | {"vertical-align": re.compile(r"super|[1-9]\d%")}
_RULE = re.compile(r"([^{}]*)([{}])")
_MOST_RULES = 200
_INLINE = (10**6,)


class Styles:
    def __init__(self, page: Any) -> None:
        self._values: dict[Any, dict[str, tuple[Rank, str]]] = {}
        rules = list(enumerate(_rules(" ".join(style.text or "" for style in page.iter("style")))))
        # Within @media, a rule may show what is hidden elsewhere, but hides it only from some.
        acting = [
            rule
            for rule in rules
            if not rule[1][2] and any(_acts(*one) for one in rule[1][1] if one[0] not in _ANIMATED)
        ][:_MOST_RULES]
        for number, (selectors, stated, _) in acting:
            self._apply(page, number, selectors, stated)
        names = {word for one in self._values for word in (one.tag, one.get("id"), *one.get("class", "").split())}
        inherited = {name for one in self._values.values() for name in _INHERITED if name in one}
        undoing = (
            (number, selectors, [one for one in stated if one[0] in _ANIMATED or not _acts(*one)])
            for number, (selectors, stated, _) in rules
            if not names.isdisjoint(re.findall(r"[\w-]+", selectors)) or inherited.intersection(dict(stated))
        )
        for rule in [rule for rule in undoing if rule[2]][:_MOST_RULES]:
            self._apply(page, *rule)

    def hides(self, element: Any) -> bool:
        """What is clear only until it has faded in is not hidden."""
        own = self._of(element)
        acting = {name for name, value in own.items() if _acts(name, value)}
        return bool((acting - ({"opacity"} if acting & _ANIMATED.keys() else set())) & _HIDING.keys())

    def shown_within(self, element: Any) -> list[Any]:
        """Of one that is hidden: the outermost of those inside it that show themselves again."""
        hiding = {name for name, value in self._of(element).items() if name in _HIDING and _acts(name, value)}
        if not hiding or not hiding.issubset(_INHERITED):
            return []
        found = {
            one: None for one in element.iterdescendants() if hiding <= self._of(one).keys() and not self.hides(one)
        }
        return [one for one in found if found.keys().isdisjoint(one.iterancestors())]

    def displays(self, element: Any) -> bool:
        return not _acts("display", self._of(element).get("display", "none"))

    def strikes(self, element: Any) -> bool:
        return any(_acts(name, value) for name, value in self._of(element).items() if name in _STRIKING)

    def raises(self, element: Any) -> bool:
        return _acts("vertical-align", self._of(element).get("vertical-align", ""))

    def _of(self, element: Any) -> dict[str, str]:
        values = self._values.get(element)
        if own := element.get("style"):
            values = dict(values or {})
            _cascade(values, _INLINE, _declarations(own))
        return {name: value for name, (_, value) in values.items()} if values else {}

    def _apply(self, page: Any, number: int, selectors: str, stated: list[tuple[str, str]]) -> None:
        from cssselect import HTMLTranslator, SelectorError, parse

        with suppress(SelectorError, RecursionError):
            for selector in (one for one in parse(selectors) if not one.pseudo_element):
                for element in page.xpath(HTMLTranslator().selector_to_xpath(selector)):
                    _cascade(self._values.setdefault(element, {}), (*selector.specificity(), number), stated)


def _cascade(values: dict[str, tuple[Rank, str]], weight: tuple[int, ...], stated: list[tuple[str, str]]) -> None:
    for name, value in stated:
        rank = "!important" in value, weight
        if name not in values or rank >= values[name][0]:
            values[name] = rank, value


def _acts(name: str, value: str) -> bool:
    return bool(_WATCHED[name].match(value))


def _declarations(text: str) -> list[tuple[str, str]]:
    pairs = (one.partition(":") for one in text.lower().split(";"))
    return [(name.strip(), value.strip()) for name, _, value in pairs if name.strip() in _WATCHED]


def _rules(sheets: str) -> Iterator[tuple[str, list[tuple[str, str]], bool]]:
    """The selectors and declarations of each, and whether it is within another, such as @media."""
    opened: list[str] = []
    for text, brace in _RULE.findall(re.sub(r"/\*.*?(?:\*/|\Z)", "", sheets, flags=re.S) + "{"):
        if brace == "{":
            opened.append(text.rpartition(";")[2])
        elif opened:
            selectors = opened.pop()
            if (stated := _declarations(text)) and not (opened and "print" in opened[0]):
                yield selectors, stated, bool(opened)
