"""The Python package, with NumPy alone."""

import contextlib
import io
import signal
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import tuff

SOURCE = """
ml_program.global private @bias(#ml_program.extern<tensor<3xf32>>) : tensor<3xf32>
func.func @square(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = arith.mulf %x, %x : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
func.func @shift(%x: tensor<3xf32>) -> tensor<3xf32> {
  %bias = ml_program.global_load_const @bias : tensor<3xf32>
  %y = arith.addf %x, %bias : tensor<3xf32>
  return %y : tensor<3xf32>
}
func.func @swap(%a: i8, %b: f16, %c: vector<2xi32>) -> (vector<2xi32>, f16, i8) {
  return %c, %b, %a : vector<2xi32>, f16, i8
}
func.func @fill(%value: i32, %out: memref<?xi32>) {
  linalg.fill ins(%value : i32) outs(%out : memref<?xi32>)
  return
}
func.func @check(%is_fine: i1) {
  vector.print str "checking\\n"
  cf.assert %is_fine, "not fine"
  return
}
func.func @overwrite(%x: tensor<3xf32>, %a: memref<3xf32>, %b: memref<3xf32>) -> tensor<3xf32> {
  linalg.negf ins(%a : memref<3xf32>) outs(%b : memref<3xf32>)
  linalg.add ins(%a, %b : memref<3xf32>, memref<3xf32>) outs(%a : memref<3xf32>)
  return %x : tensor<3xf32>
}
func.func @vectors(%x: memref<?xvector<4xf32>>) -> memref<?xvector<4xf32>> {
  return %x : memref<?xvector<4xf32>>
}
"""
# Each runs for as many rounds as it is told.
LOOPS = """
func.func @counted(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %c1) -> i64 : i64 {
    %square = arith.muli %i, %i : i64
    %next = arith.xori %so_far, %square : i64
    scf.yield %next : i64
  }
  return %r : i64
}
func.func @branching(%n: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  cf.br ^again(%n : i64)
^again(%i: i64):
  %next = arith.subi %i, %c1 : i64
  %is_done = arith.cmpi eq, %next, %c1 : i64
  cf.cond_br %is_done, ^done, ^again(%next : i64)
^done:
  return %next : i64
}
func.func @launching(%n: i64) -> tensor<4xf32> {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %ones) -> tensor<4xf32> : i64 {
    %y = arith.mulf %x, %x : tensor<4xf32>
    scf.yield %y : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
"""
BIAS = np.array([1, 2, 3], np.float32)
X = np.arange(12, dtype=np.float32).reshape(3, 4)
PROGRAM = tuff.compile(SOURCE, {"bias": BIAS}, name="test.mlir")
equal = np.testing.assert_array_equal


class OnlyDLPack:
    def __dlpack__(self, **options: Any) -> Any:
        return X.__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return X.__dlpack_device__()


