"""The one vocabulary in which logs, dead letters and the API say why a document was not read."""

from enum import StrEnum


class Problem(StrEnum):
    TIMEOUT = "timeout"
    NETWORK = "network"
    RATE_LIMIT = "rate_limit"
    UPSTREAM_ERROR = "upstream_error"
    FORBIDDEN = "forbidden"
    GONE = "gone"
    REDIRECT_LOOP = "redirect_loop"
    POLICY_DENY = "policy_deny"
    ROBOTS_DENY = "robots_deny"
    TOO_LARGE = "too_large"
    UNSUPPORTED_MEDIA = "unsupported_media"
    PARSER_FAILURE = "parser_failure"
    NEEDS_OCR = "needs_ocr"
    INTERNAL = "internal"

    @property
    def may_pass(self) -> bool:
        """Whether it says nothing about the document, so that what was read earlier still holds."""
        return self in _PASSING


_PASSING = frozenset(
    {
        Problem.TIMEOUT,
        Problem.NETWORK,
        Problem.RATE_LIMIT,
        Problem.UPSTREAM_ERROR,
        Problem.FORBIDDEN,
        Problem.REDIRECT_LOOP,
        Problem.INTERNAL,
    }
)


class NotRead(Exception):
    def __init__(self, problem: Problem, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.problem = problem
        self.retry_after = retry_after
        """The seconds for which the host asked to be left alone."""
