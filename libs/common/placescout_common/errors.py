"""The failures that users see, each with the exit code of its kind."""


class Failure(Exception):
    """Something went wrong that the message explains in full, so no traceback is needed."""

    exit_code = 1


class BadInput(Failure):
    """A setting, an option or a file is wrong, and trying again will not help."""

    exit_code = 2


class BadParameter(BadInput):
    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(message)
        self.parameter = parameter


class Outage(Failure):
    """An outside service did not answer properly, even after retries."""


class Paused(Failure):
    """Paid or rationed work has to wait. Nothing is lost, and a later run goes on."""

    exit_code = 3
