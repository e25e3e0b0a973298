"""From a model's name to what a collection must know of it, without loading it."""

from dataclasses import dataclass
from os.path import abspath, expanduser, isabs, isdir
from urllib.parse import urlsplit

from ...errors import ModelError
from .architectures import ARCHITECTURES, Architecture
from .files import (
    CONFIG,
    TOKENIZER,
    TOKENIZER_CONFIG,
    WEIGHTS,
    FolderFiles,
    HubFiles,
    ModelFiles,
    Report,
)
from .inputs import ModelInput, read_preprocessing
from .installation import can_run

DEFAULT_MODEL = "google/siglip2-base-patch16-224"
_TESTED_REVISIONS = {DEFAULT_MODEL: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"}
_DEFAULT_MODEL_BYTES = 1_535_211_754
_PREPROCESSING = "preprocessor_config.json"


@dataclass(frozen=True)
class ModelSource:
    name: str
    revision: str
    input: ModelInput
    has_text: bool
    architecture: Architecture
    files: ModelFiles


@dataclass(frozen=True)
class ModelDownload:
    """What a person should know before agreeing to a download."""

    name: str
    size: int  # in bytes
    host: str
    is_cached: bool

    @property
    def cost(self) -> str:
        return f"{self.size / 1e9:.1f} GB download from {self.host}"


def default_download() -> ModelDownload:
    """Needs no network, but needs `can_run()`."""
    from huggingface_hub import constants, try_to_load_from_cache

    revision = _TESTED_REVISIONS[DEFAULT_MODEL]
    is_cached = all(
        isinstance(try_to_load_from_cache(DEFAULT_MODEL, filename, revision=revision), str)
        for filename in (CONFIG, _PREPROCESSING, WEIGHTS, TOKENIZER, TOKENIZER_CONFIG)
    )
    host = urlsplit(constants.ENDPOINT).hostname or ""
    return ModelDownload(DEFAULT_MODEL, _DEFAULT_MODEL_BYTES, host, is_cached)


def locate(name: str, revision: str | None, report: Report | None = None) -> ModelSource:
    """Find a model by hub name or folder.

    A hub model stays at `revision` if one is given. A folder has only its present contents,
    so its revision differs from the one given when they have changed.
    """
    if not can_run():
        raise ModelError(
            f"The model {name} needs ONNX Runtime, which is not installed: it has no release for "
            "Intel Macs. Do without a model: --model none."
        )
    folder = expanduser(name)
    if isdir(folder):
        return _locate_folder(FolderFiles(abspath(folder)))
    if isabs(folder) or name.startswith("."):
        raise ModelError(f"There is no model folder at {folder}. Give its place with --model.")

    commit = HubFiles(name, revision or _TESTED_REVISIONS.get(name, "main"), report).commit()
    files = HubFiles(name, commit, report)
    architecture = _architecture(files)
    model_input = _model_input(files, architecture)
    has_text = architecture.text is not None
    return ModelSource(name, commit, model_input, has_text, architecture, files)


def _locate_folder(files: FolderFiles) -> ModelSource:
    try:
        architecture = _architecture(files)
        model_input = _model_input(files, architecture)
        has_text = architecture.text is not None and files.find(TOKENIZER) is not None
        digest = files.digest(model_input)
    except OSError as error:
        raise ModelError(f"Cannot read the model in {files.name}: {error.strerror}.") from error
    return ModelSource(files.name, digest, model_input, has_text, architecture, files)


def _architecture(files: ModelFiles) -> Architecture:
    model_type = str(files.settings(CONFIG).get("model_type", "unknown"))
    if model_type not in ARCHITECTURES:
        raise ModelError(
            f"The model {files.name} is of type '{model_type}', which morelike cannot run. "
            f"Choose one of type {', '.join(ARCHITECTURES)}, such as {DEFAULT_MODEL}."
        )
    return ARCHITECTURES[model_type]


def _model_input(files: ModelFiles, architecture: Architecture) -> ModelInput:
    alone, combined = _PREPROCESSING, "processor_config.json"
    if not files.find(alone) and files.find(combined):
        settings = files.settings(combined).get("image_processor", {})
    else:
        settings = files.settings(alone)
    try:
        return read_preprocessing(settings, architecture.resample)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"its settings lack {error}" if isinstance(error, KeyError) else error
        raise ModelError(
            f"Cannot follow the preprocessing of the model {files.name}: {cause}. "
            "Choose another model."
        ) from error
