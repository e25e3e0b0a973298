"""Failures that a person can act on. Each message names the cause, and the remedy if there is one.

The command line prints them as one line, and the API answers them with the status given here.
"""


class MorelikeError(Exception):
    status = 400


class InvalidError(MorelikeError):
    """The input makes no sense."""

    status = 422


class ForbiddenError(MorelikeError):
    status = 403


class NotFoundError(MorelikeError):
    status = 404


class ConflictError(MorelikeError):
    """The input is fine, but cannot be acted on as things stand."""

    status = 409


class IncompleteError(ConflictError):
    """An export was written, but lacks something."""

    @classmethod
    def of_matches(cls, shortfall: str) -> "IncompleteError":
        return cls(f"The export may lack pictures that you have not marked. {shortfall}")


class TooLargeError(MorelikeError):
    status = 413


class UnreadableError(InvalidError):
    """A file is not a picture that can be decoded."""


class ModelError(ConflictError):
    """A pretrained model is not installed, or could not be fetched or loaded."""


class StorageError(MorelikeError):
    """The data folder cannot be written or read."""

    status = 507


class DamagedError(StorageError):
    """Something stored is not as it was written."""


def first_line(error: BaseException) -> str:
    """A library's error, cut down to fit inside one of our sentences."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
