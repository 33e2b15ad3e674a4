"""Compile speed beside upstream MLIR and shaderc, and how time and memory grow with the input.

Times are the CPU time, user and system, of a command and all that it starts.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import inputs

HERE = Path(__file__).parent
UPSTREAM = "mlir-opt-22"
TO_LLVM = ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"]
GROWTH = 10
MOST_GROWTH = 20  # linear work costs more than ten times as much once it outgrows the caches

Command = list[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def measure(command: Command, runs: int) -> Cost:
    seconds = []
    for _ in range(runs):
        process = subprocess.Popen(command)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        seconds.append(usage.ru_utime + usage.ru_stime)
    return Cost(statistics.median(seconds), usage.ru_maxrss / 1024)


def take_turns(ours: Command, upstream: Command, turns: int) -> tuple[float, float | None]:
    """The seconds of each. Taking turns lets a slow spell of the machine slow them both."""
    own_times, upstream_times = [], []
    for _ in range(turns):
        own_times.append(measure(ours, 5).seconds)
        if shutil.which(UPSTREAM):
            upstream_times.append(measure(upstream, 1).seconds)
    theirs = statistics.median(upstream_times) if upstream_times else None
    return statistics.median(own_times), theirs


def least_costs(commands: list[Command], turns: int) -> list[Cost]:
    """The least, since a virtual machine's host may double the cost of a run that takes memory."""
    rounds = [[measure(command, 1) for command in commands] for _ in range(turns)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]


def output_of(command: Command) -> list[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def show_time(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def show_row(what: str, ours: float, peer: str, theirs: float | None) -> None:
    if theirs is None:
        beside = f"{'not found':>10} {'':>8}"
    else:
        ratio = theirs / ours
        beside = f"{show_time(theirs):>10} {ratio:>7.{0 if ratio >= 10 else 2}f}x"
    print(f"{what:<40} {show_time(ours):>10} {beside}  {peer}", flush=True)


class Bench:
    def __init__(self, build: Path, folder: Path):
        self.build = build
        self.folder = folder
        self.tuff_opt = build / "bin/tuff-opt"
        self.output = folder / "output"

    def write(self, text: str, name: str = "input") -> Path:
        path = self.folder / f"{name}.mlir"
        path.write_text(text)
        return path

    def write_made(self, make: Callable[[int], str], size: int) -> Path:
        return self.write(make(size), f"size-{size}")

    def to_spirv(self, source: Path) -> Command:
        return [self.tuff_opt, source, "--emit=spirv", "--all-kernels", "-o", self.output]

    def kernels(self, what: str, count: int, turns: int) -> None:
        source = self.write(inputs.many_kernels(count))
        upstream: Command = [HERE / "upstream-spirv", source, "64,1,1", self.output]
        ours, theirs = take_turns(self.to_spirv(source), upstream, turns)
        show_row(what, ours, "upstream MLIR 22", theirs)

    def in_process(self) -> None:
        source = self.write(inputs.many_kernels(1))
        program = self.build / "test/bench/compile-in-process"
        ours, *theirs = map(float, output_of([program, source, HERE / "matvec.glsl"]))
        for i, peer in enumerate(["shaderc, not optimising", "shaderc, optimising"]):
            show_row("1 kernel, in process", ours, peer, theirs[i] if theirs else None)

    def text(self) -> None:
        source = self.write(inputs.many_kernels(10_000_000 * 100 // len(inputs.many_kernels(100))))
        ours, theirs = take_turns(
            [self.tuff_opt, source, "-o", self.output],
            [UPSTREAM, "--mlir-disable-threading", source, "-o", self.output],
            5,
        )
        show_row("parse, verify and print 10 MB", ours, UPSTREAM, theirs)

    def interpreter(self) -> None:
        def loop_time(command: Command) -> tuple[float, str]:
            runs = [output_of(command) for _ in range(3)]
            return min(float(seconds) for seconds, _ in runs), runs[0][1]

        source = HERE / "hash_loop.mlir"
        ours, checksum = loop_time([self.build / "bin/tuff-run", "--device=interpreter", source])
        theirs = None
        if runner := shutil.which("mlir-runner-22"):
            prefix = Path(runner).resolve().parent.parent
            library = min(prefix.glob("lib/libmlir_c_runner_utils.so*"))
            output_of([UPSTREAM, source, *TO_LLVM, "-o", self.output])
            flags = ["-O2", "--entry-point-result=void", f"--shared-libs={library}"]
            theirs, expected = loop_time([runner, self.output, *flags])
            if checksum != expected:
                sys.exit(f"the interpreter's checksum is {checksum}, not {expected}")
        show_row("host interpreter, a hashing loop", ours, "mlir-runner-22 -O2", theirs)

    def compare(self) -> None:
        print(f"{'Compile speed':<40} {'tuff':>10} {'peer':>10} {'speed':>8}")
        self.kernels("1,000 kernels to SPIR-V", 1000, 7)
        self.in_process()
        self.kernels("1 kernel, whole process", 1, 9)
        self.text()
        self.interpreter()

    def lowering(self, make: Callable[[int], str], size: int, goal: str) -> Command:
        # A command's peak memory starts from this process's, so another one holds the text.
        with ProcessPoolExecutor(1) as writer:
            source = writer.submit(self.write_made, make, size).result()
        return [self.tuff_opt, source, goal, "--verify-each=false", "-o", self.output]

    def growth(self) -> bool:
        print(f"{'Growth':<26} {'size':>6} {'time':>10} {f'at {GROWTH}x':>10} {'time':>7} memory")
        is_linear = True
        for name, (make, size) in (inputs.GROWING | inputs.GROWING_MODELS).items():
            goal = "--emit=program" if name in inputs.GROWING_MODELS else "--vulkan-pipeline"
            commands = [self.lowering(make, n, goal) for n in (size, GROWTH * size)]
            usual, large = least_costs(commands, 5)
            time, memory = large.seconds / usual.seconds, large.megabytes / usual.megabytes
            is_linear &= max(time, memory) <= MOST_GROWTH
            print(
                f"{name:<26} {size:>6} {show_time(usual.seconds):>10} "
                f"{show_time(large.seconds):>10} {time:>6.1f}x {memory:>5.1f}x "
                f"({large.megabytes:.0f} MB)",
                flush=True,
            )
        return is_linear


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("part", nargs="?", choices=["peers", "growth"], help="default: both")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build, Path(folder))
        if options.part != "growth":
            bench.compare()
        if options.part != "peers" and not bench.growth():
            sys.exit("time or memory grows faster than the input")
    return 0


if __name__ == "__main__":
    sys.exit(main())
