"""Scales, currencies and measures, as claims and tables write them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

PERCENT, POINTS, TIMES, DATE = "percent", "points", "times", "date"


def _spellings(listing: str) -> dict[str, str]:
    """From "name: spelling, spelling; name: ..."."""
    groups = (group.split(":") for group in listing.split(";"))
    return {one.strip(): name.strip() for name, spelt in groups for one in spelt.split(",")}


def _any_of(spellings: Any) -> str:
    """Words match in any case. Symbols don't, since mW is not MW."""
    longest_first = sorted(spellings, key=len, reverse=True)
    return "|".join(f"(?i:{re.escape(s)})" if len(s) > 3 and s.islower() else re.escape(s) for s in longest_first)


_SCALES = _spellings("""3: thousand, thousands, k, K, '000, '000s, ’000, 000s;
    6: million, millions, mn, mln, mio, MM, M; 9: billion, billions, bn, bln, B; 12: trillion, trillions, tn;
    -2: cent, cents""")
_CODES = "USD EUR GBP CHF JPY SEK NOK DKK CAD AUD NZD HKD SGD INR CNY PLN CZK BRL MXN ZAR KRW"
_CURRENCY_SIGNS = {code: code for code in _CODES.split()} | _spellings(
    "dollar: $; USD: US$; CAD: C$, CA$; AUD: A$, AU$; NZD: NZ$; HKD: HK$; EUR: €; GBP: £; JPY: ¥; INR: ₹"
)
_CURRENCIES = _CURRENCY_SIGNS | _spellings("""dollar: dollar, dollars; USD: us dollars, u.s. dollars; EUR: euro, euros;
    CAD: canadian dollars; AUD: australian dollars; GBP: pounds, pounds sterling, sterling; JPY: yen, japanese yen;
    CHF: francs, swiss francs; SEK: kronor, swedish kronor; NOK: norwegian kroner; DKK: danish kroner; INR: rupees;
    CNY: yuan, renminbi; peso: pesos; KRW: won; ZAR: rand; TRY: lira; PLN: zloty, zlotys; BRL: reais; RUB: roubles""")
_DOLLARS = {"USD", "CAD", "AUD", "NZD", "HKD", "SGD"}
# pint's name for each. It would also take "in", "a" and "at" for units, so the spellings are listed.
_MEASURES = _spellings("""percent: %, percent, per cent, pct, pc;
    points: percentage points, percentage point, percentage-point, pp, ppt;
    basis_points: basis points, basis point, bps, bp; times: times, x, ×, fold;
    mm: mm, millimetres, millimeters; cm: cm, centimetres, centimeters; meter: metre, metres, meter, meters;
    km: km, kilometre, kilometres, kilometer, kilometers; inch: inch, inches; foot: ft, feet, foot;
    mile: mi, mile, miles; nautical_mile: nautical miles; gram: g, gram, grams; mg: mg, milligrams;
    kg: kg, kilo, kilos, kilogram, kilograms; tonne: t, tonne, tonnes, tons, metric tons; kilotonne: kt, kilotonnes;
    megatonne: Mt, megatonnes; lb: lb, lbs; ml: ml, mL, millilitres, milliliters;
    liter: l, L, litre, litres, liter, liters; gallon: gallons; megaliter: ML, megalitres;
    m**3: m³, m3, cubic metres, cubic meters; m**2: m², m2, sq m, square metres, square meters;
    km**2: km², km2, sq km, square kilometres, square kilometers; mile**2: sq mi, square miles;
    foot**2: sq ft, square feet; hectare: ha, hectare, hectares; acre: acre, acres; W: W, watt, watts;
    kW: kW, kilowatt, kilowatts; MW: MW, megawatt, megawatts; GW: GW, gigawatt, gigawatts; hp: hp, horsepower;
    Wh: Wh, watt-hours; kWh: kWh, kilowatt-hours, kilowatt hours, kilowatt-hour;
    MWh: MWh, megawatt-hours, megawatt hours; GWh: GWh, gigawatt-hours, gigawatt hours;
    TWh: TWh, terawatt-hours, terawatt hours; second: sec, seconds; minute: min, mins, minutes; hour: h, hr, hrs, hours;
    kph: km/h, kph, kilometres per hour, kilometres an hour, kilometers per hour;
    mph: mph, miles per hour, miles an hour;
    N*m: Nm; volt: V, volts; Ah: Ah; rpm: rpm; bar: bar; psi: psi; knot: knots;
    degC: °C, degrees celsius, degrees; degF: °F, degrees fahrenheit; MB: MB; GB: GB; TB: TB""")

