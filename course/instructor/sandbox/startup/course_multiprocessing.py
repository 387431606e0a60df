"""Makes multiprocessing work with nothing but the submission's own folder.

It would otherwise use /dev/shm, which every submission would share, and Unix sockets, which could
reach any service on the machine. Both stay closed.
"""

import _multiprocessing
import _posixshmem
import ctypes
import mmap
import os
import select
from contextlib import ExitStack
from multiprocessing import connection, heap, managers
from typing import Any

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_void_p
# Never freed: freeing one would hand `sem_close` a semaphore that `sem_open` did not make.
_semaphores: list[Any] = []
_CALLER_BYTES = 16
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


class _Pipes:
    """A two-way connection that is made of two named pipes."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        for descriptor in (incoming, outgoing):
            os.set_blocking(descriptor, True)
        self._reader = connection.Connection(incoming, writable=False)
        self._writer = connection.Connection(outgoing, readable=False)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._writer if name.startswith("send") else self._reader, name)

    def close(self) -> None:
        self._reader.close()
        self._writer.close()


class _Listener:
    """A manager's address is a named pipe, to which each caller writes the name of its own two."""

    def __init__(self, address: str | None) -> None:
        self.address = address or _path(os.urandom(8).hex())
        os.mkfifo(self.address, 0o600)
        self._callers = os.open(self.address, os.O_RDWR)

    def accept(self) -> _Pipes:
        name = _path(os.read(self._callers, _CALLER_BYTES).decode())
        incoming = os.open(f"{name}-up", os.O_RDONLY | os.O_NONBLOCK)
        return _Pipes(incoming, os.open(f"{name}-down", os.O_WRONLY | os.O_NONBLOCK))


def _listen(address: Any = None, **options: Any) -> Any:
    if isinstance(address, tuple):
        return connection.Listener(address, **options)
    return _Listener(address)


def _connect(address: Any, authkey: bytes) -> Any:
    if isinstance(address, tuple):
        return connection.Client(address, authkey=authkey)
    caller = os.urandom(_CALLER_BYTES // 2).hex()
    up, down = f"{_path(caller)}-up", f"{_path(caller)}-down"
    with ExitStack() as stack:
        for pipe in (up, down):
            os.mkfifo(pipe, 0o600)
            stack.callback(os.unlink, pipe)
        door = os.open(address, os.O_WRONLY | os.O_NONBLOCK)
        stack.callback(os.close, door)
        # Until the manager has answered, this keeps it from reading an end of file.
        stack.callback(os.close, os.open(up, os.O_RDWR))
        incoming = os.open(down, os.O_RDONLY | os.O_NONBLOCK)
        pipes: Any = _Pipes(incoming, os.open(up, os.O_WRONLY))
        os.write(door, caller.encode())
        waiting = select.poll()
        waiting.register(incoming, select.POLLIN)
        waiting.register(door, select.POLLERR)
        if incoming not in dict(waiting.poll()):
            raise ConnectionRefusedError("The manager has ended.")
    connection.answer_challenge(pipes, authkey)
    connection.deliver_challenge(pipes, authkey)
    return pipes


def install() -> None:
    vars(_multiprocessing).update(SemLock=SemLock, sem_unlink=_unlink)
    vars(_posixshmem).update(shm_open=_open, shm_unlink=_unlink)
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    vars(managers)["listener_client"]["pickle"] = _listen, _connect
