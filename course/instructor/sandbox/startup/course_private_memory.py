"""Keeps multiprocessing's semaphores and shared memory in the submission's own folder.

The C library keeps them in /dev/shm, which every submission would share. It stays closed.
"""

import _multiprocessing
import _posixshmem
import ctypes
import mmap
import os
from typing import Any

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_void_p
# Never freed: freeing one would hand `sem_close` a semaphore that `sem_open` did not make.
_semaphores: list[Any] = []
_SemLock: Any = _multiprocessing.SemLock


def _path(name: str) -> str:
    return f"{os.environ['COURSE_HOME']}/shm-{name.replace('/', '')}"


def _open(name: str, flags: int, mode: int = 0o600) -> int:
    return os.open(_path(name), flags, mode)


def _unlink(name: str) -> None:
    os.unlink(_path(name))  # noqa: PTH108


def _map(name: str, flags: int) -> int:
    file = _open(name, os.O_RDWR | flags)
    try:
        os.ftruncate(file, 64)
        access = mmap.PROT_READ | mmap.PROT_WRITE
        return _libc.mmap(None, ctypes.c_size_t(64), access, mmap.MAP_SHARED, file, ctypes.c_long())
    finally:
        os.close(file)


class SemLock(_SemLock):
    name: str | None = None

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> "SemLock":
        address = _map(name, os.O_CREAT | os.O_EXCL)
        if unlink:
            _unlink(name)
        if _libc.sem_init(ctypes.c_void_p(address), 1, value):
            raise OSError(ctypes.get_errno(), "cannot make a semaphore")
        return cls._wrap(address, kind, maxvalue, None if unlink else name)

    @classmethod
    def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str | None) -> "SemLock":
        return cls._wrap(_map(name, 0) if name else handle, kind, maxvalue, name)

    @classmethod
    def _wrap(cls, address: int, kind: int, maxvalue: int, name: str | None) -> "SemLock":
        semaphore = super()._rebuild(address, kind, maxvalue, None)
        semaphore.name = name
        _semaphores.append(semaphore)
        return semaphore


def install() -> None:
    vars(_multiprocessing).update(SemLock=SemLock, sem_unlink=_unlink)
    vars(_posixshmem).update(shm_open=_open, shm_unlink=_unlink)
