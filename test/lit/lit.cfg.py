"""The lit suite. Run it through BUILD/lit; docs/testing.md lists what a RUN line may use."""

import os
import re
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]
lit_config.load_config(config, lit_config.params["site"])

config.name = "tuff"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)

config.environment["PATH"] = os.pathsep.join(
    [
        f"{config.binary_dir}/bin",
        f"{config.source_dir}/test/tools",
        str(Path(config.filecheck).resolve().parent),  # also has not, count and split-file
        os.environ["PATH"],
    ]
)
config.environment.update(
    (name, value)
    for name, value in os.environ.items()
    if re.match(r"VK_|LP_|\w+SAN_|HOME|WINE", name)
)
config.environment.update(
    setting.split("=", 1) for setting in config.test_environment.split(";") if setting
)

# ./dev cross names another system, and the command that runs its tuff-opt.
if system := lit_config.params.get("system"):
    config.available_features.add(system)
    config.environment.update(
        PATH=f"{config.source_dir}/test/tools/cross{os.pathsep}{config.environment['PATH']}",
        TUFF_NATIVE_OPT=f"{config.binary_dir}/bin/tuff-opt",
        TUFF_OTHER_OPT=lit_config.params["opt"],
    )

config.substitutions += [("%lib", f"{config.binary_dir}/lib"), ("%root", config.source_dir)]

# A tool is also a feature, so that a test can say `REQUIRES: mlir-opt`.
for tool, path in config.tools.items():
    if not path.endswith("NOTFOUND"):
        config.available_features.add(tool)
        config.substitutions.append((rf"(?<![\w./-]){tool}(?![\w./-])", path))
        if tool == "mlir-runner":
            libraries = Path(path).resolve().parent.parent / "lib"
            for name in ("runner_utils", "c_runner_utils"):
                library = min(libraries.glob(f"libmlir_{name}.so*"))
                config.substitutions.append((f"%{name}", str(library)))
    elif config.require_all:
        lit_config.fatal(f"{tool} was not found")

if config.cooperative_matrix:
    config.available_features.add("cooperative-matrix")
if config.float_controls2:
    config.available_features.add("float-controls2")
if config.sanitizers:
    config.available_features.add("sanitizers")
