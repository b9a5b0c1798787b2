"""What a question gets back."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from qsvideo.models.messages import Message, Part, to_openai
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.paths import user_path
from qsvideo.schemas.plan import Plan
from qsvideo.schemas.selection import Choice
from qsvideo.schemas.times import Span, format_time

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Frame(Choice):
    jpeg: bytes = field(repr=False)
    words: tuple[str, ...] = ()  # the lines said near it
    path: Path | None = None  # where `Evidence.save` wrote it

    @cached_property
    def image(self) -> Image:
        return open_jpeg(self.jpeg)


class Stats(NamedTuple):
    candidates: int
    scored: int
    reused: int
    seconds: float


@dataclass(frozen=True)
class Evidence:
    question_id: str
    video_id: str
    question: str
    mode: str
    analysis: Plan
    spans: tuple[Span, ...]  # where it looked; empty for the whole video
    frames: tuple[Frame, ...]  # in time order
    matched: bool | None  # False: nothing in the video matches well. None: the question seeks nothing
    stats: Stats
    answer: str | None = None
    contact_sheet: Path | None = None

    def to_messages(self, form: Literal["transformers", "openai"] = "transformers") -> list[Message]:
        """The frames, their times and the question, for a chat template or an OpenAI-compatible client."""
        if form not in ("transformers", "openai"):
            raise InputError(f"There is no message form {form!r}. Give transformers or openai.")
        messages = messages_for(
            self.question, ((frame.time, frame.image, frame.words) for frame in self.frames)
        )
        return to_openai(messages) if form == "openai" else messages

    def to_dict(self) -> dict[str, Any]:
        """What `ask --json` prints."""
        plan = self.analysis
        names = ("time", "score", "object", "action", "location", "relevance", "rank", "query", "words")
        return {
            "question_id": self.question_id,
            "video_id": self.video_id,
            "question": self.question,
            "mode": self.mode,
            "answer": self.answer,
            "matched": self.matched,
            "analysis": {
                name: value for name, value in asdict(plan).items() if name not in ("periods", "query")
            }
            | {"weights": plan.weights._asdict(), "spans": self.spans},
            "frames": [
                {name: getattr(frame, name) for name in names}
                | ({"path": str(frame.path)} if frame.path else {})
                for frame in self.frames
            ],
            "stats": self.stats._asdict(),
        } | ({"contact_sheet": str(self.contact_sheet)} if self.contact_sheet else {})

    def save(self, folder: str | Path) -> Evidence:
        """Write the frames and a contact sheet. Returns the evidence with their paths filled in."""
        from qsvideo.query.saving import save_evidence

        return save_evidence(self, user_path(folder))


def messages_for(question: str, frames: Iterable[tuple[float, Image, Sequence[str]]]) -> list[Message]:
    """Each frame comes with its time, and with the lines said near it that the last frame did not have."""
    content: list[Part] = []
    told: Sequence[str] = ()
    for time, image, words in frames:
        content += [
            {"type": "text", "text": f"Frame at {format_time(time)}:"},
            {"type": "image", "image": image},
        ]
        if said := " ".join(line for line in words if line not in told):
            content.append({"type": "text", "text": f'Said there: "{said}"\n'})
        told = words
    return [{"role": "user", "content": [*content, {"type": "text", "text": question}]}]


def open_jpeg(jpeg: bytes) -> Image:
    import PIL.Image

    return PIL.Image.open(io.BytesIO(jpeg)).convert("RGB")
