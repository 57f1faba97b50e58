"""Errors whose message is written for the user and safe to show."""


class CopyliftError(Exception):
    """Something that the user or operator can put right."""


class InputError(CopyliftError, ValueError):
    """A value or file that cannot be accepted. A ValueError, so that pydantic reports it."""


class NotFoundError(CopyliftError):
    """The named thing does not exist."""


class ConflictError(CopyliftError):
    """The request cannot be met in the present state."""


class TooMuchError(CopyliftError):
    """The caller is over a limit, and may try again after so many seconds."""

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnavailableError(CopyliftError):
    """A model or resource cannot be used just now."""
