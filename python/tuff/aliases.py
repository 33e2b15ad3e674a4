"""A program's results are values, but PyTorch's caller can tell which tensors share memory."""

import operator
from collections import Counter
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef


def viewed_by(node: Any) -> Any:
    """The node that it is a view of, or None."""
    op = node.args[0] if node.target is operator.getitem else node
    return node.args[0] if getattr(op.target, "is_view", False) else None


def base_of(node: Any) -> Any:
    while source := viewed_by(node):
        node = source
    return node


def defer_shared_views(graph: Any) -> set[Any]:
    """Takes again, at the graph's end, each result that is a view of an input or of another
    result's memory. Returns the new nodes, which PyTorch must run."""
    output = graph.output_node()
    results = output.all_input_nodes
    counts = Counter(map(base_of, results))
    copies: dict[Any, Any] = {}

    def deferred(node: Any) -> Any:
        if viewed_by(node) and node not in copies:
            copies[node] = graph.node_copy(node, deferred)
        return copies.get(node, node)

    with graph.inserting_before(output):
        for node in results:
            if base_of(node).op == "placeholder" or counts[base_of(node)] > 1:
                output.replace_input_with(node, deferred(node))
    for node in reversed(copies):
        if not node.users:
            graph.erase_node(node)
    return set(copies.values())


def needs_true_strides(graph: Any) -> bool:
    """Whether as_strided must stay a view, in a graph from Dynamo.

    A gather shares no memory, and knows only the traced offset of an input. AOTAutograd also turns
    inputs that overlap, if one is written, into views of one tensor whose size nothing gives.
    """

    def memories(nodes: Any) -> list[tuple[Any, Any]]:
        examples = (node.meta.get("example_value") for node in nodes)
        dense = (x for x in examples if isinstance(x, torch.Tensor) and x.layout == torch.strided)
        return [(x, StorageWeakRef(x.untyped_storage())) for x in dense]

    inputs = memories(graph.find_nodes(op="placeholder"))
    given = Counter(memory for _, memory in inputs)
    seen = given + Counter(memory for _, memory in memories(graph.output_node().all_input_nodes))
    for node in graph.nodes:
        if node.op.startswith("call") and "as_strided" in str(node.target):
            has_offset = len(node.args) > 3 or "storage_offset" in node.kwargs
            if any(seen[m] > 1 or (has_offset and given[m]) for _, m in memories([node])):
                return True
    return any(given[memory] > 1 and (x.is_inference() or x._version) for x, memory in inputs)
