"""How ops outside the table of lowerings become ops inside it. Nearly all are PyTorch's own."""

from typing import Any

import torch
from torch._decomp import core_aten_decompositions, get_decompositions
from torch._decomp.decompositions import one_layer_lstm

from .aten import LOWERINGS

aten = torch.ops.aten

# PyTorch decomposes these only if asked.
EXTRA = """_log_softmax _native_batch_norm_legit _native_batch_norm_legit_functional _softmax
           adaptive_max_pool2d adaptive_max_pool3d addmv dist elu gelu grid_sampler_2d hardsigmoid
           hardswish leaky_relu linalg_vector_norm narrow_copy native_batch_norm native_dropout
           native_group_norm native_layer_norm new_empty_strided permute_copy reflection_pad1d
           reflection_pad2d reflection_pad3d replication_pad2d replication_pad3d silu triu_indices
           unbind_copy upsample_bicubic2d upsample_bilinear2d upsample_nearest2d
           upsample_trilinear3d view_copy"""


def batch_norm(
    x: Any, weight: Any, bias: Any, mean: Any, variance: Any, _: float, eps: float
) -> tuple[Any, Any, Any]:
    """As PyTorch's kernel has it: a scale and a shift, which depend only on weights."""

    def per_channel(t: Any) -> Any:
        return t.to(torch.promote_types(t.dtype, torch.float32)).view(-1, *[1] * (x.dim() - 2))

    scale = (per_channel(variance) + eps).rsqrt()
    scale = scale if weight is None else scale * per_channel(weight)
    shift = (0 if bias is None else per_channel(bias)) - per_channel(mean) * scale
    return (x * scale + shift).to(x.dtype), x.new_empty(0), x.new_empty(0)


def as_strided(x: Any, shape: Any, strides: Any, offset: Any = None) -> Any:
    """A gather, where x's elements have no gaps between them and the view stays among them."""
    first = 0 if offset is None else offset - x.storage_offset()
    # Pooling to one pixel restates the strides of sizes of 1, which moves no element.
    is_same = tuple(shape) == x.shape and first == 0
    if is_same and all(n == 1 or a == b for n, a, b in zip(shape, strides, x.stride())):
        return aten.alias(x)
    in_memory = x.permute(sorted(range(x.dim()), key=lambda d: -x.stride(d)))
    last = first + sum((n - 1) * stride for n, stride in zip(shape, strides))
    if not in_memory.is_contiguous() or first < 0 or (last >= x.numel() and 0 not in shape):
        return NotImplemented
    at = torch.full((), first, dtype=torch.int64, device=x.device)
    for n, stride in zip(shape, strides):
        at = at[..., None] + torch.arange(n, device=x.device) * stride
    return in_memory.reshape(-1).index_select(0, at.view(-1)).view(shape)


def masked_scatter(x: Any, mask: Any, source: Any) -> Any:
    x, mask = torch.broadcast_tensors(x, mask)
    if source.numel() == 0:
        return x.clone()
    at = (mask.reshape(-1).cumsum(0) - 1).clamp(min=0)
    return torch.where(mask, source.reshape(-1)[at].view(x.shape), x)


def distances(x: Any, y: Any, p: float, _: Any = None) -> Any:
    return torch.linalg.vector_norm(x[..., None, :] - y[..., None, :, :], p, -1)


def pairwise_distances(x: Any, p: float = 2) -> Any:
    rows, columns = torch.triu_indices(x.shape[0], x.shape[0], 1, device=x.device)
    return torch.linalg.vector_norm(x[rows] - x[columns], p, -1)


def embedding_bag(
    table: Any,
    rows: Any,
    offsets: Any,
    _: bool = False,
    mode: int = 0,
    __: bool = False,
    weights: Any = None,
    has_last_offset: bool = False,
    padding: int = -1,
) -> tuple[Any, ...]:
    """Padding goes to a spare bag. The results after the first are for the backward pass."""
    count, places = offsets.shape[0] - has_last_offset, torch.arange(len(rows), device=rows.device)
    bags = torch.bucketize(places, offsets.long(), right=True) - 1
    bags = bags.masked_fill(rows == padding, count)
    terms = aten.embedding(table, rows) * (1 if weights is None else weights[:, None])
    result = table.new_zeros(count + 1, table.shape[1]).scatter_reduce(
        0, bags[:, None].expand_as(terms), terms, ("sum", "mean", "amax")[mode], include_self=False
    )
    return result[:count], *(rows.new_empty(0) for _ in range(3))


def histogram(x: Any, bins: int = 100, min: float = 0, max: float = 0) -> Any:
    if min == max:  # the range is then that of the data
        return NotImplemented
    x = x.reshape(-1)
    is_inside = (x >= min) & (x <= max)
    places = ((x - min) * bins / (max - min)).where(is_inside, 0).long().clamp(max=bins - 1)
    return places.new_zeros(bins).index_add(0, places, is_inside.long()).to(x.dtype)


def lstm_layer(x: Any, *arguments: Any) -> tuple[Any, ...]:
    *weights, hidden, cell, is_reversed, _, _, _, _, has_biases, _, _, _ = arguments
    weights = weights if has_biases else weights[:2]
    first = [t.reshape(t.shape[-2:]) for t in (hidden, cell)]
    y, state = one_layer_lstm(x, first, weights, has_biases, is_reversed)
    return y, *(t.view(hidden.shape) for t in state), x.new_empty(0, dtype=torch.uint8)


def decompositions(for_export: bool) -> Any:
    """Only torch.export keeps composite ops whole, and it has its own kind of table for them."""
    table = torch.export.default_decompositions() if for_export else core_aten_decompositions()
    table.update(get_decompositions([getattr(aten, name) for name in EXTRA.split()]))
    table[aten._native_batch_norm_legit_no_training.default] = batch_norm
    table[aten.as_strided.default] = as_strided
    table[aten.masked_scatter.default] = masked_scatter
    table[aten._cdist_forward.default] = distances
    table[aten.histc.default] = histogram
    table[aten.mkldnn_rnn_layer.default] = lstm_layer
    table[aten._pdist_forward.default] = pairwise_distances
    table[aten._embedding_bag.default] = embedding_bag
    table[aten._embedding_bag_forward_only.default] = embedding_bag
    for name in LOWERINGS:
        op, _, overload = name.partition(".")
        if kept := getattr(getattr(aten, op, None), overload or "default", None):
            table.pop(kept, None)
    return table
