"""Opening a database: its tables, its format version and its encoder."""

import json
import os
import re
from pathlib import Path

from qsvideo.schemas.errors import DatabaseError, InputError
from qsvideo.schemas.library import EncoderRecord
from qsvideo.schemas.paths import user_path
from qsvideo.schemas.s3 import is_s3, s3_location
from qsvideo.schemas.tables import FORMAT_VERSION, SCHEMAS, VERSION_KEY
from qsvideo.store.table import Table, equals, read_with_retries

_INDEXED = {
    "files": ["path"],
    "videos": ["video_id"],
    "segments": ["key", "video_id"],
    "pictures": ["video_id"],
    "transcripts": ["video_id"],
    "speech": ["video_id"],
    "texts": ["key"],
    "scores": ["key"],
    "questions": ["question_id", "selection_key"],
    "eval_results": ["key", "run_id"],
}
# Every question looks its video up in these, and their rows are cheap to rewrite.
_COMPACT_EVERY = {"files": 8, "videos": 8}
# What a folder may hold and still count as empty.
_CLUTTER = {".DS_Store", ".gitkeep", "lost+found", "Thumbs.db", "desktop.ini"}


class Database:
    """Touches nothing until it is read or written."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        text = os.fspath(location).removeprefix("file://")
        self.is_local = not is_s3(text)
        if self.is_local and re.match(r"[\w+]+://", text):
            raise InputError(f"A database cannot be kept at {text}. Give --db a folder or an s3:// URI.")
        self.root = str(user_path(text).resolve()) if self.is_local else text.rstrip("/")
        self.tables = {
            name: Table(self.root, name, SCHEMAS[name], _INDEXED.get(name, ()), _COMPACT_EVERY.get(name))
            for name in SCHEMAS
        }

    def __getitem__(self, name: str) -> Table:
        return self.tables[name]

    def exists(self) -> bool:
        """Whether a database is there. Raises if something else is, or a database of a newer format."""
        if self.is_local and (folder := Path(self.root)).exists():
            names = {entry.name for entry in folder.iterdir()} if folder.is_dir() else {folder.name}
            if names - _CLUTTER and "meta.lance" not in names:
                raise self._not_a_database()
        if (meta := read_with_retries(self["meta"].open, self.root)) is None:
            return False
        if not (version := int((meta.schema.metadata or {}).get(VERSION_KEY, 0))):
            raise self._not_a_database()
        if version > FORMAT_VERSION:
            raise DatabaseError(
                f"The database {self.root} has the newer format {version}, and this qsvideo reads "
                f"format {FORMAT_VERSION}. Upgrade qsvideo."
            )
        return True

    def require(self) -> None:
        if not self.exists():
            raise InputError(
                f"There is no database at {self.root}. Run `qsvideo index PATH`, or name another with --db."
            )

    def create(self) -> None:
        if not self.exists():
            self["meta"].create()

    def encoder(self) -> EncoderRecord | None:
        stored = self["meta"].column("value", equals("key", "encoder"))
        return EncoderRecord(**json.loads(stored[0])) if stored else None

    def claim_encoder(self, encoder: EncoderRecord) -> None:
        """Fix the database's encoder, unless another run got there first."""
        self.create()
        self["meta"].insert_new([{"key": "encoder", "value": json.dumps(encoder._asdict())}])

    def size(self) -> int:
        """Bytes on disk."""
        from pyarrow import fs

        system, path = (fs.LocalFileSystem(), self.root) if self.is_local else s3_location(self.root)
        # Another command may delete a folder in the middle of the listing.
        everything = fs.FileSelector(path, recursive=True, allow_not_found=True)
        return sum(entry.size or 0 for entry in system.get_file_info(everything))

    def _not_a_database(self) -> InputError:
        return InputError(f"{self.root} is not a qsvideo database. Give --db a database or a new folder.")
