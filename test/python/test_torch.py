"""tuff.export and the backend of torch.compile."""

import ctypes
import tempfile
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import nn

import tuff
from tuff.backend import FallbackWarning, backend

close = torch.testing.assert_close


def compiled(model: Any, **options: Any) -> Any:
    return torch.compile(model, backend=backend, **options)


def network() -> Any:
    layers = nn.Conv2d(2, 4, 3, padding=1), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2)
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(16, 3)).eval()


def module(forward: Any) -> Any:
    return type("Model", (nn.Module,), {"forward": forward})()


class Case(unittest.TestCase):
    def setUp(self) -> None:
        torch.compiler.reset()
        torch.manual_seed(0)
        self.enterContext(torch.no_grad())
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", FallbackWarning)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class Compile(Case):
    def test_one_graph_serves_all_sizes(self) -> None:
        model = nn.TransformerEncoderLayer(8, 2, 16, dropout=0).eval()
        fast = compiled(model, dynamic=True)
        for i, shape in enumerate([(5, 3, 8), (7, 2, 8), (33, 4, 8)]):
            x = torch.randn(shape)
            with torch.compiler.set_stance("fail_on_recompile" if i else "default"):
                close(fast(x), model(x))

    def test_arithmetic_on_sizes(self) -> None:
        def f(x: Any, scale: float) -> Any:
            n, F = x.shape[2], nn.functional
            y = torch.cat([x[:, :, 1::2], x[:, :, -3:], x[:, :, n // 2 : 6]], 2).flip(2)
            pooled = F.avg_pool2d(x, 3, 2, 1, ceil_mode=True, count_include_pad=False)
            ramp = torch.arange(n)[:, None] * scale + x.var(3, keepdim=True) / n
            resized = F.interpolate(x, scale_factor=1.5, mode="bilinear") * n**-0.5
            return (
                resized,
                F.pad(y, (1, -1)).flatten(1),
                pooled,
                ramp.repeat(1, 1, 2, 1),
                x.argmax(2),
                n + 1,
            )

        fast = compiled(f, dynamic=True)
        for shape in (2, 3, 7, 5), (4, 2, 8, 9):
            x = torch.randn(shape)
            close(fast(x, 0.5), f(x, 0.5))

    def test_weights_that_change(self) -> None:
        model, other, x = network(), network(), torch.randn(2, 2, 4, 4)
        older_view, foreign = model[0].bias.detach().numpy(), np.ones(4, np.float32)
        model[1].weight = nn.Parameter(torch.from_numpy(foreign))
        raw = ctypes.c_float.from_address(model[0].weight.data_ptr())
        fast = compiled(model)
        for change in (
            lambda: setattr(raw, "value", 5),
            lambda: model[0].weight[1, 1, 1, 1].add_(1),
            lambda: model[5].weight.data.mul_(2),
            lambda: model[5].weight.data[1, 1].add_(1),
            lambda: model[5].weight.detach().numpy()[0].fill(1),
            lambda: setattr(model[5].weight, "data", torch.randn(3, 16)),
            lambda: older_view.fill(2),
            lambda: foreign.fill(3),
            lambda: model[1].running_mean.data.add_(1),
            lambda: model[1].running_mean.add_(1),
            lambda: setattr(model[5], "bias", nn.Parameter(torch.ones(3))),
        ):
            fast(x), fast(x)
            change()
            close(fast(x), model(x))
        close(compiled(other)(x), other(x))

    def test_two_graphs_see_a_change_of_one_weight(self) -> None:
        model, xs = nn.Linear(2, 2), [torch.ones(2), torch.ones(1, 2)]
        fast = compiled(model)
        for change in 0, 0, 1:
            if change:
                model.weight.data.add_(change)
            for x in xs:
                close(fast(x), model(x))

    def test_a_change_anywhere_in_a_large_weight(self) -> None:
        model, x = nn.Embedding(3000, 500), torch.tensor([0, 300, 2999])
        model.weight = nn.Parameter(torch.randn(500, 3000).t())
        fast = compiled(model)
        for row, column in (0, 0), (300, 250), (2999, 499):
            fast(x)
            model.weight.data[row, column] += 1
            close(fast(x), model(x))

    def test_stale_weights_raise_no_error(self) -> None:
        model = module(lambda self, x: x[self.at])
        model.register_buffer("at", torch.tensor([7]))
        fast, x = compiled(model), torch.arange(4.0)
        self.assertRaisesRegex(tuff.Error, "index out of range", fast, x)
        model.at.data.fill_(2)
        close(fast(x), model(x))

    def test_threads_share_a_graph_whose_buffers_become_arguments(self) -> None:
        first = module(lambda self, x: x * self.scale + self.shift)
        models, x = [type(first)() for _ in range(8)], torch.ones(3)
        for i, model in enumerate(models):
            model.register_buffer("scale", torch.full((3,), float(i)))
            model.register_buffer("shift", torch.full((3,), float(i // 2)))
        fast = [compiled(model) for model in models]
        fast[0](x)
        with ThreadPoolExecutor(len(models)) as pool:
            results = pool.map(torch.no_grad()(lambda f: f(x)), fast)
        close(list(results), [model(x) for model in models])

    def test_a_weight_can_still_grow(self) -> None:
        model = module(lambda self, x: x + self.seen.sum())
        model.register_buffer("seen", torch.ones(2))
        fast, x = compiled(model), torch.ones(3)
        fast(x), fast(x)
        model.seen.resize_(100).fill_(2)
        torch.compiler.reset()  # its guards skip the shape of a buffer
        close(fast(x), model(x))

    def test_weights_that_stay_are_not_loaded_again(self) -> None:
        model, x = network(), torch.randn(2, 2, 4, 4)
        fast = compiled(model)
        fast(x), fast(x)
        with mock.patch("tuff._core.load", side_effect=AssertionError):
            close(fast(x), model(x))

    def test_frozen_weights_are_read_only_after_a_counted_change(self) -> None:
        model, x = network(), torch.randn(2, 2, 4, 4)
        fast = compiled(model, options={"frozen": True})
        fast(x), fast(x)
        with mock.patch("tuff._core.digest", side_effect=AssertionError):
            close(fast(x), model(x))
        model[5].weight.add_(1)
        close(fast(x), model(x))

    def test_sorts_scans_and_scatters_of_any_size(self) -> None:
        def f(x: Any, at: Any) -> Any:
            sums = torch.zeros_like(x).index_add(1, at, x)
            return *x.sort(stable=True, descending=True), x.cumsum(1), sums

        fast = compiled(f, dynamic=True)
        for shape in (3, 7), (2, 2), (70, 300):
            x, at = torch.randint(9, shape).float(), torch.randint(shape[1], shape[1:])
            x[0, 1] = torch.nan
            close(fast(x, at), f(x, at), equal_nan=True)
        self.assertRaisesRegex(tuff.Error, "index out of range", fast, x, at + 300)

    def test_any_of_bytes_is_one(self) -> None:
        x = torch.tensor([0, 5], dtype=torch.uint8)
        close(compiled(torch.any)(x), x.any())

    def test_a_few_of_many(self) -> None:
        x = torch.randn(3, 333)
        for k in 1, 5:
            close(compiled(torch.topk, dynamic=False)(x, k), x.topk(k))

    def test_an_op_that_tuff_lacks(self) -> None:
        def f(x: Any) -> Any:
            return (x * 2).cummax(1).values.t().exp() + x.t()

        fast, x = compiled(f), torch.randn(3, 4)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", FallbackWarning)
            close(fast(x), f(x), check_stride=True)
            close(fast(-x), f(-x))
        [message] = [str(w.message) for w in caught if w.category is FallbackWarning]
        self.assertIn("aten.cummax", message)

    def test_gradients_are_left_to_pytorch(self) -> None:
        x = torch.ones(2, requires_grad=True)
        with torch.enable_grad(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", FallbackWarning)
            compiled(lambda x: (x * 3).sum())(x).backward()
        close(x.grad, torch.full([2], 3.0))
        self.assertIn("no_grad", str(caught[-1].message))

    def test_pooling_with_channels_last(self) -> None:
        def f(x: Any) -> Any:
            return nn.functional.adaptive_avg_pool2d(x.permute(0, 3, 1, 2), 1).flatten(1)

        x = torch.randn(2, 3, 3, 4)
        close(compiled(f)(x), f(x))

    def test_a_written_input(self) -> None:
        x = torch.ones(2, 3, dtype=torch.bfloat16)
        compiled(lambda x: x[1].mul_(4))(x)
        self.assertEqual(x.tolist(), [[1, 1, 1], [4, 4, 4]])

    def test_results_that_share_memory(self) -> None:
        def f(x: Any) -> Any:
            y = x + 1
            return y[1], *y.t().chunk(2), y[0] * 2

        actual, expected = compiled(f)(torch.eye(2)), f(torch.eye(2))
        for results in actual, expected:
            results[0].add_(5)
        close(actual, expected)

    def test_views_by_strides(self) -> None:
        def written(x: Any, y: Any) -> Any:
            return x.add_(1) + y

        warnings.simplefilter("ignore", FallbackWarning)
        x = torch.arange(6.0)
        close(compiled(lambda x: x.as_strided([2], [len(x) // 2]), dynamic=True)(x), x[::3])
        fast = compiled(lambda x: x.as_strided([2], [1], 3) + 0)
        close([fast(x[:5]), fast(x[1:])], [x[3:5]] * 2)
        close(compiled(written, dynamic=True)(x[:4], x[2:]), torch.tensor([4.0, 6, 7, 9]))

    def test_operands_of_other_types(self) -> None:
        def f(x: Any) -> Any:
            zeros = -x.float() // -300
            return x % -3, x.maximum(torch.tensor(300)), x < len(x) / 2, 1 / zeros

        x = torch.tensor([0, 1, 2, 200, 255], dtype=torch.uint8)
        close(compiled(f, dynamic=True)(x), f(x))

    def test_an_index_out_of_range(self) -> None:
        fast, x = compiled(lambda x, i: x[i] + 1), torch.arange(4.0)
        close(fast(x, torch.tensor([-1, 0])), torch.tensor([4.0, 1.0]))
        self.assertRaisesRegex(tuff.Error, "index out of range", fast, x, torch.tensor([4, 0]))

    def test_a_row_that_attends_to_nothing(self) -> None:
        f = nn.functional.scaled_dot_product_attention
        mask = torch.ones(40, 40, dtype=torch.bool).tril(-1)
        for dtype, tolerance in (torch.float32, 1e-5), (torch.float16, 1e-2):
            q = torch.randn(1, 2, 40, 16, dtype=dtype)
            actual = compiled(lambda *xs: f(*xs))(q, q, q, mask)
            close(actual, f(q, q, q, mask), atol=tolerance, rtol=0)


class Export(Case):
    def test_both_formats_with_a_dynamic_batch(self) -> None:
        model, shapes = network(), [{0: torch.export.Dim("batch", max=9)}]
        for name in "a.mlir", "a.tuff":
            tuff.export(model, [torch.ones(2, 2, 4, 4)], self.folder / name, dynamic_shapes=shapes)
        source = tuff.compile((self.folder / "a.mlir").read_text(), self.folder / "a.safetensors")
        for program in source, tuff.load(self.folder / "a.tuff"):
            for x in torch.randn(1, 2, 4, 4), torch.randn(5, 2, 4, 4):
                close(torch.from_numpy(program.forward(x)), model(x))
            self.assertRaisesRegex(tuff.Error, "range", program.forward, torch.ones(10, 2, 4, 4))

    def test_a_branch_on_sizes(self) -> None:
        model = module(lambda _, x: x + 1 if x.shape[0] < x.shape[1] else x - 1)
        shapes = [[torch.export.Dim.AUTO] * 2]
        tuff.export(model, [torch.ones(2, 3)], self.folder / "a.tuff", dynamic_shapes=shapes)
        forward = tuff.load(self.folder / "a.tuff").forward
        self.assertEqual(forward(torch.ones(3, 5)).sum(), 30)
        self.assertRaisesRegex(tuff.Error, "must satisfy", forward, torch.ones(5, 3))

    def test_what_the_examples_do_not_show(self) -> None:
        model, x = module(lambda _, x, y: (x - y).squeeze(0).sum(0)), torch.ones(2, 3)
        shapes = [{0: torch.export.Dim("rows")}] * 2
        tuff.export(model, [x, x], self.folder / "a.tuff", dynamic_shapes=shapes)
        forward = tuff.load(self.folder / "a.tuff").forward
        self.assertEqual(forward(3 * x, x).tolist(), [4, 4, 4])
        self.assertRaisesRegex(tuff.Error, "squeezed", forward, x[:1], x[:1])

    def test_ops_that_no_sample_reaches(self) -> None:
        def f(_: Any, packed: Any, q: Any, k: Any, mask: Any) -> Any:
            attend = nn.functional.scaled_dot_product_attention
            return (
                (packed >> 4).float(),
                (packed << 1).int(),
                attend(q, k, k, mask, enable_gqa=True),
            )

        inputs = [torch.tensor([7, 200], dtype=torch.uint8), torch.randn(2, 4, 3, 8)]
        inputs += torch.randn(2, 2, 5, 8), torch.randn(4, 1, 5)
        tuff.export(module(f), inputs, self.folder / "a.tuff")
        results = tuff.load(self.folder / "a.tuff").forward(*inputs)
        close(tuple(map(torch.from_numpy, results)), f(None, *inputs))

    def test_a_written_buffer_is_state(self) -> None:
        model = module(lambda self, x: self.total.add_(x) * 1)
        model.register_buffer("total", torch.ones(2))
        tuff.export(model, [torch.ones(2)], self.folder / "a.tuff")
        forward = tuff.load(self.folder / "a.tuff").forward
        self.assertEqual([forward([1, 2]).tolist() for _ in range(2)], [[2, 3], [3, 5]])

    def test_an_op_that_tuff_lacks(self) -> None:
        with self.assertRaisesRegex(tuff.Error, "aten.cummax"):
            tuff.export(module(lambda _, x: x.cummax(0)), [torch.ones(2)], self.folder / "a.mlir")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
