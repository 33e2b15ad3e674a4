"""Loads compiled programs, and calls their functions with arrays."""

import io
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from .device import Device, default_device

Path: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = Path | Iterable[Path]
Weights: TypeAlias = Files | Mapping[str, Any]

SCALAR, MEMREF = 0, 1  # of tuff_argument_kind
BF16 = 7
# By tuff_scalar. NumPy has no bf16, so a uint16 holds its bits.
DTYPES = [np.dtype(code) for code in ("?", "i1", "i2", "i4", "i8", "i8", "f2", "u2", "f4", "f8")]


def encoded_paths(files: Files) -> tuple[bytes, ...]:
    return tuple(map(os.fsencode, [files] if isinstance(files, str | os.PathLike) else files))


def as_array(value: Any, dtype: Any = None) -> NDArray[Any]:
    """Shares an array's memory. `dtype` is for what has none of its own, such as a list."""
    array: NDArray[Any]
    if isinstance(value, np.ndarray | np.generic | DeviceArray):
        array = np.asarray(value)
    elif hasattr(value, "__dlpack__"):
        array = np.from_dlpack(value)
    else:
        array = np.asarray(value)
        if dtype is not None and np.can_cast(array.dtype, dtype, "same_kind"):
            array = np.asarray(value, dtype)
    return array


def as_npy(array: NDArray[Any]) -> NDArray[np.uint8]:
    """The bytes of its .npy file, with one copy of the elements."""
    fields = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, fields)
    start = header.tell()
    file = np.empty(start + array.nbytes, np.uint8)
    file[:start] = header.getbuffer()
    file[start:].view(array.dtype).reshape(array.shape)[...] = array
    return file


class DeviceArray:
    """A result that is still on the device. Pass it to a call, or read it with `numpy`."""

    __slots__ = ("_handle", "_program", "dtype", "shape")

    def __init__(self, handle: object, program: object, shape: list[int], dtype: Any) -> None:
        self._handle, self._program = handle, program
        self.shape, self.dtype = tuple(shape), dtype

    def numpy(self) -> NDArray[Any]:
        """Waits for the result, and copies it."""
        array: NDArray[Any] = _core.read(self._handle, np.empty(self.shape, self.dtype))
        return array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a DeviceArray can only be read as a copy")
        array: NDArray[Any] = np.asarray(self.numpy(), dtype)
        return array


class Function:
    """A call gives None, the one result, or a tuple of several."""

    def __init__(
        self,
        program: object,
        name: str,
        arguments: list[tuple[int, int, int]],
        results: list[tuple[int, int, int]],
    ) -> None:
        self._program, self.name, self._arguments, self._results = program, name, arguments, results
        self._dtypes = tuple(DTYPES[scalar] for _, scalar, _ in arguments)
        are_plain = all(kind == MEMREF and lanes == 1 for kind, _, lanes in results)
        self._result_dtypes = tuple(DTYPES[scalar] for _, scalar, _ in results if are_plain)

    def __call__(self, *arguments: Any, on_device: bool = False) -> Any:
        read = () if on_device else self._result_dtypes
        results = _core.call(
            self._program, self.name, arguments, self._dtypes, self._convert, np.empty, read
        )
        if not read:
            for i, (kind, scalar, lanes) in enumerate(self._results):
                handle, shape = results[i]
                result = DeviceArray(
                    handle, self._program, shape + [lanes] * (lanes > 1), DTYPES[scalar]
                )
                if kind == SCALAR:
                    results[i] = result.numpy().item()
                else:
                    results[i] = result if on_device else result.numpy()
        return results[0] if len(results) == 1 else tuple(results) or None

    def _convert(self, i: int, value: Any) -> object:
        kind, scalar, _ = self._arguments[i]
        dtype = DTYPES[scalar]
        if kind == SCALAR and scalar != BF16:
            number = float(value) if dtype.kind == "f" else operator.index(value)
            return np.array(number, dtype)
        if type(value) is DeviceArray and value._program is self._program:
            return value._handle
        array = value if type(value) is np.ndarray else as_array(value, dtype)
        # MLIR's integers have no sign.
        if array.dtype != dtype and array.dtype.str != dtype.str.replace("i", "u"):
            raise TypeError(f"argument {i} of {self.name} must be {dtype}, not {array.dtype}")
        flags = array.flags
        return array if kind == MEMREF and flags.writeable and flags.aligned else array.copy()


class Program:
    """A loaded program, with its own mutable globals. Its functions are attributes, and items."""

    def __init__(self, handle: object) -> None:
        self.functions = {row[0]: Function(handle, *row) for row in _core.functions(handle)}

    def __getitem__(self, name: str) -> Function:
        return self.functions[name]

    def __getattr__(self, name: str) -> Function:
        functions: dict[str, Function] = vars(self).get("functions", {})
        if name not in functions:
            raise AttributeError(f"the program has no function {name!r}, only {list(functions)}")
        return functions[name]


def load(program: Path | bytes, weights: Weights = (), *, device: Device | None = None) -> Program:
    """Loads a compiled program from its file or its bytes.

    `weights` is one or more safetensors or .npz files, or arrays by name, which are copied.
    """
    path, code = (b"", program) if isinstance(program, bytes) else (os.fsencode(program), b"")
    handle = (device or default_device())._handle
    if isinstance(weights, Mapping):
        arrays = tuple((name, as_npy(as_array(array))) for name, array in weights.items())
        return Program(_core.load(path, code, handle, (), arrays))
    return Program(_core.load(path, code, handle, encoded_paths(weights), ()))
