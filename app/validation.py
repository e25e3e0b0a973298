"""Checking a person's input against a model, with its faults in plain sentences."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from .errors import InvalidError

_Model = TypeVar("_Model", bound=BaseModel)

_FAULTS_SHOWN = 3


def parsed(model: type[_Model], /, **given: Any) -> _Model:
    """Check a person's input, and name what is wrong with it in a sentence."""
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
        sentences.append(f"{'.'.join(steps)}: {message}." if steps else f"{message}.")
    return " ".join(sentences)
