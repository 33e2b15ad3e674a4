"""Compiles MLIR and runs it on any Vulkan GPU. See docs/python.md."""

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
    "load",
    "run_passes",
    "spirv",
]
