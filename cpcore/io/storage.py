"""A folder on any fsspec file system, in which each file appears whole or not at all."""

import json
import posixpath
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from glob import has_magic
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, cast
from urllib.parse import urlsplit
from uuid import uuid4

import fsspec
from fsspec.implementations.local import LocalFileSystem, make_path_posix

from cpcore.spec.errors import InputError, StorageError
from cpcore.spec.locations import is_url

_STAGING = ".publishing"


class Folder:
    def __init__(self, url: str) -> None:
        # On remote storage, fsspec moves and removes by pattern, and could reach other folders.
        if is_url(url) and has_magic(url):
            raise InputError(f"The folder {_shown(url)} has *, ? or [ in its URL. Choose another.")
        self.url = url
        self._files, self._root = _file_system(url)

    def __truediv__(self, name: str) -> "Folder":
        return Folder(f"{self.url.rstrip('/')}/{name}")

    def names(self) -> list[str]:
        """Of the files and folders in it, sorted, without hidden ones."""
        try:
            with _reaching(self.url):
                paths = self._files.ls(self._root, detail=False)
        except FileNotFoundError:
            return []
        names = (path.removeprefix(self._root).strip("/") for path in paths)
        return sorted(name for name in names if name and not name.startswith("."))

    def size(self, name: str) -> int:
        with _reaching(self.url):
            return int(self._files.size(self._path(name)))

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with _reaching(self.url), self._files.open(self._path(name)) as file:
            yield file

    def read(self, name: str) -> bytes:
        with _reaching(self.url):
            return cast(bytes, self._files.cat_file(self._path(name)))

    def read_json(self, name: str) -> Any:
        """None where there is no such file."""
        try:
            return json.loads(self.read(name))
        except FileNotFoundError:
            return None

    def read_all_json(self) -> list[Any]:
        """Of all its files. Object storage fetches them at once."""
        paths = list(map(self._path, self.names()))
        with _reaching(self.url):
            # `cat` would read a bracket in a path as a pattern.
            found = self._files.cat_ranges(paths, None, None, on_error="return") if paths else []
            for content in found:
                if isinstance(content, Exception) and not isinstance(content, FileNotFoundError):
                    raise content
        return [json.loads(content) for content in found if isinstance(content, bytes)]

    def check_bucket(self) -> None:
        """To a reader, a mistyped bucket looks like a folder that is still empty."""
        bucket = self._root.lstrip("/").partition("/")[0]
        try:
            # A role that is limited to a prefix may not list the bucket, which then exists.
            with suppress(PermissionError), _reaching(self.url):
                if self._files.async_impl:
                    self._files.ls(bucket)
        except FileNotFoundError:
            raise InputError(f"There is no bucket {bucket!r}. Check {_shown(self.url)}.") from None

    @contextmanager
    def creating(self, name: str) -> Iterator[IO[bytes]]:
        """Safe even if two workers write the file at once."""
        partial = self._path(f".{name}.{uuid4().hex}.partial")
        with _reaching(self.url):
            self._make()
            try:
                with self._files.open(partial, "wb") as file:
                    yield file
                self._move(partial, self._path(name))
            except BaseException:
                with suppress(FileNotFoundError):
                    self._files.rm_file(partial)
                raise

    def write(self, name: str, content: bytes) -> None:
        with self.creating(name) as file:
            file.write(content)

    def write_json(self, name: str, value: object) -> None:
        self.write(name, json.dumps(value, indent=1).encode())

    def upload(self, local: Path) -> None:
        """Copy a local folder's content in."""
        for path in sorted(local.glob("[!.]*")):
            if path.is_dir():
                (self / path.name).upload(path)
                continue
            with path.open("rb") as source, self.creating(path.name) as target:
                shutil.copyfileobj(source, target)

    def replace(self, names: Sequence[str], local: Path) -> None:
        """Put these files and folders of `local` in place of its own.

        Object storage cannot rename several at once. So all are uploaded first, and every old one
        leaves before any new one comes. The last name is there only when the rest are whole.
        """
        self.remove(_STAGING)
        (self / _STAGING).upload(local)
        for name in reversed(names):
            self.remove(name)
        for path in (
            path for name in names for path in sorted([local / name, *local.glob(f"{name}/*")])
        ):
            if path.is_file():
                name = path.relative_to(local).as_posix()
                with _reaching(self.url):
                    (self / posixpath.dirname(name))._make()
                    self._files.mv(self._path(f"{_STAGING}/{name}"), self._path(name))
        self.remove(_STAGING)

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError), _reaching(self.url):
            self._files.rm(self._path(name), recursive=True)

    def _move(self, source: str, target: str) -> None:
        """On Windows, fsspec would copy over a file that exists."""
        if isinstance(self._files, LocalFileSystem):
            Path(source).replace(target)
        else:
            self._files.mv(source, target)

    def _make(self) -> None:
        """Object storage has no folders, and there `makedirs` would create a mistyped bucket."""
        if not self._files.async_impl:
            self._files.makedirs(self._root, exist_ok=True)

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}"


