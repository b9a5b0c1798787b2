"""What a scorer is asked about a picture, and how its reply becomes three scores."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np

from qsvideo.models.messages import Message, Part
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.keys import key_of
from qsvideo.schemas.paths import user_path

UNTUNED_PROMPT = "yes-no"
TUNED_PROMPT = "digits"

ASPECTS = 3  # object, action and location
LOWEST, HIGHEST = 1.0, 5.0


@dataclass(frozen=True)
class Prompt:
    """The model reads `instruction`, the picture and one of `questions`, then replies with `tokens`.

    `instruction` is computed once for all pictures, so the query is cheapest there. But SmolVLM2 then
    all but ignores it, so the built-in prompts pay for a query after the picture.
    """

    name: str
    instruction: str  # "{query}" stands for the query, here and in `questions`
    questions: tuple[str, ...]  # one, or one for each aspect; none sees the reply to another
    tokens: tuple[str, ...]  # worth 1 to 5 in even steps
    judgements: int = 1  # tokens in each reply, with spaces between them
    reading: Literal["probabilities", "text"] = "probabilities"  # "text" reads only the token written

    def __post_init__(self) -> None:
        if not all(isinstance(text, str) for text in (self.name, self.instruction, *self.questions)):
            raise ValueError("name, instruction and questions must be text")
        if not any("{query}" in text for text in (self.instruction, *self.questions)):
            raise ValueError("the instruction or a question must hold {query}")
        if not isinstance(self.judgements, int) or len(self.questions) * self.judgements not in (1, ASPECTS):
            raise ValueError("questions times judgements must be 1 or 3")
        if len(self.tokens) < 2 or len({token.casefold() for token in self.tokens}) < len(self.tokens):
            raise ValueError("tokens must be two or more different words")
        if self.reading not in ("probabilities", "text"):
            raise ValueError('reading must be "probabilities" or "text"')

    @property
    def identity(self) -> str:
        return f"{self.name}@{key_of(asdict(self))[:12]}"

    def conversations(self, query: str, picture: Part) -> list[list[Message]]:
        """One conversation for each question, around the content part `picture`."""

        def text(template: str) -> list[Part]:
            return [{"type": "text", "text": template.replace("{query}", query)}] if template else []

        return [
            [{"role": "user", "content": [*text(self.instruction), picture, *text(question)]}]
            for question in self.questions
        ]

    def read(self, probabilities: np.ndarray) -> np.ndarray:
        """(pictures, 1 or 3 judgements, tokens), summing to 1 over the tokens -> (pictures, 3) scores."""
        values = np.linspace(LOWEST, HIGHEST, len(self.tokens))
        if self.reading == "text":
            scores = values[probabilities.argmax(axis=-1)]
        else:
            scores = (probabilities * values).sum(axis=-1).clip(LOWEST, HIGHEST)
        return np.broadcast_to(scores, (len(scores), ASPECTS)).astype(np.float32)


_DIGITS = Prompt(
    name="digits",
    instruction=(
        "Rate how well the image matches the query in three respects: its objects, its action and its "
        "location. Use 1 for no match and 5 for a full match. Reply with three digits, separated by "
        "spaces, and nothing else.\n"
    ),
    questions=('Query: "{query}". Object, action and location, each from 1 to 5:',),
    tokens=("1", "2", "3", "4", "5"),
    judgements=ASPECTS,
)
_YES_NO = Prompt(
    name="yes-no",
    instruction="",
    questions=('Does this image show "{query}"? Answer yes or no.',),
    tokens=("No", "Yes"),
)
_YES_NO_ASPECTS = replace(
    _YES_NO,
    name="yes-no-aspects",
    questions=tuple(
        f'Description: "{{query}}". Does this image show the described {aspect}? Answer yes or no.'
        for aspect in ("people and objects", "action", "place")
    ),
)
_DIGITS_TEXT = replace(_DIGITS, name="digits-text", reading="text")

PROMPTS = {prompt.name: prompt for prompt in (_DIGITS, _YES_NO, _YES_NO_ASPECTS, _DIGITS_TEXT)}


def find_prompt(name: str) -> Prompt:
    """A built-in prompt, or a JSON file with the fields of `Prompt`."""
    if name in PROMPTS:
        return PROMPTS[name]
    file = user_path(name)
    if not file.is_file():
        raise InputError(f"There is no prompt {name!r}. Give one of {', '.join(PROMPTS)}, or a JSON file.")
    try:
        fields = {"name": file.stem} | json.loads(file.read_bytes())
        for key in ("questions", "tokens"):
            if not isinstance(fields.get(key), list):
                raise ValueError(f"{key} must be a list")
            fields[key] = tuple(map(str, fields[key]))
        return Prompt(**fields)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{file} is no usable prompt: {error}. See docs/model-servers.md.") from error
