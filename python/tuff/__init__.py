"""Compiles MLIR and runs it on any Vulkan GPU. See docs/python.md."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ._core import Error
from ._core import release as __version__
from .compiler import compile, compile_program, run_passes, spirv
from .device import Device, DeviceInfo, devices
from .program import DeviceArray, Function, Program, load

__all__ = [
    "Device",
    "DeviceArray",
    "DeviceInfo",
    "Error",
    "Function",
    "Program",
    "__version__",
    "compile",
    "compile_program",
    "devices",
    "export",
    "load",
    "run_passes",
    "spirv",
]


def export(
    model: Any,
    example_inputs: Sequence[Any],
    path: str | os.PathLike[str],
    *,
    dynamic_shapes: Any = None,
    target: str | None = None,
) -> None:
    """Writes a PyTorch module as the function `forward`.

    NAME.mlir has its weights beside it, in NAME.safetensors. NAME.tuff is a program for `target`,
    with the weights inside. `dynamic_shapes` is as for torch.export.export.
    """
    from . import exporter  # which needs PyTorch

    exporter.export(model, example_inputs, Path(path), dynamic_shapes, target)