@contextmanager
def local_copy(location: str) -> Iterator[Path]:
    """A local file or folder as it is, or a remote one downloaded for the length of the block."""
    if not is_url(location):
        yield Path(location)
        return
    files, path = _file_system(location)
    with TemporaryDirectory(prefix="cpcore-") as scratch:
        try:
            with _reaching(location):
                copy = _download(files, path, Path(scratch))
        except FileNotFoundError:
            raise InputError(f"{_shown(location)} does not exist. Check the URL.") from None
        yield copy


def _download(files: fsspec.AbstractFileSystem, path: str, scratch: Path) -> Path:
    """One file keeps its name, which tells its format. Several go into a folder."""
    if is_url(path) or files.isfile(path):
        files.get_file(
            path, copy := str(scratch / Path(urlsplit(path).path if is_url(path) else path).name)
        )
        return Path(copy)
    if not (found := files.find(path) or sorted(filter(files.isfile, files.glob(path)))):
        raise FileNotFoundError(path)
    root = path if files.exists(path) else posixpath.commonpath(map(posixpath.dirname, found))
    for each in found:
        target = scratch / Path(
            *(part for part in each.removeprefix(root).split("/") if part != "..")
        )
        target.parent.mkdir(parents=True, exist_ok=True)
        files.get_file(each, str(target))
    return scratch


def matching(pattern: str) -> list[str]:
    """The locations that a path, a URL or a glob of either names."""
    files, path = _file_system(pattern)
    with _reaching(pattern):
        paths = [path] if files.exists(path) else sorted(files.glob(path))
    if not paths:
        raise InputError(f"Nothing matches {_shown(pattern)}. Check the path.")
    return [files.unstrip_protocol(path) if is_url(pattern) else path for path in paths]


def _file_system(url: str) -> tuple[fsspec.AbstractFileSystem, str]:
    try:
        # fsspec would read the `::` of a local path as a chain of URLs.
        files, path = fsspec.url_to_fs(url) if is_url(url) else _local(url)
    except (ImportError, ValueError) as error:
        raise InputError(
            f"Cannot open {_shown(url)}: {error}. Check the URL, or --work-dir if it is that."
        ) from error
    # Other workers write here too, so a remembered listing would be wrong.
    files.dircache.use_listings_cache = False
    return files, path.rstrip("/")


def _local(path: str) -> tuple[fsspec.AbstractFileSystem, str]:
    return LocalFileSystem(), make_path_posix(path)


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    """fsspec passes on each storage library's own errors, whose words may hold a signed URL."""
    try:
        yield
    except Exception as error:
        # Those of the system, of cpcore and of its arithmetic are no faults of the storage.
        is_own = type(error).__module__.startswith(("builtins", "cpcore", "concurrent", "numpy"))
        if isinstance(error, OSError) or is_own or not is_url(url):
            raise
        cause = f"{type(error).__name__} {getattr(error, 'status', '')}".strip()
        raise StorageError(
            f"Cannot reach {_shown(url)} ({cause}). Check the URL, the login and the network."
        ) from None


def _shown(location: str) -> str:
    return location.partition("?")[0] if is_url(location) else location
