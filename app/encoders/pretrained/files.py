"""A model's files: in a folder of the user's, or in the Hugging Face cache and fetched at need."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import xxhash

from ...errors import ModelError

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
TOKENIZER_CONFIG = "tokenizer_config.json"
WEIGHTS = "model.safetensors"
_SHARD_INDEX = "model.safetensors.index.json"
_QUICK_TO_PREPARE_BYTES = 10**7

Report = Callable[[int, int], None]
"""Is told a download's bytes so far, and its bytes in all."""


@dataclass(frozen=True)
class ModelFiles(ABC):
    name: str

    @abstractmethod
    def find(self, filename: str) -> Path | None:
        """The file on this machine, or None if the model has no such file."""

    @abstractmethod
    def prepared_folder(self) -> Path | None:
        """Where in the model cache to keep what is worked out from these files, if anywhere."""

    def require(self, filename: str) -> Path:
        path = self.find(filename)
        if path is None:
            raise ModelError(
                f"The model {self.name} has no {filename}. "
                "Choose a model that was saved by the transformers library."
            )
        return path

    def settings(self, filename: str) -> dict[str, Any]:
        path = self.require(filename)
        try:
            return dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise ModelError(f"Cannot read {path}: {error}. Fetch the model again.") from error

    def weights(self) -> list[Path]:
        if single := self.find(WEIGHTS):
            return [single]
        index = self.settings(_SHARD_INDEX) if self.find(_SHARD_INDEX) else {}
        shards = sorted(set(index.get("weight_map", {}).values()))
        if not shards or not all(re.fullmatch(r"[\w.-]+\.safetensors", each) for each in shards):
            raise ModelError(
                f"The model {self.name} has no weights in the safetensors format, and other "
                "formats can run code when loaded. Convert it, or choose another model."
            )
        return [self.require(shard) for shard in shards]


@dataclass(frozen=True)
class FolderFiles(ModelFiles):
    def find(self, filename: str) -> Path | None:
        path = Path(self.name, filename)
        return path if path.is_file() else None

    def prepared_folder(self) -> Path | None:
        from huggingface_hub import constants

        is_slow = sum(path.stat().st_size for path in self.weights()) > _QUICK_TO_PREPARE_BYTES
        return Path(constants.HF_ASSETS_CACHE, "morelike") if is_slow else None

    def digest(self, preprocessing: object) -> str:
        """Stands in for a commit: it changes with whatever would change the image vectors."""
        digest = xxhash.xxh3_128(repr(preprocessing).encode())
        for path in [self.require(CONFIG), *self.weights()]:
            with path.open("rb") as file:
                while chunk := file.read(1 << 20):
                    digest.update(chunk)
        return digest.hexdigest()


@dataclass(frozen=True)
class HubFiles(ModelFiles):
    revision: str
    report: Report | None = field(default=None, compare=False)

    def find(self, filename: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(self.name, filename, revision=self.revision)
            if cached is not None:  # a path, or the hub's remembered word that there is none
                return Path(cached) if isinstance(cached, str) else None
            from .download import download

            return download(self.name, self.revision, filename, self.report)
        except Exception as error:  # those of HTTP and of the disk share no base class
            raise ModelError(self._explain(error)) from error

    def prepared_folder(self) -> Path:
        """Beside the snapshots, so that it is deleted with the model."""
        return self.require(CONFIG).parents[2] / "morelike"

    def commit(self) -> str:
        return self.require(CONFIG).parent.name

    def _explain(self, error: Exception) -> str:
        from huggingface_hub import constants, errors

        if isinstance(error, errors.GatedRepoError):
            return (
                f"The model {self.name} is gated. Accept its terms on Hugging Face, "
                "set HF_TOKEN, and start again."
            )
        if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
            return (
                f"{self.name} is neither a folder nor a model on Hugging Face. "
                "Check its spelling, or set HF_TOKEN if it is private."
            )
        if isinstance(error, errors.RevisionNotFoundError):
            return (
                f"Hugging Face no longer has revision {self.revision} of {self.name}. "
                "Give --model a folder that holds the model, or choose another."
            )
        if isinstance(error, OSError) and error.errno is not None and error.filename is not None:
            return (
                f"Cannot save the model {self.name} in {constants.HF_HUB_CACHE}: {error.strerror}. "
                "Set HF_HOME to a writable folder with room for it, and start again."
            )
        return (
            f"Could not download the model {self.name}. Check its name, the connection to Hugging "
            f"Face and the free space in {constants.HF_HUB_CACHE}, then start again; "
            "or give --model a folder that holds the model."
        )
