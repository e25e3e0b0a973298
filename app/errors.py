"""Failures that a person can act on. Each message names the cause, and the remedy if there is one.

The command line prints them as one line, and the API answers them with the status given here.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import BaseModel

_Model = TypeVar("_Model", bound="BaseModel")

_FAULTS_SHOWN = 3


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


def parsed(model: type[_Model], /, **given: Any) -> _Model:
    """Check a person's input, and name what is wrong with it in a sentence."""
    from pydantic import ValidationError  # which each decoding process would wait for

    try:
        return model(**given)
    except ValidationError as error:
        raise InvalidError(describe_faults(error.errors())) from None


def describe_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    """Turn pydantic's list of errors into one line."""
    sentences = []
    for fault in faults[:_FAULTS_SHOWN]:
        steps = [str(step)[:60] for step in fault["loc"]]
        if steps[:1] in (["body"], ["query"], ["path"]) and len(steps) > 1:
            steps = steps[1:]
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "json_invalid" and fault["loc"][0] == "body":
            steps, message = ["body"], f"not valid JSON at character {steps[0]}"
        elif fault["type"] == "extra_forbidden":
            message = "there is no such field"
        sentences.append(f"{'.'.join(steps)}: {message}.")
    return " ".join(sentences)
