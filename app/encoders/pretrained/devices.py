"""Where, and at what precision, the image side runs fastest."""

from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Device:
    name: str
    dtype: torch.dtype
    images_per_pass: int


# Larger passes are no faster here, and an uploaded picture has to wait for the one under way.
CPU = Device("cpu", torch.float32, images_per_pass=4)


def best_device() -> Device:
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Device("cuda", torch.bfloat16 if native else torch.float32, images_per_pass=16)
    if torch.backends.mps.is_available():
        return Device("mps", torch.float32, images_per_pass=16)
    # Other CPUs emulate bfloat16, several times slower than they do float32.
    capabilities = torch.cpu.get_capabilities()
    if capabilities.get("amx_bf16") or capabilities.get("avx512_bf16"):
        return Device("cpu", torch.bfloat16, images_per_pass=16)
    return CPU