SCALE, CURRENCY_SIGN, CURRENCY, MEASURE = map(_any_of, (_SCALES, _CURRENCY_SIGNS, _CURRENCIES, _MEASURES))
_IN_LABEL = re.compile(
    rf"(?<![^\W\d])(?P<prefix>[kKmMT])?(?P<currency>{CURRENCY})(?: ?(?P<short>m|k|bn|M|000s?))?(?!\w)"
    rf"|(?<![\w'’/])(?:(?P<scale>{SCALE})|(?P<measure>{MEASURE})|(?<=\()(?P<metres>m)(?=\)))(?![\w'’])|(?P<sign>%)"
)
_PREFIXES = {"k": 3, "K": 3, "T": 3, "m": 6, "M": 6, "bn": 9, "000": 3, "000s": 3}


@dataclass(frozen=True)
class Unit:
    """`scale` is a power of ten."""

    scale: int | None = None
    currency: str | None = None
    measure: str | None = None

    def __bool__(self) -> bool:
        return self != Unit()

    def __str__(self) -> str:
        scale = {3: "thousand", 6: "million", 9: "billion", 12: "trillion", -2: "hundredths of"}.get(self.scale or 0)
        measure = {
            PERCENT: "%",
            POINTS: "percentage points",
            "degC": "°C",
            "degF": "°F",
            DATE: None,
            "meter": "m",
            "tonne": "tonnes",
        }.get(self.measure or "", self.measure)
        return " ".join(filter(None, (scale, "dollars" if self.currency == "dollar" else self.currency, measure)))

    @property
    def factor(self) -> Decimal:
        return Decimal(10) ** (self.scale or 0)

    @property
    def is_relative(self) -> bool:
        return self.measure in (PERCENT, POINTS, TIMES)


def unit_of(scale: str | None, currency: str | None, measure: str | None) -> Unit:
    power, name = _named(_SCALES, scale), _named(_MEASURES, measure)
    if name == "basis_points":
        return Unit(-2, None, POINTS)
    return Unit(int(power) if power else None, _named(_CURRENCIES, currency), name)


def stated_unit(label: str) -> tuple[Unit, str]:
    """What a header or caption says of its figures, and the rest of it."""
    if re.search(r"\bpence\b", label):
        return Unit(-2, "GBP"), label
    scale = currency = measure = None
    for found in (stated := [one for one in _IN_LABEL.finditer(label) if _is_meant(one, label)]):
        unit = unit_of(found["scale"], found["currency"], found["measure"] or found["sign"])
        scale = scale or unit.scale or _PREFIXES.get(found["prefix"] or found["short"] or "")
        currency, measure = currency or unit.currency, measure or unit.measure or (found["metres"] and "meter")
    for found in stated:
        label = f"{label[: found.start()]}{' ' * len(found[0])}{label[found.end() :]}"
    return Unit(scale, currency, None if currency and measure != PERCENT else measure), label


def same_currency(one: str | None, other: str | None) -> bool:
    return one == other or ("dollar" in (one, other) and bool({one, other} & _DOLLARS))


def converted(value: Decimal, source: str, target: str) -> Decimal | None:
    """None if they measure different things."""
    if source == target:
        return value
    if {source, target} & {PERCENT, POINTS, TIMES, DATE}:
        return None
    quantity = _registry().Quantity(float(value), source)
    return Decimal(f"{quantity.to(target).magnitude:.12g}") if quantity.is_compatible_with(target) else None


def _is_meant(found: re.Match[str], label: str) -> bool:
    """A lone letter is a unit only in brackets, though "(B)" alone is likelier a footnote."""
    before = label[: found.start()]
    if len(found[0]) == 1 and found[0].isalpha():
        is_footnote = found[0] in "bB" and before.endswith("(")
        return before.count("(") > before.count(")") and not is_footnote
    return found[0].lower() not in ("times", "min") or before.endswith("(")


def _named(names: dict[str, str], spelling: str | None) -> str | None:
    return names.get(spelling) or names.get(spelling.lower()) if spelling else None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
