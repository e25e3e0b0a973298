"""A tower's tokens from PyTorch: on a GPU, or where no graph can be built for the model."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import TypeVar

import numpy as np
import torch
import transformers

from ...arrays import Floats, Pixels
from ...environment import environment_kept
from ...errors import ModelError
from .architectures import Tower
from .files import CONFIG
from .source import ModelSource

_T = TypeVar("_T")
# Neither transformers' lazy imports nor its loader, which patches PyTorch, is thread-safe.
_LOADING = Lock()


@dataclass(frozen=True)
class Device:
    name: str
    precision: str
    images_per_pass: int


# Larger passes are no faster here, and an uploaded picture has to wait for the one under way.
CPU = Device("cpu", "float32", images_per_pass=4)


def best_device() -> Device:
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Device("cuda", "bfloat16" if native else "float32", images_per_pass=16)
    if torch.backends.mps.is_available():
        return Device("mps", "float32", images_per_pass=16)
    # Other CPUs emulate bfloat16, several times slower than they do float32.
    capabilities = torch.cpu.get_capabilities()
    if capabilities.get("amx_bf16") or capabilities.get("avx512_bf16"):
        return Device("cpu", "bfloat16", images_per_pass=16)
    return CPU


class ImageTower:
    def __init__(self, source: ModelSource, threads: int) -> None:
        self._device, self._input, self._threads = best_device(), source.input, threads
        self._network = _Network(source, source.architecture.image, self._device, threads)
        self.precision = self._device.precision

    def map(self, finish: Callable[[Floats], _T], pixels: Pixels) -> list[_T]:
        """Apply `finish` to each image's (count, width) tokens."""
        step, dtype = self._device.images_per_pass, getattr(torch, self.precision)
        tokens: list[Floats] = []
        for at in range(0, len(pixels), step):
            values = torch.from_numpy(self._input.normalised(pixels[at : at + step]))
            tokens.extend(self._network(values.to(self._device.name, dtype)))
        with ThreadPoolExecutor(self._threads) as threads:
            return list(threads.map(finish, tokens))


class TextTower:
    """Always on the CPU: one phrase is quick there, and the GPU's memory is left to the images."""

    def __init__(self, source: ModelSource, tower: Tower, threads: int) -> None:
        self._network = _Network(source, tower, CPU, threads)

    def tokens(self, ids: list[int]) -> Floats:
        return np.asarray(self._network(torch.tensor([ids]))[0])


class _Network:
    def __init__(self, source: ModelSource, tower: Tower, device: Device, threads: int) -> None:
        folder = source.files.require(CONFIG).parent
        # A model's class imports PyTorch's compiler, which sets this. It is not used.
        with _LOADING, environment_kept(["TORCHINDUCTOR_CACHE_DIR"]), _quietly():
            whole = transformers.AutoConfig.from_pretrained(
                folder, local_files_only=True, trust_remote_code=False
            )
            config = getattr(whole, tower.config_section) if tower.config_section else whole
            # On a CPU, PyTorch's exact GELU is four times faster than this approximation of it.
            if config.hidden_act == "gelu_pytorch_tanh":
                config.hidden_act = "gelu"
            module, report = getattr(transformers, tower.model_class).from_pretrained(
                folder,
                config=config,
                dtype=getattr(torch, device.precision),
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
        self._module, self._threads = module.to(device.name).eval(), threads
        self._lock = Lock()

    def __call__(self, inputs: torch.Tensor) -> Floats:
        with self._lock, _using(self._threads), torch.inference_mode():
            return np.asarray(self._module(inputs).last_hidden_state.float().cpu())


@contextmanager
def _quietly() -> Iterator[None]:
    """Loading one side would report every weight of the other as unexpected."""
    logging = transformers.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(
        lambda bar, args, options: bar(*args, **options | {"disable": True})
    )
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(verbosity)


@contextmanager
def _using(threads: int) -> Iterator[None]:
    """PyTorch counts the machine's cores, of which a container may have few."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
