"""Says in German or English what a calculation found."""

from typing import Literal

from placescout_catalog.statistics.calculation import Calculation
from placescout_catalog.statistics.metrics import Unit
from placescout_catalog.statistics.trend import Confidence, Direction

Language = Literal["de", "en"]

DIGITS = {Unit.SHOPS: 1, Unit.STARS: 2, Unit.PERCENT: 1, Unit.DAYS: 1}
CURRENCY_SIGNS = {"EUR": "€", "USD": "$", "GBP": "£", "MONEY": ""}
GERMAN_DIGITS = str.maketrans(",.", ".,")

AMOUNTS: dict[Language, dict[Unit, tuple[str, str]]] = {
    "de": {
        Unit.SHOPS: ("{} Laden", "{} Läden"),
        Unit.STARS: ("{} Stern", "{} Sterne"),
        Unit.PERCENT: ("{} %", "{} %"),
        Unit.DAYS: ("{} Tag", "{} Tage"),
    },
    "en": {
        Unit.SHOPS: ("{} shop", "{} shops"),
        Unit.STARS: ("{} star", "{} stars"),
        Unit.PERCENT: ("{}%", "{}%"),
        Unit.DAYS: ("{} day", "{} days"),
    },
}
DIRECTIONS: dict[Language, dict[Direction, str]] = {
    "de": {Direction.RISING: "Steigend", Direction.FALLING: "Fallend", Direction.STABLE: "Stabil"},
    "en": {Direction.RISING: "Rising", Direction.FALLING: "Falling", Direction.STABLE: "Stable"},
}
CONFIDENCES: dict[Language, dict[Confidence, str]] = {
    "de": {Confidence.LOW: "geringe", Confidence.MEDIUM: "mittlere", Confidence.HIGH: "hohe"},
    "en": {Confidence.LOW: "low", Confidence.MEDIUM: "medium", Confidence.HIGH: "high"},
}
TOO_LITTLE = {"de": "Zu wenige Daten", "en": "Too little data"}
FOR_A_TREND = {"de": "für einen Trend", "en": "for a trend"}
BASIS = {"de": "{} von {} Tagen", "en": "{} of {} days"}
CERTAINTY = {"de": "{} Sicherheit", "en": "{} confidence"}


def number(value: float, digits: int, language: Language, *, keep_zeros: bool = False) -> str:
    text = f"{value:,.{digits}f}"
    if digits and not keep_zeros:
        text = text.rstrip("0").rstrip(".")
    return text.translate(GERMAN_DIGITS) if language == "de" else text


def amount(value: float, unit: str, language: Language) -> str:
    """`unit` is a `Unit`, or the code of a currency."""
    if unit in DIGITS:
        text = number(abs(value), DIGITS[Unit(unit)], language)
        worded = AMOUNTS[language][Unit(unit)][text != "1"].format(text)
    else:
        text = number(abs(value), 2, language, keep_zeros=True)
        sign = CURRENCY_SIGNS.get(unit.upper(), unit)
        in_front = language == "en" and len(sign) == 1
        worded = f"{sign}{text}" if in_front else f"{text} {sign}".strip()
    return f"−{worded}" if value < 0 and text.strip("0.,") else worded


def describe_value(calculation: Calculation, language: Language) -> str:
    if calculation.raw_value is None:
        return TOO_LITTLE[language]
    return amount(calculation.raw_value, calculation.unit, language)


def describe_trend(calculation: Calculation, language: Language) -> str:
    basis = BASIS[language].format(calculation.data_points, calculation.period_days)
    if calculation.confidence == Confidence.INSUFFICIENT_DATA:
        return f"{TOO_LITTLE[language]} {FOR_A_TREND[language]} ({basis})"
    certainty = CERTAINTY[language].format(CONFIDENCES[language][calculation.confidence])
    return f"{DIRECTIONS[language][calculation.direction]} ({certainty}, {basis})"


def describe(calculation: Calculation, language: Language) -> str:
    trend = describe_trend(calculation, language)
    if calculation.raw_value is None:
        return f"{trend}."
    return f"{describe_value(calculation, language)}. {trend}."
