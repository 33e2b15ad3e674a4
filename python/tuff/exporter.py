"""Writes a PyTorch module as MLIR and safetensors, or as a compiled program."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch._guards import detect_fake_mode
from torch.utils._pytree import tree_map_only

from ._core import Error
from .compiler import compile_program
from .decompositions import decompositions
from .graph import Function, as_numpy, described
from .values import Unsupported


def distinct(inputs: Any) -> Any:
    """Tracing reads a tensor that it is given twice from only one of the arguments."""
    seen: set[int] = set()

    def own(x: Any) -> Any:
        is_repeated = id(x) in seen
        seen.add(id(x))
        return x.detach() if is_repeated else x

    return tree_map_only(torch.Tensor, own, inputs)


def to_mlir(
    model: Any, example_inputs: Sequence[Any], dynamic_shapes: Any = None
) -> tuple[str, dict[str, Any]]:
    """The text of `forward`, and its weights by name. A buffer that it writes is mutable."""
    with torch.no_grad():
        inputs = distinct(tuple(example_inputs))
        traced = torch.export.export(model, inputs, dynamic_shapes=dynamic_shapes)
        program = traced.run_decompositions(decompositions(for_export=True))
    signature, stored = program.graph_signature, {**program.state_dict, **program.constants}
    names = {spec.arg.name: spec.target for spec in signature.input_specs}
    *nodes, output = program.graph.nodes
    outputs = list(zip(signature.output_specs, output.args[0]))
    changed = {spec.target: node for spec, node in outputs if spec.target}
    results = [node for spec, node in outputs if not spec.target and node is not None]
    f, weights = Function(), {}
    try:
        if inputs := changed.keys() - stored.keys():
            raise Unsupported(f"a write to the input {min(inputs)}")
        for node in program.graph.find_nodes(op="placeholder"):
            name = names[node.name]
            if name and (node.users or name in changed):
                f.add_weight(node, name, is_mutable=name in changed)
                weights[name] = stored[name]
            elif not name and isinstance(node.meta.get("val"), torch.Tensor | torch.SymInt):
                f.add_argument(node)
        f.check_sizes(program.range_constraints)
        if program.range_constraints:
            f.check_guards(detect_fake_mode([node.meta.get("val") for node in nodes]).shape_env)
        for node in nodes:
            if node.op != "placeholder":
                f.lower(node)
        if not all(node in f.values for node in results):
            raise Unsupported("a result that is not a tensor")
    except Unsupported as error:
        raise Error(f"tuff cannot export {error}") from None
    for name, node in changed.items():
        f.store(node, name)
    return f.text(results), weights


def write_safetensors(path: Path, tensors: dict[str, Any]) -> None:
    header, end = {}, 0
    # The widest come first, so that each is aligned.
    ordered = sorted(tensors.items(), key=lambda item: -item[1].element_size())
    for name, t in ordered:
        dtype = described(t).scalar.upper() if t.dtype != torch.bool else "BOOL"
        header[name] = {"dtype": dtype, "shape": t.shape, "data_offsets": [end, end + t.nbytes]}
        end += t.nbytes
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for _, t in ordered:
            file.write(as_numpy(t).tobytes())


def export(
    model: Any, example_inputs: Sequence[Any], path: Path, dynamic_shapes: Any, target: str | None
) -> None:
    if path.suffix not in (".mlir", ".tuff"):
        raise ValueError(f"{path} must end in .mlir or .tuff")
    text, weights = to_mlir(model, example_inputs, dynamic_shapes)
    # A loaded program maps its files, so they are replaced and never written in place.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        staged = Path(folder, path.name)
        tensors = staged.with_suffix(".safetensors")
        write_safetensors(tensors, weights)
        if path.suffix == ".mlir":
            staged.write_text(text)
            tensors.replace(path.with_name(tensors.name))
        else:
            staged.write_bytes(compile_program(text, tensors, target=target))
        staged.replace(path)
