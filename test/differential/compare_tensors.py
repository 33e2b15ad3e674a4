#!/usr/bin/env python3
"""Run random tensor programs in the interpreter and on a device, and compare their results.

A seed also picks one of several targets. A failure is reduced to the steps that it needs, and
prints its seed, its command and its program.
"""

from __future__ import annotations

import ast
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from seeds import in_batches, option_parser
from tensor_programs import Function, Program, standing_alone, with_arguments
from tensor_sources import FORMATS, Number, contents, packed
from tensors import Tensor

SEEDS_A_PROCESS = 16
TIMEOUT_SECONDS = 300
SMALL = "maxComputeSharedMemorySize=16384,maxComputeWorkGroupInvocations=128"
TARGETS = [
    "native",
    "vulkan1.1",
    "native",
    f"native,{SMALL},-cooperativeMatrix",
    "native,-subgroupArithmetic,-subgroupShuffle,-storageBuffer8BitAccess,-storageBuffer16BitAccess",
]
# For --simulate. The fewer the cores, the larger the tiles.
UNITS = "+cooperativeMatrix,matrix=16x16x16:f16:f16:f32:f32,matrix=16x16x32:s8:s8:s32:s32"
LARGE = f"default,{UNITS},subgroupSize=32,maxComputeSharedMemorySize=49152"
SIMULATED = [
    f"{LARGE},shaderCoreCount=132",
    "vulkan1.1",
    f"{LARGE},shaderCoreCount=1",
    f"default,{SMALL},subgroupSize=16,shaderCoreCount=2",
    "default",
]
DTYPES = {"f32": "<f4", "f16": "<f2", "bf16": "|V2", "i1": "|b1", "i8": "|i1"}
DTYPES |= {"i16": "<i2", "i32": "<i4", "i64": "<i8"}
INTERPRETER = "--device=interpreter"
UPSTREAM_FAILED = "cpu-oracle: exit status"
NPY_MAGIC = b"\x93NUMPY\x01\x00"

Array = tuple[tuple[int, ...], Sequence[float]]  # a shape, and the elements


class Failure(Exception):
    """Why a run gave no results."""


@dataclass(frozen=True)
class Setup:
    tuff_run: str
    oracle: str | None
    planted: list[str] | None
    keep: Path | None
    simulation: str | None  # the option with which the interpreter runs kernels
    targets: list[str]

    def target_for(self, seed: int) -> str:
        return self.targets[seed % len(self.targets)]


def write_npy(path: Path, x: Tensor, seed: int) -> None:
    header = repr({"descr": DTYPES[x.scalar], "fortran_order": False, "shape": x.shape}) + "\n"
    data = packed(x.scalar, contents(x, seed))
    path.write_bytes(NPY_MAGIC + struct.pack("<H", len(header)) + header.encode() + data)


def read_npy(path: Path, scalar: str) -> Array:
    file = path.read_bytes()
    header, data = file[len(NPY_MAGIC) + 2 :].split(b"\n", 1)
    if scalar == "bf16":
        scalar, data = "f32", b"".join(b"\0\0" + data[i : i + 2] for i in range(0, len(data), 2))
    count = len(data) // struct.calcsize(FORMATS[scalar])
    elements = struct.unpack(f"<{count}{FORMATS[scalar]}", data)
    return ast.literal_eval(header.decode())["shape"], elements


def output_of(command: list[str], folder: Path) -> str:
    with (folder / "commands").open("a") as commands:
        commands.write(shlex.join(command) + "\n")
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{Path(command[0]).name} timed out") from None
    if done.returncode != 0 or "VUID-" in done.stdout + done.stderr:
        who = " ".join(word for word in command[:3] if not word.endswith(".mlir"))
        raise Failure(
            f"{who}: exit status {done.returncode}: {(done.stderr or done.stdout)[:1500]}"
        )
    return done.stdout


def printed_arrays(text: str) -> list[Array]:
    return [
        (
            tuple(map(int, re.findall(r"\d+", sizes))),
            list(map(float, re.findall(r"[^][,\s]+", data))),
        )
        for sizes, data in re.findall(r"sizes = \[(.*?)\].* data = ([^U]*)", text)
    ]


def both_results(setup: Setup, functions: list[Function], folder: Path) -> list[list[Array]]:
    """The interpreter's, and then the device's or the oracle's."""
    source = standing_alone(functions) if setup.oracle else with_arguments(functions)
    (folder / "program.mlir").write_text(source)
    tested = "planted.mlir" if setup.planted else "program.mlir"
    if setup.planted:
        (folder / tested).write_text(source.replace(setup.planted[0], setup.planted[1]))
    reference = [setup.tuff_run, "program.mlir", INTERPRETER]
    if setup.oracle:
        commands = [reference, [setup.oracle, tested]]
        return [printed_arrays(output_of(command, folder)) for command in commands]

    inputs: list[str] = []
    for f in functions:
        for x in f.arguments:
            inputs.append(str(x.number) if isinstance(x, Number) else f"in{len(inputs)}.npy")
            if isinstance(x, Tensor):
                write_npy(folder / inputs[-1], x, f.seed)
    target = f"--target={setup.target_for(functions[0].seed)}"
    device = [setup.tuff_run, tested, target, "--no-cache"]
    if setup.simulation:
        tuff_opt = [str(Path(setup.tuff_run).with_name("tuff-opt")), tested, target]
        passes = ["--vulkan-pipeline=until=plan-memory"]
        output_of([*tuff_opt, *passes, "--verify-each", "-o", "kernels.mlir"], folder)
        device = [setup.tuff_run, "kernels.mlir", setup.simulation]
    results, both = [x for f in functions for x in f.results], []
    for stem, command in (("expected", reference), ("actual", device)):
        outputs = [f"{stem}{i}.npy" for i in range(len(results))]
        options = [*(f"--input={x}" for x in inputs), *(f"--output={x}" for x in outputs)]
        output_of([*command, *options], folder)
        both.append([read_npy(folder / name, x.scalar) for name, x in zip(outputs, results)])
    return both


