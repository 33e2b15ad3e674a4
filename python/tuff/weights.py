"""Tells whether weights have changed.

A tensor's version misses writes through .data, NumPy or a raw address. Only a hash of its memory
shows them all, so that is shared among threads, which work while the device does.
"""

import os
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from torch.utils.weak import WeakTensorKeyDictionary

from . import _core

Digests: TypeAlias = NDArray[np.uint64]  # a row for each tensor

THREADS = min(os.cpu_count() or 1, 16)
BYTES_A_THREAD = 1 << 21  # fewer are hashed before it would have started
POOL = ThreadPoolExecutor(THREADS, "tuff-weights")
FROZEN = WeakTensorKeyDictionary()  # a tensor's state when it was last hashed, and its digest


def bytes_spanned(tensor: Any) -> int:
    if tensor.is_contiguous():
        return int(tensor.nbytes)
    last = sum((n - 1) * stride for n, stride in zip(tensor.shape, tensor.stride()))
    return int((last + 1) * tensor.itemsize)


def start_hashing(tensors: list[Any]) -> Callable[[], Digests]:
    """The function that it returns must be called: until then, other threads read the tensors."""
    on_host = [x if x.is_cpu else x.cpu() for x in tensors]
    sizes = [bytes_spanned(x) for x in on_host]
    layouts = [hash(x.stride()) % 2**64 for x in on_host]
    spans = np.array([[x.data_ptr() for x in on_host], sizes, layouts], np.uint64).T.tobytes()
    parts = min(THREADS, 1 + sum(sizes) // BYTES_A_THREAD)

    def hash_part(part: int) -> Digests:
        return np.frombuffer(_core.digest(spans, part, parts), np.uint64).reshape(len(on_host), 2)

    futures = [POOL.submit(hash_part, part) for part in range(parts)] if parts > 1 else []

    def finish() -> Digests:
        # The caller takes what no thread has begun, which after a fork is everything.
        own = [hash_part(part) for part, f in enumerate(futures) if f.cancel()]
        shares = own + [f.result() for f in futures if not f.cancelled()] or [hash_part(0)]
        digests: Digests = np.sum(shares, axis=0)
        return digests

    return finish


def frozen_digests(tensors: list[Any]) -> Digests:
    """Sees only the writes that a tensor's version counts."""
    rows = []
    for x in tensors:
        version = 0 if x.is_inference() else x._version
        state = version, weakref.ref(x.untyped_storage()), x.storage_offset(), x.shape, x.stride()
        known = FROZEN.get(x)
        if not known or known[0] != state:
            known = FROZEN[x] = state, start_hashing([x])().tobytes()
        rows.append(known[1])
    return np.frombuffer(b"".join(rows), np.uint64).reshape(len(tensors), 2)