class Calls(unittest.TestCase):
    def test_one_array_as_several_arguments(self) -> None:
        for step in 1, 1, 1, 2, 2, 2:  # the third of each is replayed
            x = BIAS.repeat(step)[::step]
            equal(PROGRAM.overwrite(x, x, x), BIAS)
            equal(x, -2 * BIAS)

    def test_a_memref_of_vectors(self) -> None:
        equal(PROGRAM.vectors(X[::-2]), X[::-2])

    def test_layouts(self) -> None:
        unaligned = np.zeros(X.shape, [("pad", "i1"), ("x", "f4")])["x"]
        unaligned[:] = X
        read_only = np.broadcast_to(X[0], (2, 4))
        for x in X, X.T, X[1:, ::2], X[::-1, ::-2], X[:0], read_only, unaligned:
            equal(PROGRAM.square(x), x * x)

    def test_other_kinds_of_array(self) -> None:
        equal(PROGRAM.square(OnlyDLPack()), X * X)
        equal(PROGRAM["square"]([[1, 2.5]]), [[1, 6.25]])

    def test_scalars_and_vectors(self) -> None:
        c, b, a = PROGRAM.swap(-3, 1.5, [4, 5])
        self.assertEqual((list(c), b, a), ([4, 5], 1.5, -3))

    def test_a_memref_is_written_in_place(self) -> None:
        out = np.zeros(4, np.uint32)
        self.assertIsNone(PROGRAM.fill(7, out[::2]))
        equal(out, [7, 0, 7, 0])

    def test_a_read_only_array_is_never_written(self) -> None:
        data = bytes(8)
        PROGRAM.fill(7, np.frombuffer(data, np.int32))
        self.assertEqual(list(data), [0] * 8)

    def test_results_stay_on_the_device_and_outlive_their_program(self) -> None:
        y = tuff.compile(SOURCE, {"bias": BIAS}).square(X, on_device=True)
        self.assertIsInstance(y, tuff.DeviceArray)
        z = PROGRAM.square(y, on_device=True)
        equal(PROGRAM.square(z), (X.astype(float) ** 8).astype(np.float32))

    def test_threads(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            for i, y in enumerate(pool.map(PROGRAM.shift, (BIAS * i for i in range(40)))):
                equal(y, BIAS * (i + 1))

    def test_bad_arguments(self) -> None:
        self.assertRaisesRegex(TypeError, "float32, not float64", PROGRAM.square, X.astype(float))
        self.assertRaisesRegex(TypeError, "takes 1 arguments", PROGRAM.square)
        self.assertRaises(TypeError, PROGRAM.fill, 1.5, np.zeros(1, np.int32))
        self.assertRaises(TypeError, PROGRAM.fill, 1, [0.5])
        self.assertRaises(tuff.Error, PROGRAM.shift, X[0])
        self.assertRaisesRegex(AttributeError, "square", getattr, PROGRAM, "cube")

    def test_printing_and_faults(self) -> None:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            self.assertRaisesRegex(tuff.Error, "test.mlir:21:3: .*not fine", PROGRAM.check, False)
            PROGRAM.check(True)
        self.assertEqual(printed.getvalue(), "checking\n" * 2)


class Interrupts(unittest.TestCase):
    def test_ctrl_c_ends_a_call_and_the_program_goes_on(self) -> None:
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for name, function in tuff.compile(LOOPS).functions.items():
            with self.subTest(name):
                with self.assertRaises(KeyboardInterrupt):
                    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
                    function(2**62)
                equal(function(2), 0 if name == "counted" else 1)

    def test_what_a_print_raises_ends_the_call(self) -> None:
        held = [PROGRAM.square(X, on_device=True)]

        class Stream(io.StringIO):
            def write(self, text: str) -> int:
                held.clear()  # while the call has the program
                raise KeyboardInterrupt

        with contextlib.redirect_stdout(Stream()):
            self.assertRaises(KeyboardInterrupt, PROGRAM.check, True)


class Compiling(unittest.TestCase):
    def test_files(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path, weights = Path(folder, "a.tuff"), Path(folder, "a.npz")
            np.savez(weights, bias=BIAS)
            path.write_bytes(tuff.compile_program(SOURCE))
            equal(tuff.load(path, weights).shift(BIAS), 2 * BIAS)
            whole = tuff.compile_program(SOURCE, weights)
            equal(tuff.load(whole).shift(BIAS), 2 * BIAS)
            equal(tuff.load(whole, weights).shift(BIAS), 2 * BIAS)
            self.assertRaisesRegex(tuff.Error, "is inside", tuff.load, whole, {"bias": -BIAS})
            self.assertRaisesRegex(tuff.Error, "bias", tuff.load, path)
            self.assertRaisesRegex(tuff.Error, "b.tuff", tuff.load, Path(folder, "b.tuff"))

    def test_arrays_as_weights_are_checked(self) -> None:
        code = tuff.compile_program(SOURCE)
        equal(tuff.load(code, {"bias": BIAS.astype(">f4")}).shift(BIAS), 2 * BIAS)
        for bias, word in (BIAS.astype(np.int32), "int32"), (BIAS[None], "shape"):
            self.assertRaisesRegex(tuff.Error, word, tuff.load, code, {"bias": bias})

    def test_errors_have_a_place(self) -> None:
        self.assertRaisesRegex(tuff.Error, "a.mlir:2:1: ", tuff.compile, "\nno.op", name="a.mlir")

    def test_passes(self) -> None:
        self.assertIn("linalg.generic", tuff.run_passes(SOURCE, "normalize-tensors"))
        self.assertRaisesRegex(tuff.Error, "no-such", tuff.run_passes, SOURCE, "no-such")

    def test_spirv(self) -> None:
        [(name, code)] = tuff.spirv(
            "gpu.module @m { gpu.func @k() kernel"
            " attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return } }"
        )
        self.assertEqual((name, code[:4]), ("k", b"\x03\x02\x23\x07"))

    def test_devices(self) -> None:
        first = tuff.devices()[0]
        self.assertEqual(tuff.Device(first.number).name, first.name)
        self.assertRaises(tuff.Error, tuff.Device, "no such device")


if __name__ == "__main__":
    unittest.main()
