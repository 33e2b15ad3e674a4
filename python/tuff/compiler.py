"""Compiles MLIR, given as text or bytecode. Diagnostics call it `name`."""

from . import _core
from .device import Device, default_device
from .program import Files, Program, Weights, encoded_paths, load


def compile(
    source: str | bytes,
    weights: Weights = (),
    *,
    device: Device | None = None,
    name: str = "<source>",
) -> Program:
    """Compiles a module for a device, and loads it there."""
    device = device or default_device()
    return load(compile_program(source, target=device.target, name=name), weights, device=device)


def compile_program(
    source: str | bytes, weights: Files = (), *, target: str | None = None, name: str = "<source>"
) -> bytes:
    """The bytes of a program's file, with `weights` inside."""
    code: bytes = _core.translate("program", source, name, None, target, encoded_paths(weights))
    return code


def run_passes(
    source: str | bytes, pipeline: str, *, target: str | None = None, name: str = "<source>"
) -> str:
    """The module's text after a list of passes, written as for --pass-pipeline."""
    text: str = _core.translate("mlir", source, name, pipeline, target, ())
    return text


def spirv(
    source: str | bytes, *, target: str | None = None, name: str = "<source>"
) -> list[tuple[str, bytes]]:
    """Each kernel's name and SPIR-V module."""
    return list(_core.translate("spirv", source, name, None, target, ()))
