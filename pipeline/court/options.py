"""From what a user asks of the court, in a call or in `config.toml`, to its rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from claimcourt.errors import InputError
from claimcourt.pipeline.court.protocols import PROTOCOLS
from claimcourt.pipeline.court.rules import Rules, thrifty
from claimcourt.pipeline.court.seats import LOCAL_SEATS, MOST_SEATS, Seat, local_reader, reader_names
from claimcourt.pipeline.court.topology import connectivity
from claimcourt.pipeline.llm.providers import FORMS, settings_for
from claimcourt.pipeline.llm.settings import require_number

TOPOLOGIES = ("full", "chain", "star", "tree")
LLM_SEAT = "llm"  # the name of a model that is given without one
_REFEREE_WEIGHT = 2.0  # more than the usual seats together, or they could have its reading left out
_LIMITS = {"quorum": MOST_SEATS, "concurrency": 256, "max_tokens": 10**12}


class CourtOptions(TypedDict, total=False):
    """Each defaults to `config.toml`'s. `seats` is "auto", a number, or names, `Seat`s and llama-index `LLM`s.

    `llm` is a language model to ask about claims whose confidence is below `llm_below`: what `--llm` takes, a `Seat`
    or an `LLM`.
    """

    protocol: str | None
    seats: str | int | Sequence[Any] | None
    topology: str | None
    sparse: bool | None
    gate: bool | None
    quorum: int | None
    concurrency: int | None
    max_tokens: int | None
    watermark: bool | None
    figures: bool | None
    defences: bool | None
    tolerate: int | None
    llm: Any
    llm_below: float | None


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are set, with choices in their usual spelling."""
    if unknown := sorted(options.keys() - CourtOptions.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if choices := {"protocol": PROTOCOLS.all, "topology": TOPOLOGIES}.get(name):
            given[name] = str(value).strip().lower().replace("_", "-").replace(" ", "-")
            if given[name] not in choices:
                raise InputError(f"There is no {name} {value!r}. Choose one of: {', '.join(choices)}.")
        elif name == "tolerate":
            require_number(name, value, int, 0, 1000)
        elif name == "llm_below":
            require_number(name, value, float, 0, 1)
        elif name in _LIMITS:
            require_number(name, value, int, 1, _LIMITS[name])
        elif name not in ("seats", "llm") and not isinstance(value, bool):
            raise InputError(f"`{name}` should be true or false.")
    return given


def arranged(
    rules: Rules, options: Mapping[str, Any], defined: Mapping[str, Sequence[Seat]], on_call: Any = None
) -> Rules:
    """`defined` holds the seats of `config.toml`, which sit unless `seats` says otherwise.

    `on_call` is that file's own `llm`, which must not come to hear every claim because a run asks for another, or none.
    """
    protocol, topology = options.get("protocol", rules.protocol), options.get("topology", rules.topology)
    referee = referee_for(options.get("llm", "none"), defined)
    apart = str(on_call or "").strip().casefold()
    seated = {name: group for name, group in defined.items() if name != apart and list(group) != [referee]}
    sparse, wanted = options.get("sparse", False), options.get("seats", list(seated) or None)
    nameable = {**defined, referee.name: [referee]} if referee else defined
    defined = seated if str(wanted).strip().isdecimal() else nameable
    usual = wanted is None and (protocol, topology) == (rules.protocol, rules.topology)
    automatic = str(wanted).strip().lower() == "auto" or (wanted is None and protocol != rules.protocol)
    seats = LOCAL_SEATS if automatic else rules.seats if wanted is None else _seats(wanted, defined)
    tolerate, defences = options.get("tolerate", 0), options.get("defences", True)
    if referee and any(seat.name == referee.name for seat in seats):  # it sits, and so hears every claim
        referee = None
    if referee and tolerate:
        raise InputError(f"With `tolerate`, no one model may have the last word. Name {referee.name!r} in `seats`.")
    if tolerate:
        seats = LOCAL_SEATS[: 3 * tolerate + 1] if automatic or wanted is None else seats
        _require_tolerance(tolerate, seats, topology, defences)
    if topology != "full" and len(seats) < 2:
        raise InputError(f"A {topology} needs two seats or more. Add some to `seats`.")
    if options.get("quorum", 1) > len(seats):
        raise InputError(f"`quorum` is {options['quorum']}, and the court has {len(seats)} seats. Lower it.")
    # Whoever names seats or a protocol expects a debate. And the first seat can't speak for another's corpus.
    gate = options.get("gate", usual or sparse) and not any(seat.corpus for seat in seats)
    return replace(
        thrifty(rules) if sparse else rules,
        protocol=protocol,
        topology=topology,
        sparse=sparse,
        seats=seats,
        gate=gate,
        gate_chooses_seats=automatic and not tolerate,
        quorum=max(options.get("quorum", 0), 2 * tolerate + 1) if tolerate else options.get("quorum"),
        defences=defences,
        tolerate=tolerate,
        watermark=options.get("watermark", True),
        figures=options.get("figures", True) and all(seat.name != "figures" for seat in seats),
        referee=referee and replace(referee, weight=referee.weight or _REFEREE_WEIGHT),
        refer_below=options.get("llm_below", rules.refer_below),
    )


def referee_for(wanted: Any, defined: Mapping[str, Sequence[Seat]]) -> Seat | None:
    if str(wanted).strip().lower() == "none":
        return None
    if hasattr(wanted, "chat"):
        return Seat(LLM_SEAT, llm=wanted)
    seats = [wanted] if isinstance(wanted, Seat) else defined.get(str(wanted).strip().casefold())
    if seats is None:
        if settings := settings_for(str(wanted)):
            return Seat(LLM_SEAT, **settings)
        raise InputError(f"`llm` should be {FORMS}, or the name of a [seat.NAME] in config.toml.")
    if len(seats) > 1 or not seats[0].is_llm or seats[0].corpus:
        raise InputError("`llm` should name one language model, with no `count` or `corpus`.")
    return seats[0]


def _require_tolerance(bad: int, seats: Sequence[Seat], topology: str, defences: bool) -> None:
    """The bounds are Pease, Shostak and Lamport's, and Dolev's."""
    what = f"To tolerate {bad} bad seat{'s' * (bad > 1)}"
    if not defences:
        raise InputError(f"{what} the court needs its defences. Leave out --no-defences, or --tolerate.")
    if len(seats) < 3 * bad + 1:
        remedy = "Add seats, or lower" if 3 * bad < MOST_SEATS else f"No court has more than {MOST_SEATS}, so lower"
        raise InputError(f"{what} takes {3 * bad + 1} seats, and this court has {len(seats)}. {remedy} `tolerate`.")
    if (paths := connectivity(topology, len(seats))) < 2 * bad + 1:
        raise InputError(
            f"{what}, any two seats need {2 * bad + 1} separate paths between them, and a {topology} has {paths}. "
            "Use the full topology."
        )


def _seats(wanted: Any, defined: Mapping[str, Sequence[Seat]]) -> tuple[Seat, ...]:
    if str(wanted).strip().isdecimal():
        count = int(str(wanted).strip()[:6])
        require_number("seats", count, int, 1, MOST_SEATS)
        # The usual seats fill any places that the user's own leave.
        own = [seat for group in defined.values() for seat in group]
        return (*own, *(seat for seat in LOCAL_SEATS if seat.name not in defined))[:count]
    if isinstance(wanted, str):
        wanted = [name for name in wanted.replace(";", ",").split(",") if name.strip()]
    items = wanted if isinstance(wanted, list | tuple) else [wanted]
    seats = tuple(seat for place, item in enumerate(items, 1) for seat in _seats_for(item, place, defined))
    if not 1 <= len(seats) <= MOST_SEATS:
        raise InputError(f"A court has 1 to {MOST_SEATS} seats, and this one has {len(seats)}. Change `seats`.")
    [(name, most)] = Counter(seat.name.casefold() for seat in seats).most_common(1)
    if most > 1:
        raise InputError(f"The seat {name!r} is named twice. Give each seat its own name.")
    return seats


def _seats_for(item: Any, place: int, defined: Mapping[str, Sequence[Seat]]) -> Sequence[Seat]:
    if isinstance(item, Seat):
        return [item]
    if hasattr(item, "chat"):
        return [Seat(f"llm-{place}", llm=item)]
    singly = {seat.name.casefold(): [seat] for group in (LOCAL_SEATS, *defined.values()) for seat in group}
    if found := (singly | dict(defined)).get(str(item).strip().casefold()):
        return found
    if plugin := local_reader(str(item).strip()):
        return [Seat(plugin.model)]
    known = ", ".join(dict.fromkeys([*defined, *reader_names()]))
    raise InputError(f"There is no seat {item!r}. Choose from: {known}. Or define it in config.toml as [seat.NAME].")
