"""Lowers the nodes of an FX graph of ATen ops to the function `forward`."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import sympy
import torch

from .aten import LOWERINGS, SCALARS
from .builder import Builder
from .values import Scalar, Size, Tensor, Unsupported, is_static, listed, quoted, typed, types

SYMBOLIC = torch.SymInt, torch.SymBool, torch.SymFloat


def size_of(value: Any) -> Size:
    if not isinstance(value, SYMBOLIC):
        return value
    return int(value.node.expr) if value.node.expr.is_Integer else value.node.expr


def is_number(node: Any) -> bool:
    """Such a node is not lowered: an op that uses it computes its expression."""
    return isinstance(node.meta.get("val"), (*SYMBOLIC, int, float))


def described(example: Any, name: str = "") -> Tensor:
    if not isinstance(example, torch.Tensor) or example.layout != torch.strided:
        raise Unsupported("a value that is not a dense tensor")
    if example.dtype not in SCALARS:
        raise Unsupported(f"a tensor of {example.dtype}")
    return Tensor(name, tuple(map(size_of, example.shape)), SCALARS[example.dtype])


def as_numpy(tensor: Any) -> Any:
    """With the bits of a bf16 in a uint16. Unlike .numpy(), it leaves the tensor resizable."""
    tensor = tensor.detach().cpu().resolve_neg()
    return np.from_dlpack(tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor)


def name_of(node: Any) -> str:
    return str(getattr(node.target, "_schema", None) and node.target or node.name)


def key_of(node: Any) -> str | None:
    """That of its op in the table of lowerings."""
    name = name_of(node).removeprefix("aten.").removesuffix(".default")
    keys = (name, name.split(".")[0] + ".*") if hasattr(node.target, "_schema") else ()
    return next((key for key in keys if key in LOWERINGS), None)


class Function:
    def __init__(self) -> None:
        self.b = Builder()
        self.values: dict[Any, Any] = {}
        self.globals: list[str] = []
        self.arguments: list[str] = []
        self.claims: list[tuple[Scalar, Size]] = []

    def add_argument(self, node: Any) -> None:
        """A tensor, or a size. The first to have a symbol as a size gives it its value."""
        name, example = f"%arg{len(self.arguments)}", node.meta["val"]
        if is_number(node):
            self.arguments.append(f"{name}: index")
            self.b.sizes.setdefault(size_of(example), Scalar(self.b, name, "index"))
            return
        x = self.values[node] = described(example, name)
        self.arguments.append(f"{name}: {x.type}")
        for axis, size in enumerate(x.shape):
            if not is_static(size):
                with self.b.in_prologue():
                    text = f"tensor.dim {name}, {self.b.size(axis).name} : {x.type}"
                    value = Scalar(self.b, self.b.op(text), "index")
                if self.b.sizes.setdefault(size, value) is not value or not size.is_Symbol:
                    self.claims.append((value, size))

    def check_sizes(self, ranges: dict[Size, Any]) -> None:
        """Asserts what tracing assumed of the arguments."""
        for value, size in self.claims:
            actual = self.b.size(size) if size.is_Symbol else self.b.computed(size)
            self.b.require(value.compare("eq", actual), f"a size must be {size}")
        for size, bounds in ranges.items():
            # Tracing takes a size to be at least 2, but lets 0 and 1 through.
            limits = [size >= bounds.lower] * bool(bounds.lower > 2)
            limits += [size <= bounds.upper] if isinstance(bounds.upper, sympy.Integer) else []
            for limit in limits:
                self.b.require(self.b.size(limit), f"a size is out of its range: {limit}")

    def check_guards(self, shape_env: Any) -> None:
        """Asserts what tracing assumed at a branch, unless the ranges imply it."""
        for guard in shape_env.guards:
            condition = shape_env.replace(guard.expr)
            if shape_env.bound_sympy(condition).lower is not sympy.true:
                self.b.require(self.b.size(condition), f"the sizes must satisfy {condition}")

    def add_weight(self, node: Any, name: str, is_mutable: bool = False) -> None:
        x, symbol = described(node.meta["val"]), "@" + quoted(name)
        kind, load = ("mutable ", "global_load") if is_mutable else ("", "global_load_const")
        self.globals.append(
            f"ml_program.global private {kind}{symbol}(#ml_program.extern<{x.type}>) : {x.type}"
        )
        self.values[node] = self.b.tensor(x.shape, x.scalar, f"ml_program.{load} {symbol} :")

    def store(self, node: Any, name: str) -> None:
        x = self.values[node]
        self.b.line(f"ml_program.global_store @{quoted(name)} = {x.name} : {x.type}")

    def lower(self, node: Any) -> None:
        if node.target is operator.getitem:
            self.values[node] = self.values[node.args[0]][node.args[1]]
        elif not is_number(node):
            try:
                self.values[node] = self.results_of(node)
            except Unsupported as error:
                raise Unsupported(name_of(node) + (f" ({error})" if error.args else "")) from None

    def results_of(self, node: Any) -> Any:
        key = key_of(node)
        if not key:
            raise Unsupported
        example = node.meta.get("val")
        is_several = isinstance(example, tuple | list)
        outs = [described(x) for x in (example if is_several else [example]) if x is not None]
        args, kwargs = torch.fx.node.map_arg((node.args, node.kwargs), self.value_of)
        if outs and all(0 in out.shape for out in outs):
            results = [self.b.empty(out.shape, out.scalar) for out in outs]
            return results if is_several else results[0]
        try:
            results = LOWERINGS[key](self.b, outs[0] if outs else None, *args, **kwargs)
        except TypeError as error:
            raise Unsupported(str(error)) from None
        if not is_several:
            return results and self.b.cast(results, outs[0].shape)
        if any(user.users and not results[user.args[1]] for user in node.users):
            raise Unsupported("with a result that only training needs")
        return [x and self.b.cast(x, out.shape) for x, out in zip(results, outs)]

    def value_of(self, node: Any) -> Any:
        return size_of(node.meta["val"]) if is_number(node) else self.values[node]

    def text(self, results: Iterable[Any]) -> str:
        values: Sequence[Tensor] = [self.values[node] for node in results]
        head = f"func.func @forward({listed(self.arguments)}) -> ({types(values)}) {{"
        tail = f"  return {typed(values)}" if values else "  return"
        return "\n".join([*self.globals, head, *self.b.prologue, *self.b.lines, tail, "}", ""])
