"""Puts numbers, rates and dates into words."""

from datetime import date
from fractions import Fraction

from smoking_eval.tasks.smoking.cohort.facts import Quantity, Rate
from smoking_eval.tasks.smoking.cohort.phrasebook import Writer, table

_SPOKEN_VOICES = ("prose", "interview", "hard_prose")


def number(writer: Writer, value: Fraction | int) -> str:
    """Digits, or now and then words where the voice is a spoken one."""
    if (
        value.denominator == 1
        and 0 < value < 100
        and writer.voice in _SPOKEN_VOICES
        and writer.dice.chance(0.18)
    ):
        small, tens = (table("numbers")[name][0].split() for name in ("small", "tens"))
        ten, unit = divmod(int(value), 10)
        return (
            small[int(value) - 1] if value < 20 else tens[ten - 2] + (f"-{small[unit - 1]}" if unit else "")
        )
    return _digits(value)


def quantity(writer: Writer, amount: Quantity) -> str:
    if amount.kind == "range":
        return writer.say("range", low=_digits(amount.low), high=_digits(amount.high))
    if amount.kind == "lower_bound" and writer.voice != "interview" and writer.dice.chance(0.25):
        return writer.say("open_ended", n=_digits(amount.low))
    return writer.say(amount.kind, n=number(writer, amount.low))


def rate(writer: Writer, smoked: Rate) -> str:
    amount = smoked.amount
    plural = "s" if amount.high > 1 else ""
    if amount.kind == "range":
        return writer.say(smoked.unit, n=quantity(writer, amount), s=plural)
    if smoked.unit == "packs_a_day" and amount.low < 2:
        words = writer.say(f"packs_{int(amount.low * 100)}")
    else:
        words = writer.say(smoked.unit, n=number(writer, amount.low), s=plural)
    return writer.say(amount.kind, n=words)


def month_name(day: date) -> str:
    return table("numbers")["months"][0].split()[day.month - 1]


def calendar(writer: Writer, wording: str, day: date) -> str:
    month = month_name(day)
    return writer.say(
        wording,
        year=day.year,
        yy=f"{day.year % 100:02}",
        month=month,
        mon=month[:3],
        m=day.month,
        mm=f"{day.month:02}",
        d=day.day,
        dd=f"{day.day:02}",
    )


def _digits(value: Fraction | int) -> str:
    return f"{float(value):g}"
