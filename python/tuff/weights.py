"""Tells whether a tensor has changed, in most cases without reading it.

A tensor's version misses writes through .data or NumPy. But PyTorch can mark memory as
copy-on-write, and whatever then asks to write it clears the mark. No copy is made while the memory
has one owner. Where the mark is gone or cannot be trusted, a hash of the elements decides.
"""

import weakref
from typing import Any

import torch
from torch.utils.weak import WeakTensorKeyDictionary

from . import _core
from .graph import as_numpy

# A watch sets the mark again, which a second one on the same tensor would take for no change.
WATCHES = WeakTensorKeyDictionary()


def mark(tensor: Any) -> bool:
    """False if some write could get past the mark: through an older view, or to foreign memory."""
    owners = 2  # the tensor, and its storage's Python object
    if torch._C._storage_Use_Count(tensor.untyped_storage()._cdata) > owners:
        return False
    try:
        torch._lazy_clone(tensor)
    except RuntimeError:  # mapped, shared, or NumPy's
        return False
    return True


class Watch:
    def __init__(self, tensor: Any) -> None:
        self.storage, self.state = weakref.ref(tensor.untyped_storage()), state_of(tensor)
        self.digest = _core.digest(as_numpy(tensor.contiguous()))
        self.is_marked = mark(tensor)

    def is_current(self, tensor: Any, is_frozen: bool) -> bool:
        if self.storage() is not tensor.untyped_storage() or self.state != state_of(tensor):
            return False
        return is_frozen or (self.is_marked and torch._C._is_cow_tensor(tensor))


def state_of(tensor: Any) -> tuple[Any, ...]:
    version = 0 if tensor.is_inference() else tensor._version
    return version, tensor.storage_offset(), tensor.shape, tensor.stride(), tensor.dtype


def digest_of(tensor: Any, is_frozen: bool) -> bytes:
    """A hash of its elements. If it `is_frozen`, only writes that its version counts are seen."""
    watch: Watch | None = WATCHES.get(tensor)
    if not watch or not watch.is_current(tensor, is_frozen):
        watch = WATCHES[tensor] = Watch(tensor)
    return watch.digest
