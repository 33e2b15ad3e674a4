"""A call from Python beside the same call from C: python_costs.py LIBRARY

The two take turns. A figure is the calling thread's processor time, which leaves out its sleep
while the device works, as a median over short batches.
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

import tuff

SOURCE = """
func.func @sum(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %sum = arith.addf %x, %y : tensor<4xf32>
  return %sum : tensor<4xf32>
}
"""
CALLS, SAMPLES = 20, 501


def microseconds(batch: Callable[[], None]) -> float:
    start = time.thread_time()
    batch()
    return (time.thread_time() - start) * 1e6 / CALLS


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    library.open_instance.restype, library.call_sum.restype = ctypes.c_void_p, ctypes.c_bool
    code = tuff.compile_program(SOURCE, target=tuff.Device().target)
    instance = ctypes.c_void_p(library.open_instance(code, ctypes.c_size_t(len(code))))
    function = tuff.load(code).sum
    x, y, total = np.arange(12, dtype=np.float32).reshape(3, 4)
    addresses = [ctypes.c_void_p(array.ctypes.data) for array in (x, y, total)]

    for name, on_device in ("result left on the device", True), ("result read", False):

        def from_c(on_device: bool = on_device) -> None:
            to = None if on_device else addresses[2]
            assert library.call_sum(instance, CALLS, *addresses[:2], to)

        def from_python(on_device: bool = on_device) -> None:
            for _ in range(CALLS):
                function(x, y, on_device=on_device)

        c, python = [], []
        for _ in range(SAMPLES):  # each check also waits for the batch
            c.append(microseconds(from_c))
            assert library.call_sum(instance, 1, *addresses) and (total == x + y).all()
            python.append(microseconds(from_python))
            assert (function(x, y) == x + y).all()
        more = statistics.median(b - a for a, b in zip(c, python))
        print(
            f"two arrays in, {name:26} C {statistics.median(c):6.2f} us,"
            f" Python {statistics.median(python):6.2f} us, {more:.2f} us more"
        )


if __name__ == "__main__":
    main()
