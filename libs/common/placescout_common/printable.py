"""Keeps outside text from steering a terminal, a log or a prompt."""


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
