"""The backend of torch.compile. Each run of ops that tuff has becomes a program, and one node."""

import contextlib
import itertools
import operator
import threading
import warnings
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch._dynamo.backends.common import aot_autograd
from torch._functorch.aot_autograd import make_boxed_func
from torch.nn import Parameter

from ._core import Error
from .aliases import defer_shared_views, needs_true_strides
from .compiler import compile_program
from .decompositions import decompositions
from .device import Device, default_device
from .graph import Function, as_numpy, described, is_number, size_of
from .program import load
from .values import Unsupported
from .weights import Digests, frozen_digests, start_hashing


class FallbackWarning(UserWarning):
    """Some of a model runs in PyTorch."""


def warn(what: str) -> None:
    warnings.warn(f"tuff leaves to PyTorch: {what}", FallbackWarning, stacklevel=2)


class Options(NamedTuple):
    device: Device
    frozen: bool  # parameters change only in ways that PyTorch counts


class Loaded(NamedTuple):
    forward: Any
    digests: Digests
    owners: list[Any]  # weak references, which drop the program with any of its parameters


class Segment:
    """Calls the program for some nodes. The first call shows which inputs are weights."""

    def __init__(self, nodes: list[Any], inputs: list[Any], outputs: list[Any], options: Options):
        self.__name__ = "tuff"  # for FX
        self.nodes, self.inputs, self.outputs, self.options = nodes, inputs, outputs, options
        self.code = b""
        self.weights: list[int] = []  # places among the inputs
        # Dynamo gives one graph to all modules of a class, so each set of parameters has a program.
        self.loaded: dict[tuple[int, ...], Loaded] = {}
        self.lock = threading.Lock()  # a call may replace the code and the weights

    def compile(self, weights: list[int]) -> None:
        f = Function()
        for i, node in enumerate(self.inputs):
            if i in weights:
                f.add_weight(node, str(i))
            else:
                f.add_argument(node)
        for node in self.nodes:
            f.lower(node)
        self.code = compile_program(f.text(self.outputs), target=self.options.device.target)
        self.weights, self.loaded = weights, {}

    def load(self, key: tuple[int, ...], values: Sequence[Any], digests: Digests) -> Loaded:
        self.loaded.pop(key, None)  # before the new weights take their memory
        parameters = [values[i] for i in self.weights if isinstance(values[i], Parameter)]
        arrays = {str(i): as_numpy(values[i]) for i in self.weights}
        forward = load(self.code, arrays, device=self.options.device).forward
        owners = [weakref.ref(p, lambda _: self.loaded.pop(key, None)) for p in parameters]
        self.loaded[key] = Loaded(forward, digests, owners)
        return self.loaded[key]

    def run(self, loaded: Loaded, values: Sequence[Any]) -> Any:
        weights = set(self.weights)
        rest = (v for i, v in enumerate(values) if i not in weights)
        return loaded.forward(*(v if isinstance(v, int) else as_numpy(v) for v in rest))

    def results_for(self, values: Sequence[Any]) -> Any:
        """From the present values of the weights."""
        tensors = [values[i] for i in self.weights]
        key = tuple(id(x) for x in tensors if isinstance(x, Parameter))
        results = None
        if self.options.frozen:
            digests = frozen_digests(tensors)
        else:
            finish = start_hashing(tensors)
            try:
                # A program has no effects, so it can run while its weights are checked.
                with contextlib.suppress(Error):
                    results = self.run(self.loaded[key], values) if key in self.loaded else None
            finally:
                digests = finish()
        if key not in self.loaded:
            return self.run(self.load(key, values, digests), values)
        changed = [
            self.weights[i] for i in (digests != self.loaded[key].digests).any(1).nonzero()[0]
        ]
        if not changed:
            return self.run(self.loaded[key], values) if results is None else results
        # A buffer that has changed once is state, such as a cache, and becomes an argument.
        if state := {i for i in changed if not isinstance(values[i], Parameter)}:
            self.compile([i for i in self.weights if i not in state])
            return self.results_for(values)
        return self.run(self.load(key, values, digests), values)

    def __call__(self, *values: Any) -> list[Any]:
        with self.lock:
            if not self.code:
                self.compile([i for i, x in enumerate(self.inputs) if is_weight(x, values[i])])
            results = self.results_for(values)
        results = results if isinstance(results, tuple) else (results,)
        return [as_traced(array, node.meta["val"]) for array, node in zip(results, self.outputs)]


