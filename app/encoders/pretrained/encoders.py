"""The image side and the text side of a model, in PyTorch."""

from pathlib import Path
from threading import Lock

import numpy as np
import torch
import transformers
from joblib import cpu_count
from tokenizers import Tokenizer

from ...arrays import Floats, Pixels
from ...errors import ModelError
from .architectures import Tower
from .devices import CPU, Device, best_device
from .files import TOKENIZER, TOKENIZER_CONFIG
from .source import ModelSource

# Loading one side would report every weight of the other as unexpected.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
# PyTorch counts the machine's cores, of which a container may have few.
torch.set_num_threads(min(cpu_count(), torch.get_num_threads()))


class _Network:
    def __init__(self, folder: Path, tower: Tower, device: Device) -> None:
        whole = transformers.AutoConfig.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False
        )
        self.config = getattr(whole, tower.config_section) if tower.config_section else whole
        if hasattr(whole, "projection_dim"):  # CLIP's sections may hold a stale default
            self.config.projection_dim = whole.projection_dim
        # On a CPU, PyTorch's exact GELU is four times faster than this approximation of it.
        if self.config.hidden_act == "gelu_pytorch_tanh":
            self.config.hidden_act = "gelu"
        module, report = getattr(transformers, tower.model_class).from_pretrained(
            folder,
            config=self.config,
            dtype=device.dtype,
            # Named here because a config may otherwise name code to fetch for it.
            attn_implementation="sdpa",
            use_safetensors=True,
            local_files_only=True,
            output_loading_info=True,
            **tower.options,
        )
        if missing := sorted(report["missing_keys"]):
            # transformers would fill them with random numbers.
            raise ModelError(
                f"The model in {folder} lacks {len(missing)} of its weights, such as "
                f"{missing[0]}. Choose another with --model."
            )
        self._module = module.to(device.name).eval()
        self._output = tower.output
        self._lock = Lock()

    def __call__(self, inputs: torch.Tensor) -> Floats:
        with self._lock, torch.inference_mode():
            vectors = self._module(inputs)[self._output]
            if vectors.ndim == 3:
                vectors = vectors[:, 0]
            return np.asarray(vectors.float().cpu())


class ImageEncoder:
    def __init__(self, folder: Path, source: ModelSource) -> None:
        self._device = best_device()
        self._network = _Network(folder, source.architecture.image, self._device)
        self._mean = torch.tensor(source.input.mean, device=self._device.name)
        self._deviation = torch.tensor(source.input.deviation, device=self._device.name)

    def encode(self, pixels: Pixels) -> Floats:
        step = self._device.images_per_pass
        parts = [self._pass(pixels[at : at + step]) for at in range(0, len(pixels), step)]
        return np.concatenate(parts)

    def _pass(self, pixels: Pixels) -> Floats:
        values = (torch.tensor(pixels, device=self._device.name) - self._mean) / self._deviation
        return self._network(values.permute(0, 3, 1, 2).contiguous().to(self._device.dtype))


class TextEncoder:
    """Always on the CPU: one phrase is quick there, and the GPU's memory is left to the images."""

    def __init__(self, folder: Path, source: ModelSource, tower: Tower) -> None:
        self._network = _Network(folder, tower, CPU)
        length = self._network.config.max_position_embeddings
        self._tokenizer = Tokenizer.from_file(str(source.files.require(TOKENIZER)))
        self._tokenizer.enable_truncation(length)
        self._tokenizer.no_padding()
        if source.architecture.pads_text:
            token = source.files.settings(TOKENIZER_CONFIG)["pad_token"]
            self._tokenizer.enable_padding(length=length, pad_id=self._tokenizer.token_to_id(token))

    def encode(self, phrase: str) -> Floats:
        # All these models were trained on lower case, but SigLIP 2's tokenizer keeps capitals.
        tokens = self._tokenizer.encode(" ".join(phrase.lower().split())).ids
        return self._network(torch.tensor([tokens])).ravel()
