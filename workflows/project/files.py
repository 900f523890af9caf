"""Writes a file whole or not at all."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from llm_triage.core.errors import InputError, StorageError
from llm_triage.core.library_errors import recognised
from llm_triage.core.message import Message
from llm_triage.workflows.project import processes


def require_outside(database: Path | None, path: Path, flag: str) -> None:
    """Replacing a SQLite file, or the log beside it, would lose reviews."""
    if database and str(path.resolve()) in (f"{database.resolve()}{ending}" for ending in ("", "-wal", "-shm")):
        raise InputError(Message("output_file.is_the_database", fix=Message("output_file.name_another", flag=flag)))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What is written takes the place of `path` only once it is complete and on the disk."""
    with _explained(path):
        if path.exists() and not path.is_file():  # A pipe or a device has nothing to replace.
            with path.open("wb") as out:
                yield out
        else:
            with replacing_path(path) as partial, partial.open("wb", buffering=1 << 20) as out:
                yield out


@contextmanager
def replacing_path(path: Path) -> Iterator[Path]:
    """`replacing`, for a writer that opens the file itself."""
    with _explained(path):
        target = path.resolve()
        prefix = f".{target.name[:50]}.{processes.host_tag()}."
        _clear_abandoned(target.parent, prefix)
        partial = target.with_name(f"{prefix}{os.getpid()}.{uuid4().hex[:8]}.partial")
        try:
            partial.touch()
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _clear_abandoned(folder: Path, prefix: str) -> None:
    """What a killed process left on its way to the same file."""
    for partial in folder.glob(f"{glob.escape(prefix)}*.partial*"):
        pid = partial.name.removeprefix(prefix).partition(".")[0]
        if pid.isdecimal() and not processes.alive(int(pid)):
            with suppress(OSError):
                partial.unlink()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = recognised(error.strerror or str(error))
        raise StorageError(Message("output_file.not_written", path=path, cause=cause)) from error
