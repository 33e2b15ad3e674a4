"""Compares the lowerings with PyTorch on its own samples: check_ops.py [-n SAMPLES] [OP...]"""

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
from tuff.backend import FallbackWarning, partition
from tuff.decompositions import decompositions

TOLERANCES = {torch.float32: 1e-4, torch.float16: 1e-2, torch.int64: 0, torch.bool: 0}
# OpInfo's names for what reaches the table under another name, or is decomposed by tuff.
OTHERS = """__getitem__ avg_pool2d avg_pool3d batch_norm conv1d conv2d conv3d conv_transpose1d
            conv_transpose2d max_pool2d max_pool3d scaled_dot_product_attention softmax"""
UNDEFINED = "empty", "empty_strided", "empty_permuted"


def outcome(op: Any, sample: Any, tolerance: float, table: Any, device: tuff.Device) -> str:
    leaves, spec = pytree.tree_flatten((sample.input, sample.args, sample.kwargs))
    tensors = [x for x in leaves if isinstance(x, torch.Tensor)]

    def f(*values: Any) -> Any:
        rest = iter(values)
        filled = [next(rest) if isinstance(x, torch.Tensor) else x for x in leaves]
        x, args, kwargs = pytree.tree_unflatten(filled, spec)
        return pytree.tree_leaves(op.op(x, *args, **kwargs))

    try:
        expected = f(*(x.clone() for x in tensors))
        graph = make_fx(torch.func.functionalize(f), table, tracing_mode="fake")(*tensors)
    except Exception:
        return "not traced"
    graph.graph.eliminate_dead_code()
    try:
        actual = partition(graph, device)(*tensors)
        torch.testing.assert_close(actual, expected, rtol=tolerance, atol=tolerance, equal_nan=True)
    except FallbackWarning:
        return "left to PyTorch"
    except Exception as error:
        print(f"FAILED {op.name}: {sample.summary()}\n  {error!r:.400}", flush=True)
        return "failed"
    return "agreed"


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=4, help="samples for each op and type")
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    if not importlib.util.find_spec("expecttest"):  # the samples import it, and do not use it
        stand_in: Any = types.SimpleNamespace(TestCase=unittest.TestCase)
        sys.modules["expecttest"] = stand_in
    from torch.testing._internal.common_methods_invocations import op_db

    warnings.simplefilter("ignore")
    warnings.simplefilter("error", FallbackWarning)
    names = options.names or {name.split(".")[0] for name in LOWERINGS} | {*OTHERS.split()}
    table, device = decompositions(for_export=False), tuff.Device()
    counts: collections.Counter[str] = collections.Counter()
    for op in op_db:
        if op.name in UNDEFINED or op.name.removeprefix("nn.functional.") not in names:
            continue
        for dtype in [t for t in TOLERANCES if op.supports_dtype(t, "cpu")]:
            samples = [*op.sample_inputs("cpu", dtype)]
            random.Random(f"{op.name} {dtype}").shuffle(samples)
            for i, sample in enumerate(samples[: options.n]):
                strided = sample.noncontiguous() if i % 2 else sample
                tolerance = TOLERANCES[dtype] or 1e-4
                counts[outcome(op, strided, tolerance, table, device)] += 1
        print(f"after {op.name}: {dict(counts)}", flush=True)
    return bool(counts["failed"] or not counts["agreed"])


if __name__ == "__main__":
    sys.exit(main())
