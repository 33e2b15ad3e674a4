"""Lists and opens Vulkan devices."""

import functools
from typing import NamedTuple

from . import _core


class DeviceInfo(NamedTuple):
    number: int
    name: str
    kind: str
    memory_bytes: int
    is_default: bool


def devices() -> list[DeviceInfo]:
    return [DeviceInfo(*row) for row in _core.devices()]


class Device:
    """Chosen by its number or a part of its name. By default: a discrete GPU, any GPU, a CPU."""

    def __init__(self, which: int | str | None = None) -> None:
        opened = _core.open_device(None if which is None else str(which))
        self._handle, self.name, self.target = opened


@functools.cache
def default_device() -> Device:
    return Device()
