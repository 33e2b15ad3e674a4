#!/usr/bin/env python3
"""Run random kernels in the interpreter and on a device, and compare what they compute.

A seed also picks one of several targets, and whether the optimiser runs. A failure prints its seed,
its command and its program.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

from programs import LINES_A_SEED, program
from seeds import in_batches, option_parser

WIDE = "+shaderFloat64,maxPerStageDescriptorStorageBuffers=16"
FEW_THREADS = "maxComputeWorkGroupInvocations=30"
INDEXING = "shaderStorageBufferArray{}Indexing"
TARGETS = [
    "native",
    f"vulkan1.0,+shaderFloat64,{FEW_THREADS}",
    f"native,-{INDEXING.format('NonUniform')},-subgroupArithmetic",
    f"vulkan1.1,{WIDE},+shaderInt64,+subgroupShuffle,+subgroupBallot,+{INDEXING.format('Dynamic')}",
    "native,+index64",
    "native,-storageBuffer8BitAccess,-storageBuffer16BitAccess,-shaderSubgroupExtendedTypes",
    "native,-shaderInt8,-shaderInt16,-shaderInt64,-shaderFloat16,maxPushConstantsSize=4",
]
WAYS = [[f"--target={target}", *level] for level in ([], ["-O0"]) for target in TARGETS]


@dataclass(frozen=True)
class Setup:
    tuff_run: str
    oracle: str | None
    subgroup_size: int
    planted: list[str] | None


def lines_of(command: list[str], source: str) -> list[str] | str:
    """What the command prints for the program, or why it failed."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(source)
        file.flush()
        try:
            done = subprocess.run(
                [*command, file.name], capture_output=True, text=True, timeout=300, check=False
            )
        except subprocess.TimeoutExpired:
            return "it timed out"
    if done.returncode != 0:
        return f"exit status {done.returncode}: {done.stderr[:2000]}"
    return done.stdout.split()


def suspects(
    seeds: list[int], expected: list[str] | str, actual: list[str] | str
) -> list[list[int]]:
    """The parts of a failed batch to run again: each seed whose lines differ, or else halves."""
    if isinstance(expected, str) or isinstance(actual, str) or len(actual) != len(expected):
        return [seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]]
    lines = [i for i, line in enumerate(expected) if line != actual[i]]
    return [[seed] for seed in sorted({seeds[i // LINES_A_SEED] for i in lines})]


def failures_among(setup: Setup, seeds: list[int]) -> list[str]:
    """The seeds share a way of running."""
    way = WAYS[seeds[0] % len(WAYS)]
    is_emulated = "vulkan1.0" in way[0]
    if is_emulated:
        way = [f"{way[0]},subgroupSize={setup.subgroup_size}", *way[1:]]
    source = program(seeds, may_diverge=is_emulated and not setup.oracle)
    size = f"--subgroup-size={setup.subgroup_size}"
    command = [setup.tuff_run, "--check", size]
    expected = lines_of(command, source)
    actual: list[str] | str = ""
    if isinstance(expected, str):
        why = expected
    elif len(expected) != LINES_A_SEED * len(seeds):
        why = f"it printed {len(expected)} lines"
    else:
        command = [setup.oracle, size] if setup.oracle else [setup.tuff_run, "--no-cache", *way]
        changed = source.replace(setup.planted[0], setup.planted[1]) if setup.planted else source
        actual = lines_of(command, changed)
        if actual == expected:
            return []
        why = actual if isinstance(actual, str) else f"expected {expected}, got {actual}"
    parts = suspects(seeds, expected, actual) if len(seeds) > 1 else []
    alone = [each for part in parts for each in failures_among(setup, part)]
    listed = ", ".join(map(str, seeds))
    return alone or [f"FAIL seed {listed}: {' '.join(command)}: {why}\n{source}"]


def device_subgroup_size(tuff_run: str) -> int:
    target = subprocess.run(
        [tuff_run, "--print-target"], capture_output=True, text=True, check=True
    )
    size = re.search(r"^subgroupSize=([1-9]\d*)", target.stdout, re.MULTILINE)
    if not size:
        raise SystemExit("the device has no fixed subgroup size to compare at")
    return int(size[1])


def main() -> int:
    parser = option_parser(__doc__)
    parser.add_argument("--batch", type=int, default=20, help="the seeds of one program")
    options = parser.parse_args()

    size = 8 if options.oracle else device_subgroup_size(options.run)
    setup = Setup(options.run, options.oracle, size, options.plant)
    seeds = range(options.first, options.first + options.count)
    batches = [list(batch) for batch in in_batches(seeds, options.batch, len(WAYS))]
    failed = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for failures in pool.map(partial(failures_among, setup), batches):
            for failure in failures:
                print(failure.partition("\n")[0] if options.plant else failure, flush=True)
            failed += sum(not options.plant or ": expected " in each for each in failures)
    if options.plant:
        print(f"The planted fault changed the result of {failed} of {len(seeds)} seeds.")
        return 0 if failed else 1
    print(f"{len(seeds) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