def is_weight(node: Any, value: Any) -> bool:
    """A parameter, a buffer or a constant, of static shape."""
    is_held = isinstance(value, Parameter) or hasattr(value, "_dynamo_static_input_type")
    return (is_held or node.op == "get_attr") and all(
        isinstance(n, int) for n in node.meta["val"].shape
    )


def as_traced(array: Any, example: Any) -> Any:
    """Later views were traced for the example's order of strides."""
    tensor = torch.from_numpy(array).view(example.dtype).to(example.device)
    strides = [n if isinstance(n, int) else n.node.hint for n in example.stride()]
    order = sorted(range(example.dim()), key=lambda d: -strides[d])
    if 0 in strides or tensor.permute(order).is_contiguous():
        return tensor
    options = {"dtype": tensor.dtype, "device": tensor.device}
    return torch.empty_permuted(tensor.shape, order, **options).copy_(tensor)


def is_part(node: Any) -> bool:
    """Whether it picks one of an op's results."""
    return node.target is operator.getitem and not is_number(node)


def refusal(node: Any, sizes: Sequence[Any]) -> str | None:
    """Why a node cannot be lowered, which is found by trying."""
    f = Function()
    try:
        for size in sizes:
            f.add_argument(size)
        for operand in node.all_input_nodes:
            if not is_number(operand):
                f.values[operand] = described(operand.meta.get("val"))
                for n in f.values[operand].shape:
                    f.b.size(n)
    except Unsupported as error:
        return f"{node.target} ({error})"
    try:
        f.lower(node)
    except Unsupported as error:
        return str(error)
    return None


def partition(module: Any, options: Options) -> Any:
    """A module in which segments stand for all that tuff can run."""
    views = defer_shared_views(module.graph)
    nodes = list(module.graph.nodes)
    placeholders = [node for node in nodes if node.op == "placeholder"]
    sizes = [node for node in placeholders if isinstance(node.meta.get("val"), torch.SymInt)]
    sizes = [node for node in sizes if not isinstance(size_of(node.meta["val"]), int)]
    lowered, refusals = set(), {}
    for node in nodes:
        if is_part(node):
            lowered |= {node} if node.args[0] in lowered else set()
        elif node.op == "call_function" and not is_number(node):
            if reason := refusal(node, sizes):
                refusals[reason] = node
            elif node not in views:
                lowered.add(node)
    if refusals:
        warn(", ".join(refusals))
    # Such an op sees the memory behind a view, which a segment does not keep.
    if any("as_strided" in reason for reason in refusals):
        module.recompile()
        return module

    # PyTorch computes a number only for its own ops and for the results.
    kept: set[Any] = set()
    for node in reversed(nodes):
        if node not in lowered and (not is_number(node) or kept & node.users.keys()):
            kept.add(node)
    # Inputs and constants go first, so that they do not cut a run in two.
    graph, needed = torch.fx.Graph(), kept | lowered
    copies = {n: graph.node_copy(n) for n in nodes if n.op in ("placeholder", "get_attr")}
    rest = [node for node in nodes if node in needed and node not in copies]
    for is_lowered, group in itertools.groupby(rest, lowered.__contains__):
        run = dict.fromkeys(group)
        if not is_lowered:
            for node in run:
                copies[node] = graph.node_copy(node, copies.__getitem__)
            continue
        operands = dict.fromkeys(x for node in run for x in node.all_input_nodes)
        inputs = [x for x in operands if x not in run and not is_number(x)] + sizes
        later = needed - run.keys()
        outputs = [node for node in run if later & node.users.keys()]
        call = graph.call_function(
            Segment(list(run), inputs, outputs, options), tuple(copies[x] for x in inputs)
        )
        for i, node in enumerate(outputs):
            copies[node] = graph.call_function(operator.getitem, (call, i))
    return torch.fx.GraphModule(module, graph)


def backend(module: Any, example_inputs: Sequence[Any], options: Any = None) -> Any:
    """The options are "device", a tuff.Device, and "frozen"."""
    given = options or {}
    chosen = Options(given.get("device") or default_device(), bool(given.get("frozen")))

    def for_inference(graph: Any, _: Any) -> Any:
        return make_boxed_func(partition(graph, chosen))

    if torch.is_grad_enabled() and any(getattr(x, "requires_grad", False) for x in example_inputs):
        warn("a graph that needs gradients; call it under torch.no_grad()")
        return module
    table = decompositions(for_export=False)
    if needs_true_strides(module.graph):
        del table[torch.ops.aten.as_strided.default]
    return aot_autograd(fw_compiler=for_inference, decompositions=table)(module, example_inputs)
