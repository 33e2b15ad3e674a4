"""Kernels compiled by tuff, beside hand-written GLSL through raw Vulkan and beside PyTorch.

Every result is checked against a reference on random data. A time is the median over a second or
more of batches of dependent runs. tuff's is taken on the host, so it includes launching.
"""

from __future__ import annotations

import argparse
import ctypes
import importlib
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples" / "kernels"
RANDOM = np.random.default_rng(1)
BATCH_SECONDS = 0.05
GEMM = 4096


@dataclass
class Mlir:
    """A host function whose last argument is its output."""

    label: str
    path: Path
    entry: str
    flags: tuple[str, ...] = ()


@dataclass
class Glsl:
    name: str
    grid: tuple[int, int, int]
    constant: int = 0
    array_size: int = 1


@dataclass
class Work:
    name: str
    arguments: list[Any]
    expected: Any
    amount: float
    unit: str
    ours: list[Mlir]
    baselines: list[Glsl]
    torch: Callable[..., Any] | None = None
    tolerance: float = 1e-5
    arrays: list[Any] = field(init=False)

    def __post_init__(self) -> None:
        self.arrays = [each for each in self.arguments if isinstance(each, np.ndarray)]


def offloaded(entry: str) -> Mlir:
    path = EXAMPLES / "parallel_loops.mlir"
    return Mlir("scf.parallel", path, entry, ("--offload-parallel-loops",))


def poison(*shape: int) -> Any:
    return np.full(shape, np.nan, np.float32)


