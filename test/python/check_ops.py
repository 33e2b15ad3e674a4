"""Compares the lowerings with PyTorch on its own samples, and lists those that none reached."""

import argparse
import collections
import importlib.util
import random
import sys
import types
import unittest
import warnings
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils import _pytree as pytree

import tuff
from tuff.aten import LOWERINGS
from tuff.backend import FallbackWarning, Options, partition
from tuff.decompositions import decompositions
from tuff.graph import key_of

TYPES = "float32 float16 int64 bool"
TOLERANCES = {torch.float16: 1e-2, torch.bfloat16: 5e-2, torch.float32: 1e-4, torch.float64: 1e-4}
# OpInfo's names for what reaches the table under another name, or is decomposed by tuff.
OTHERS = """__getitem__ adaptive_avg_pool2d adaptive_avg_pool3d as_strided batch_norm cdist conv1d
            conv2d conv3d conv_transpose1d conv_transpose2d embedding_bag fill float hardtanh histc
            index_add index_copy masked_scatter max_pool2d max_pool3d pad pdist softmax"""
UNDEFINED = "empty", "empty_strided", "empty_permuted", "empty_like", "new_empty"
UNORDERED = "sort", "topk"  # the indices of equal elements


def with_sizes(graph: Any, tensors: list[Any]) -> list[Any]:
    """Gives the graph its symbols as arguments, as Dynamo does. Returns all the arguments."""
    inputs = graph.graph.find_nodes(op="placeholder")
    pairs = (pair for x, t in zip(inputs, tensors) for pair in zip(x.meta["val"].shape, t.shape))
    sizes = {str(n): (n, actual) for n, actual in pairs if isinstance(n, torch.SymInt)}
    for i, (size, _) in enumerate(sizes.values()):
        with graph.graph.inserting_before(inputs[0]):
            graph.graph.placeholder(f"size{i}").meta["val"] = size
    return [actual for _, actual in sizes.values()] + tensors


class Checker:
    def __init__(self, is_dynamic: bool) -> None:
        self.mode = "symbolic" if is_dynamic else "fake"
        self.table, self.options = decompositions(for_export=False), Options(tuff.Device(), False)
        self.reached: set[str | None] = set()

    def outcome(self, op: Any, sample: Any) -> str:
        leaves, spec = pytree.tree_flatten((sample.input, sample.args, sample.kwargs))
        tensors = [x for x in leaves if isinstance(x, torch.Tensor)]

        def f(*values: Any) -> Any:
            rest = iter(values)
            filled = [next(rest) if isinstance(x, torch.Tensor) else x for x in leaves]
            x, args, kwargs = pytree.tree_unflatten(filled, spec)
            results = pytree.tree_leaves(op.op(x, *args, **kwargs))
            if op.name in UNORDERED and not kwargs.get("stable"):
                axis = kwargs.get("dim", [*args[op.name == "topk" :], -1][0])
                results[1] = x.gather(axis, results[1])
            # A result that is a view of an input would not be lowered.
            return pytree.tree_map_only(torch.Tensor, torch.clone, results)

        try:
            expected = f(*tensors)
            graph: Any = f
            for _ in range(2):  # decompositions may write in place too
                graph = make_fx(torch.func.functionalize(graph), self.table, self.mode)(*tensors)
        except Exception:
            return "not traced"
        graph.graph.eliminate_dead_code()
        floats = (x.dtype for x in [*tensors, *expected] if isinstance(x, torch.Tensor))
        tolerance = max((TOLERANCES.get(dtype, 0) for dtype in floats), default=0)
        try:
            arguments = with_sizes(graph, tensors)
            actual = partition(graph, self.options)(*arguments)
            torch.testing.assert_close(
                actual, expected, rtol=tolerance, atol=tolerance, equal_nan=True
            )
        except FallbackWarning as warning:
            print(f"{op.name}: {warning}")
            return "left to PyTorch"
        except Exception as error:
            print(f"FAILED {op.name}: {sample!r:.600}\n  {error!r:.400}")
            return "failed"
        self.reached |= set(map(key_of, graph.graph.nodes))
        return "agreed"


def chosen_samples(op: Any, dtype: Any, count: int) -> list[Any]:
    """Some at random, every other one strided; and an empty and a rank-0 one if there are such."""
    torch.manual_seed(0)
    samples = [*op.sample_inputs("cpu", dtype)]
    random.Random(f"{op.name} {dtype}").shuffle(samples)
    rest = [s for s in samples[count:] if isinstance(s.input, torch.Tensor)]
    empty, scalar = [s for s in rest if not s.input.numel()], [s for s in rest if not s.input.dim()]
    usual = [s if i % 2 else s.noncontiguous() for i, s in enumerate(samples[:count])]
    return usual + empty[:1] + scalar[:1]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=4, help="random samples for each op and type")
    parser.add_argument("--types", default=TYPES)
    parser.add_argument("--dynamic", action="store_true", help="trace with symbolic sizes")
    parser.add_argument("names", nargs="*", help="of any of OpInfo's ops")
    options = parser.parse_args()
    if not importlib.util.find_spec("expecttest"):  # the samples import it, and do not use it
        stand_in: Any = types.SimpleNamespace(TestCase=unittest.TestCase)
        sys.modules["expecttest"] = stand_in
    from torch.testing._internal.common_methods_invocations import op_db

    warnings.simplefilter("ignore")
    warnings.simplefilter("error", FallbackWarning)
    names = options.names or {name.split(".")[0] for name in LOWERINGS} | {*OTHERS.split()}
    checker = Checker(options.dynamic)
    counts: collections.Counter[str] = collections.Counter()
    for op in op_db:
        if op.name in UNDEFINED or op.name.removeprefix("nn.functional.") not in names:
            continue
        for dtype in (getattr(torch, name) for name in options.types.split()):
            if op.supports_dtype(dtype, "cpu"):
                counts.update(checker.outcome(op, s) for s in chosen_samples(op, dtype, options.n))
        print(f"after {op.name}: {dict(counts)}", flush=True)
    if not options.names:
        print("not reached:", *sorted(LOWERINGS.keys() - checker.reached))
    return bool(counts["failed"] or not counts["agreed"])


if __name__ == "__main__":
    sys.exit(main())
