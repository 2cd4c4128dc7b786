"""What `{{key}}` stands for in a prompt. Importing a module of placeholders registers them."""

from placescout_catalog.placeholders import menu, shop, surroundings
from placescout_catalog.placeholders.registry import PLACEHOLDERS, Subject, Value, values_of

__all__ = ["PLACEHOLDERS", "Subject", "Value", "menu", "shop", "surroundings", "values_of"]
