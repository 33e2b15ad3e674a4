"""What the checkers share: finding MLIR files, running commands on them, and counting results."""

import argparse
import contextlib
import os
import re
import shlex
import signal
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIMEOUT_SECONDS = 120
# Neither the validation layer nor every sanitizer changes the exit status.
COMPLAINT = re.compile(r"^.*(Validation (Error|Warning|Perf)|VUID-|SYNC-HAZARD|Sanitizer).*", re.M)


class Failure(Exception):
    """Why a file did not pass."""


class Inapplicable(Exception):
    """Why a check has no meaning for a file."""


def excerpt(text: str) -> str:
    return "".join(f"\n    {line[:300]}" for line in text.strip().splitlines()[:6])


def command_for(template: str, path: Path) -> list[str]:
    return ["bash", "-o", "pipefail", "-c", template.replace("{}", shlex.quote(str(path)))]


def attempt(
    command: list[str], stdin: str = "", timeout: float = TIMEOUT_SECONDS
) -> subprocess.CompletedProcess[str]:
    """Run a command that may fail, but must end in time and upset no checking tool."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, errors="replace", start_new_session=True
    ) as process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise Failure(f"timed out after {timeout:g} s") from None
    for text in (errors, output):
        if complaint := COMPLAINT.search(text):
            raise Failure(f"a checking tool complained{excerpt(text[complaint.start() :])}")
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def require_success(result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode != 0:
        command = shlex.join(result.args)[-200:]
        raise Failure(f"exit status {result.returncode}: {command}{excerpt(result.stderr)}")
    return result.stdout


def run(command: list[str], stdin: str = "", timeout: float = TIMEOUT_SECONDS) -> str:
    """Return the standard output of a command that must succeed."""
    return require_success(attempt(command, stdin, timeout))


def required_features(program: Path) -> set[str]:
    """The device features that a line `// REQUIRES: name...` asks for."""
    lines = re.findall(r"^// REQUIRES:(.*)$", program.read_text(errors="replace"), re.M)
    return set(re.findall(r"\w+", " ".join(lines)))


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--timeout", type=float, default=TIMEOUT_SECONDS, help="seconds a command")
    parser.add_argument("--jobs", "-j", type=int, default=1, help="files at once (default 1)")
    parser.add_argument("--only", default="", metavar="REGEX", help="only files that contain this")
    parser.add_argument("paths", nargs="+", type=Path, metavar="DIR_OR_FILE")
    return parser


def check_each(options: argparse.Namespace, check: Callable[[Path], None]) -> int:
    """Check the files that the options name, report on them, and return an exit status."""

    def outcome(path: Path) -> Exception | None:
        try:
            check(path)
        except (Failure, Inapplicable, OSError) as reason:
            return reason
        return None

    files = [f for p in options.paths for f in (sorted(p.rglob("*.mlir")) if p.is_dir() else [p])]
    if options.only:
        files = [f for f in files if re.search(options.only, f.read_text(errors="replace"))]
    passed = failed = 0
    with ThreadPoolExecutor(max(options.jobs, 1)) as pool:
        for path, reason in zip(files, pool.map(outcome, files), strict=True):
            if reason is None:
                passed += 1
            elif isinstance(reason, Inapplicable):
                print(f"does not apply to {path}: {reason}", flush=True)
            else:
                failed += 1
                print(f"FAIL {path}: {reason}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1
