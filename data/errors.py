"""Errors whose message is written for the user and safe to show."""


class CopyliftError(Exception):
    """Something that the user or operator can put right."""


class InputError(CopyliftError, ValueError):
    """A value or file that cannot be accepted. A ValueError, so that pydantic reports it."""


class NotFoundError(CopyliftError):
    """The named thing does not exist."""


class UnavailableError(CopyliftError):
    """A model or resource cannot be used just now."""