def difference(x: Tensor, expected: Array, actual: Array, is_printed: bool) -> str | None:
    """Each side may be off by the tensor's error, and a printed number has six digits."""
    if not x.shape == expected[0] == actual[0]:
        return f"{x} should be {x.shape}, and is {expected[0]} and {actual[0]}"
    if not x.count:  # upstream prints junk for one
        return None
    if not x.count == len(expected[1]) == len(actual[1]):
        return f"{x} has {len(expected[1])} and {len(actual[1])} elements, not {x.count}"
    most = 2 * x.range.error + (1e-5 * x.range.bound if is_printed and x.range.error else 0)
    wrong = [i for i, (a, b) in enumerate(zip(expected[1], actual[1])) if not abs(a - b) <= most]
    shown = ", ".join(f"[{i}] is {actual[1][i]}, not {expected[1][i]}" for i in wrong[:4])
    return f"{x} differs in {len(wrong)} of {x.count} by over {most:g}: {shown}" if wrong else None


def problem_in(setup: Setup, functions: list[Function], folder: Path | None = None) -> str | None:
    with tempfile.TemporaryDirectory() as temporary:
        try:
            expected, actual = both_results(setup, functions, folder or Path(temporary))
        except Failure as failure:
            return str(failure)
    results = [x for f in functions for x in f.results]
    if not len(results) == len(expected) == len(actual):
        return f"there are {len(expected)} and {len(actual)} results, not {len(results)}"
    found = (difference(*each, setup.oracle is not None) for each in zip(results, expected, actual))
    return next(filter(None, found), None)


def reduced(setup: Setup, program: Program) -> Function:
    left_out: list[int] = []
    for step in reversed(range(len(program.steps))):
        is_last = len(left_out) + 1 == len(program.steps)
        if not is_last and problem_in(setup, [program.function([*left_out, step])]):
            left_out.append(step)
    return program.function(left_out)


def failures_in(setup: Setup, programs: list[Program]) -> list[str]:
    functions = [program.function() for program in programs]
    problem, half = problem_in(setup, functions), len(programs) // 2
    if not problem:
        return []
    if half and (
        found := failures_in(setup, programs[:half]) + failures_in(setup, programs[half:])
    ):
        return found
    if not half and not setup.planted and UPSTREAM_FAILED not in problem:
        functions = [reduced(setup, programs[0])]
    folder = setup.keep / str(programs[0].seed) if setup.keep else None
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "commands").write_text("")
        (folder / "alone.mlir").write_text(standing_alone(functions))
    problem = problem_in(setup, functions, folder) or f"only sometimes: {problem}"
    seeds = ", ".join(str(program.seed) for program in programs)
    way = "upstream" if setup.oracle else setup.target_for(programs[0].seed)
    text = re.sub(r'"0x\w{60,}"', "...", "\n".join(f.text for f in functions))
    return [f"FAIL seed {seeds} ({way}): {problem}\n{text}"]


def failures_among(setup: Setup, seeds: range) -> list[str]:
    """The seeds share a target."""
    return failures_in(setup, [Program(seed, may_overlap=not setup.oracle) for seed in seeds])


def main() -> int:
    parser = option_parser(__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for each failure's files")
    parser.add_argument(
        "--simulate",
        action="store_true",
        help="run the kernels in the interpreter, not on a device",
    )
    parser.add_argument("--check", action="store_true", help="the same, and look for races")
    parser.add_argument("--target", help="for every seed, in place of the usual ones")
    options = parser.parse_args()

    oracle = options.oracle and str(Path(options.oracle).resolve())
    simulation = "--check" if options.check else INTERPRETER if options.simulate else None
    targets = [options.target] if options.target else SIMULATED if simulation else TARGETS
    tuff_run = str(Path(options.run).resolve())
    setup = Setup(tuff_run, oracle, options.plant, options.keep, simulation, targets)
    seeds = range(options.first, options.first + options.count)
    batches = in_batches(seeds, SEEDS_A_PROCESS, len(targets))
    failed = skipped = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for failures in pool.map(partial(failures_among, setup), batches):
            for failure in failures:
                print(failure.partition("\n")[0] if options.plant else failure, flush=True)
                skipped += UPSTREAM_FAILED in failure
                failed += " differs in " in failure if options.plant else 1
    if options.plant:
        print(f"The planted fault changed the result of {failed} of {len(seeds)} seeds.")
        return 0 if failed else 1
    failed -= skipped
    apart = f", and upstream could not run {skipped}" if skipped else ""
    print(f"{len(seeds) - failed - skipped} passed, {failed} failed{apart}")
    return 1 if failed or skipped else 0


if __name__ == "__main__":
    sys.exit(main())
