"""From the paths that a user names to the video files in them."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path, PurePosixPath

from qsvideo.media.source import read_error
from qsvideo.schemas.library import FileStat
from qsvideo.schemas.paths import user_path
from qsvideo.schemas.s3 import is_s3, s3_location

_EXTENSIONS = """
264 265 3g2 3gp 3gpp asf avi dav divx dv dvr-ms f4v flv gif h264 h265 hevc insv ivf m1v m2t m2ts m2v m4v
mjpeg mjpg mk3d mkv mod mov mp4 mpe mpeg mpg mts mxf nut ogm ogv qt rm rmvb tod ts vob vro webm wmv wtv y4m
"""
VIDEO_EXTENSIONS = frozenset(f".{extension}" for extension in _EXTENSIONS.split())
# Thumbnails, recycle bins and snapshots of Synology, QNAP, NetApp, ZFS, Windows, macOS and Linux.
DEFAULT_EXCLUDES = (
    *("@eaDir", ".@__thumb", ".thumbnails"),
    *("#recycle", "@Recycle", ".recycle", "$RECYCLE.BIN", ".Trash", ".Trash-*", ".Trashes"),
    *("#snapshot", "@Recently-Snapshot", ".snapshot", ".snapshots", ".zfs"),
)


@dataclass
class Listing:
    roots: list[str]
    files: dict[str, FileStat] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # path -> cause and way out
    passed_over: int = 0
    excluded: int = 0


def absolute(path: str | os.PathLike[str]) -> str:
    """Links are kept, since users know a file by its link's name."""
    text = os.fspath(path)
    if is_s3(text):
        return text.rstrip("/")
    given = user_path(text).absolute()
    # ".." after a linked folder means the target's parent.
    return str(given.parent.resolve() / given.name if ".." in given.parts[:-1] else os.path.normpath(given))


def stat_file(path: str) -> FileStat | None:
    """None where there is no such file. Other failures raise OSError."""
    if is_s3(path):
        return next(_list_s3(path, inside=False), None)
    try:
        found = Path(path).stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return FileStat(path, found.st_size, found.st_mtime_ns) if stat.S_ISREG(found.st_mode) else None


def list_videos(paths: Iterable[str | os.PathLike[str]], excludes: Sequence[str] = ()) -> Listing:
    """A file that is named is taken whatever its extension. Folders give their video files."""
    listing = Listing([absolute(path) for path in paths])
    # A name such as "trip [2019]" is also tried as it stands.
    globs = (*DEFAULT_EXCLUDES, *excludes, *map(escape, excludes))
    patterns = [os.path.normpath(glob).lower() for glob in globs]
    visited: set[tuple[int, int]] = set()
    for root in listing.roots:
        try:
            if file := stat_file(root):
                listing.files[root] = file
            elif is_s3(root):
                _walk_s3(root, patterns, listing)
            else:
                _walk(root, patterns, listing, visited)
        except OSError as error:
            listing.unreadable[root] = _describe(error)
    return listing


def _walk(root: str, patterns: list[str], listing: Listing, visited: set[tuple[int, int]]) -> None:
    # Linked folders wait until last, so that a folder reached both ways gets its real name.
    folders = [root]
    while folders:
        folder = folders.pop()
        try:
            found = Path(folder).stat()
            if (found.st_dev, found.st_ino) in visited:
                continue
            visited.add((found.st_dev, found.st_ino))
            with os.scandir(folder) as scanned:
                entries = sorted(scanned, key=lambda entry: entry.name)
        except OSError as error:
            listing.unreadable[folder] = _describe(error)
            continue
        depth = len(folders)
        for entry in entries:
            if _is_excluded(entry.path, patterns):
                listing.excluded += 1
            elif os.path.isdir(entry):  # noqa: PTH112 (it never raises, as on a link to itself)
                folders.insert(0 if entry.is_symlink() else depth, entry.path)
                depth += entry.is_symlink()
            elif not _is_video_name(entry.name):
                listing.passed_over += 1
            else:
                _add_file(entry.path, listing)


def _add_file(path: str, listing: Listing) -> None:
    try:
        if file := stat_file(path):
            listing.files[path] = file
        else:
            listing.passed_over += 1
    except OSError as error:
        listing.unreadable[path] = _describe(error)


def _walk_s3(root: str, patterns: list[str], listing: Listing) -> None:
    for file in sorted(_list_s3(root, inside=True)):
        parts = file.path.removeprefix(f"{root}/").split("/")
        if any(_is_excluded("/".join([root, *parts[: end + 1]]), patterns) for end in range(len(parts))):
            listing.excluded += 1
        elif _is_video_name(parts[-1]):
            listing.files[file.path] = file
        else:
            listing.passed_over += 1


def _list_s3(uri: str, inside: bool) -> Iterator[FileStat]:
    from pyarrow import ArrowInvalid, fs

    system, path = s3_location(uri)
    try:
        entries = system.get_file_info(fs.FileSelector(path, recursive=True) if inside else [path])
    except ArrowInvalid as error:
        raise OSError(str(error)) from error
    for entry in entries:
        if entry.is_file:
            # A listing gives milliseconds and a single object only seconds; the two must agree.
            yield FileStat(f"s3://{entry.path}", entry.size, entry.mtime_ns // 10**9 * 10**9)


def _is_video_name(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in VIDEO_EXTENSIONS and not name.startswith("._")


def _is_excluded(path: str, patterns: list[str]) -> bool:
    """A pattern matches a name, or with slashes the end of a path."""
    lowered = path.lower()
    name = lowered.rpartition("/")[2]
    return any(
        fnmatchcase(f"/{lowered}", f"*/{pattern}") if "/" in pattern else fnmatchcase(name, pattern)
        for pattern in patterns
    )


def _describe(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "There is no such file or folder. Check the path, and that its drive is mounted."
    return str(read_error(error))