def saxpy(n: int) -> Iterator[Work]:
    x, y = RANDOM.random((2, n), np.float32)
    ours = [Mlir("one element a thread", EXAMPLES / "saxpy.mlir", "saxpy"), offloaded("saxpy")]
    baselines = [Glsl("saxpy", (n // 256, 1, 1), n), Glsl("saxpy4", (n // 1024, 1, 1), n)]
    yield Work(
        "saxpy", [2.0, x, y], 2 * x + y, 12 * n, "TB/s", ours, baselines,
        lambda x, y: y.add_(x, alpha=2),
    )  # fmt: skip


def total(n: int) -> Iterator[Work]:
    x = RANDOM.random(n, np.float32)
    yield Work(
        "sum", [x, np.zeros(1, np.float32)], x.sum(dtype=np.float64), 4 * n, "TB/s",
        [offloaded("sum")], [Glsl("sum", (2048, 1, 1), n)], lambda x, _: x.sum(), 1e-4,
    )  # fmt: skip


def softmax(_: int) -> Iterator[Work]:
    x = RANDOM.standard_normal((16384, 4096), np.float32)
    powers = np.exp(x - x.max(1, keepdims=True))
    yield Work(
        "softmax", [x, poison(*x.shape)], powers / powers.sum(1, keepdims=True), 8 * x.size, "TB/s",
        [Mlir("a row a workgroup", EXAMPLES / "softmax.mlir", "softmax")],
        [Glsl("softmax", (len(x), 1, 1))], lambda x, _: x.softmax(1),
    )  # fmt: skip


def gemm(name: str, dtype: Any, first_c: Any, ours: Mlir, baseline: Glsl) -> Work:
    a, b = RANDOM.standard_normal((2, GEMM, GEMM), np.float32).astype(dtype)
    expected = a.astype(np.float64) @ b.astype(np.float64)
    return Work(
        name, [a, b, first_c], expected, 2 * GEMM**3, "TFLOP/s", [ours], [baseline],
        lambda a, b, _: a @ b, 1e-4,
    )  # fmt: skip


def matmul(_: int) -> Iterator[Work]:
    baseline = Glsl("sgemm_naive", (GEMM // 16, GEMM // 16, 1), GEMM)
    yield gemm(
        "matmul", np.float32, np.zeros((GEMM, GEMM), np.float32), offloaded("matmul"), baseline
    )


def sgemm(_: int) -> Iterator[Work]:
    ours = Mlir("tiled", EXAMPLES / "sgemm.mlir", "sgemm")
    baseline = Glsl("sgemm", (GEMM // 128, GEMM // 128, 1), GEMM)
    yield gemm("sgemm", np.float32, poison(GEMM, GEMM), ours, baseline)


def hgemm(_: int) -> Iterator[Work]:
    ours = Mlir("gpu.subgroup_mma", EXAMPLES / "hgemm.mlir", "hgemm")
    baseline = Glsl("hgemm", (GEMM // 256, GEMM // 128, 1), GEMM)
    yield gemm("hgemm", np.float16, poison(GEMM, GEMM), ours, baseline)


def gather(_: int) -> Iterator[Work]:
    """An array of 32 descriptors, with a uniform index and with 1, 4 and 32 indices a subgroup."""
    rows = RANDOM.random((32, 1 << 18), np.float32)
    sums = rows.reshape(32, 128, 2048).sum(1, np.float64)
    thread = np.arange(1 << 22, dtype=np.int32)

    def work(name: str, which: Any, entry: str, strategies: list[str]) -> Work:
        path = HERE / "gather.mlir"
        ours = [Mlir(each, path, entry, (f"--nonuniform={each}",)) for each in strategies]
        arrays = [rows.view(np.int8).ravel(), which, poison(thread.size)]
        return Work(
            name, arrays, sums[which, thread % 2048],
            512 * thread.size, "TB/s", ours, [Glsl(entry, (thread.size // 256, 1, 1), 0, 32)],
        )  # fmt: skip

    yield work("gather, uniform", thread // 256 % 32, "gather_uniform", ["auto"])
    for distinct in (1, 4, 32):
        strategies = ["auto", "waterfall", "counted", "switch"]
        yield work(
            f"gather, {distinct}", thread // (32 // distinct) % 32, "gather_nonuniform", strategies
        )


ROWS = {
    "saxpy": saxpy, "sum": total, "softmax": softmax, "matmul": matmul, "sgemm": sgemm,
    "hgemm": hgemm, "gather": gather,
}  # fmt: skip
ROWS_FOR_A_CPU = ["saxpy", "sum"]


def median_seconds(batch: Callable[[int], float], duration: float) -> float:
    repeat = max(1, round(BATCH_SECONDS / batch(1)))
    samples: list[float] = []
    until = time.perf_counter() + duration
    while len(samples) < 3 or time.perf_counter() < until:
        samples.append(batch(repeat) / repeat)
    return statistics.median(samples)


class Times(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_double) for name in ("recording", "waiting", "on_device"))


class RawVulkan:
    def __init__(self, build: Path) -> None:
        self.shaders = build / "test" / "bench"
        self.lib = ctypes.CDLL(str(build / "lib" / "libraw-vulkan.so"))
        for name in ("raw_open", "raw_create_buffer", "raw_create_kernel"):
            getattr(self.lib, name).restype = ctypes.c_void_p
        self.lib.raw_device_name.restype = ctypes.c_char_p
        self.lib.raw_device_is_cpu.restype = ctypes.c_bool
        self.lib.raw_run.restype = Times
        self.device = ctypes.c_void_p(self.lib.raw_open())
        self.name = self.lib.raw_device_name(self.device).decode()
        self.is_cpu = self.lib.raw_device_is_cpu(self.device)

    def copy(self, direction: Any, buffer: int | None, array: Any) -> None:
        data, size = ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)
        direction(self.device, ctypes.c_void_p(buffer), data, size)

    def measure(self, work: Work, glsl: Glsl, duration: float) -> tuple[float, Any]:
        buffers = (ctypes.c_void_p * len(work.arrays))()
        for i, array in enumerate(work.arrays):
            buffers[i] = self.lib.raw_create_buffer(self.device, ctypes.c_size_t(array.nbytes))
            self.copy(self.lib.raw_upload, buffers[i], array)
        code = (self.shaders / f"{glsl.name}.spv").read_bytes()
        size = ctypes.c_size_t(len(code))
        kernel = self.lib.raw_create_kernel(self.device, code, size, len(buffers), glsl.array_size)
        fixed = (self.device, ctypes.c_void_p(kernel), buffers, glsl.constant)

        def batch(repeat: int) -> float:
            return float(
                self.lib.raw_run(*fixed, (ctypes.c_uint32 * 3)(*glsl.grid), repeat).on_device
            )

        batch(1)
        result = np.empty_like(work.arrays[-1])
        self.copy(self.lib.raw_download, buffers[-1], result)
        return median_seconds(batch, duration), result


# Runs the function once and keeps its output; then prints the time of a run, batch after batch.
TIMING = """
func.func private @rtclock() -> f64
func.func @bench_batch({parameters}, %bench_runs: i32) -> f64 {{
  %bench_0 = arith.constant 0 : i32
  %bench_1 = arith.constant 1 : i32
  gpu.wait
  %bench_start = func.call @rtclock() : () -> f64
  scf.for %bench_i = %bench_0 to %bench_runs step %bench_1 : i32 {{
    func.call @{entry}({names}) : ({types}) -> ()
  }}
  gpu.wait
  %bench_end = func.call @rtclock() : () -> f64
  %bench_all = arith.subf %bench_end, %bench_start : f64
  %bench_count = arith.sitofp %bench_runs : i32 to f64
  %bench_each = arith.divf %bench_all, %bench_count : f64
  return %bench_each : f64
}}
func.func @bench({parameters}) -> {output_type} {{
  %bench_1 = arith.constant 1 : i32
  %bench_batch = arith.constant {batch:.6f} : f64
  func.call @{entry}({names}) : ({types}) -> ()
  %bench_first = memref.alloc() : {output_type}
  memref.copy {output}, %bench_first : {declared_output_type} to {output_type}
  func.call @{entry}({names}) : ({types}) -> ()
  %bench_once = func.call @bench_batch({names}, %bench_1) : ({types}, i32) -> f64
  %bench_share = arith.divf %bench_batch, %bench_once : f64
  %bench_whole = arith.fptosi %bench_share : f64 to i32
  %bench_runs = arith.addi %bench_whole, %bench_1 : i32
  affine.for %bench_sample = 0 to {samples} {{
    %bench_each = func.call @bench_batch({names}, %bench_runs) : ({types}, i32) -> f64
    vector.print %bench_each : f64
  }}
  return %bench_first : {output_type}
}}
"""


def with_timing(work: Work, mlir: Mlir, duration: float) -> str:
    source = mlir.path.read_text()
    header = re.search(rf"func\.func @{mlir.entry}\(([^)]*)\)", source)
    if not header:
        raise SystemExit(f"{mlir.path} has no function @{mlir.entry}")
    names, types = zip(*re.findall(r"(%\w+)\s*:\s*([^,]+)", header[1]))
    timing = TIMING.format(
        entry=mlir.entry, parameters=header[1], names=", ".join(names), types=", ".join(types),
        output=names[-1], declared_output_type=types[-1],
        output_type=f"memref<{'x'.join(map(str, work.arrays[-1].shape))}xf32>",
        batch=BATCH_SECONDS, samples=max(3, round(duration / BATCH_SECONDS)),
    )  # fmt: skip
    end = source.rindex("}") if re.search(r"^module\b", source, re.MULTILINE) else len(source)
    return source[:end] + timing + source[end:]


def measure_ours(
    build: Path, work: Work, mlir: Mlir, folder: Path, duration: float
) -> tuple[float, Any]:
    output = folder / "output.npy"
    command = [str(build / "bin" / "tuff-run"), "-", "--entry=bench", *mlir.flags]
    for i, argument in enumerate(work.arguments):
        is_array = isinstance(argument, np.ndarray)
        command += ["--input", str(folder / f"{i}.npy" if is_array else argument)]
    printed = subprocess.run(
        [*command, "--output", str(output)], input=with_timing(work, mlir, duration), text=True,
        stdout=subprocess.PIPE, check=True,
    ).stdout  # fmt: skip
    return statistics.median(map(float, printed.split())), np.load(output)


def measure_torch(
    torch: Any, function: Callable[..., Any], arrays: list[Any], duration: float
) -> float:
    tensors = [torch.tensor(array).cuda() for array in arrays]

    def batch(repeat: int) -> float:
        start, end = torch.cuda.Event(True), torch.cuda.Event(True)
        start.record()
        for _ in range(repeat):
            function(*tensors)
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1e3

    batch(1)
    return median_seconds(batch, duration)


def torch_with_cuda() -> Any:
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        return None
    return torch if torch.cuda.is_available() else None


def report(work: Work, label: str, seconds: float, result: Any = None) -> bool:
    """Prints a line, and returns whether the result, if there is one, is right."""
    line = f"{work.name:16} {label:34} {work.amount / seconds / 1e12:9.3f} {work.unit:8}"
    is_right = True
    if result is not None:
        error = np.linalg.norm(result - work.expected) / np.linalg.norm(work.expected)
        is_right = bool(error < work.tolerance)
        line += f" error {error:.1e}" + ("" if is_right else "  WRONG")
    print(line, flush=True)
    return is_right


def run_work(work: Work, options: argparse.Namespace, vulkan: RawVulkan, torch: Any) -> bool:
    is_right = True
    ours = work.ours
    if options.mlir:
        ours = [Mlir(path.stem, path, ours[-1].entry, ours[-1].flags) for path in options.mlir]
    with tempfile.TemporaryDirectory() as name:
        for i, argument in enumerate(work.arguments):
            np.save(Path(name) / f"{i}.npy", argument)
        for mlir in ours:
            try:
                measured = measure_ours(options.build, work, mlir, Path(name), options.seconds)
                is_right &= report(work, f"tuff, {mlir.label}", *measured)
            except subprocess.CalledProcessError:
                print(f"{work.name:16} tuff, {mlir.label}: FAILED", flush=True)
                is_right = False
    for glsl in work.baselines:
        is_right &= report(work, f"GLSL, {glsl.name}", *vulkan.measure(work, glsl, options.seconds))
    if torch and work.torch:
        report(work, "PyTorch", measure_torch(torch, work.torch, work.arrays, options.seconds))
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)} (default: all)"
    )
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--seconds", type=float, default=1, help="to sample each line for")
    parser.add_argument("--mlir", type=Path, nargs="+", help="files to try in place of the row's")
    parser.add_argument("--no-torch", action="store_true", help="leave PyTorch out")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")

    vulkan = RawVulkan(options.build.resolve())
    torch = None if options.no_torch else torch_with_cuda()
    print(f"Kernels on {vulkan.name}")
    size = 1 << (22 if vulkan.is_cpu else 26)
    if vulkan.is_cpu and not options.rows:
        print("This device is a CPU, so only the lightest rows run, on 2^22 elements.")
    rows = options.rows or (ROWS_FOR_A_CPU if vulkan.is_cpu else list(ROWS))
    results = [run_work(work, options, vulkan, torch) for row in rows for work in ROWS[row](size)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
