"""A run's figures, overall and by kind of question."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from qsvideo.evaluation.metrics import interval
from qsvideo.evaluation.run import Result
from qsvideo.schemas.errors import writing_to
from qsvideo.schemas.paths import user_path


@dataclass(frozen=True)
class Share:
    value: float
    questions: int
    interval: tuple[float, float]
    difference: float  # from the first selector, on the same questions
    difference_interval: tuple[float, float]


@dataclass(frozen=True)
class Figures:
    recall: Share | None  # None where no question has evidence spans
    accuracy: Share | None  # None where none was answered
    unreadable_replies: int  # they count as wrong


@dataclass(frozen=True)
class SelectorReport:
    overall: Figures
    by_kind: dict[str, Figures]
    recall_by_k: dict[int, float]
    seconds: float  # the median, to choose one question's frames


@dataclass(frozen=True)
class EvalReport:
    run_id: str
    k: int
    questions: int
    selectors: dict[str, SelectorReport]
    missing_videos: dict[str, int]  # name and cause -> the questions that it cost
    unreadable_rows: tuple[str, ...]
    refused: tuple[str, ...]  # questions for which a selector gave no frames; they count as missed

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def save(self, folder: str | Path) -> list[Path]:
        """Write the figures as JSON and, where there is recall, its plot against K."""
        paths = [user_path(folder) / f"{self.run_id}.json"]
        with writing_to(paths[0].parent, "--out"):
            paths[0].write_text(json.dumps(self.to_dict(), indent=1), encoding="utf-8")
            if any(report.recall_by_k for report in self.selectors.values()):
                paths.append(paths[0].with_suffix(".png"))
                self._plot(paths[1])
        return paths

    def _plot(self, path: Path) -> None:
        from matplotlib.figure import Figure

        axes = (figure := Figure(figsize=(7, 4.5), layout="constrained")).subplots()
        for name, report in self.selectors.items():
            axes.plot(list(report.recall_by_k), list(report.recall_by_k.values()), marker="o", label=name)
        ticks = sorted({k for report in self.selectors.values() for k in report.recall_by_k})
        axes.set(xscale="log", xlabel="Frames (K)", ylabel="Evidence recall", ylim=(0, 1.02))
        axes.set_xticks(ticks, [str(k) for k in ticks])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
        figure.legend(loc="outside right upper")
        figure.savefig(path, dpi=130)


def summarize(results: Sequence[Result], names: Sequence[str]) -> dict[str, SelectorReport]:
    """`results` has each question once for each selector, in the same order."""
    rows = {name: [row for row in results if row["selector"] == name] for name in names}
    kinds = dict.fromkeys(kind for row in results for kind in row["kinds"])
    reports = {}
    for name, own in rows.items():
        pairs = list(zip(own, rows[names[0]], strict=True))
        points = [point for row in own for point in row["curve"]]
        reports[name] = SelectorReport(
            overall=_figures(pairs),
            by_kind={
                kind: _figures([pair for pair in pairs if kind in pair[0]["kinds"]]) for kind in sorted(kinds)
            },
            recall_by_k={
                k: float(np.mean([point["found"] for point in points if point["k"] == k]))
                for k in sorted({point["k"] for point in points})
            },
            seconds=float(np.median([row["seconds"] for row in own])),
        )
    return reports


def _figures(pairs: Sequence[tuple[Result, Result]]) -> Figures:
    unreadable = sum(row["reply"] is not None and row["letter"] is None for row, _ in pairs)
    return Figures(_share(pairs, "found"), _share(pairs, "correct"), unreadable)


def _share(pairs: Sequence[tuple[Result, Result]], column: str) -> Share | None:
    if not (outcomes := [(row[column], first[column]) for row, first in pairs if row[column] is not None]):
        return None
    own, first = np.array(outcomes, dtype=float).T
    return Share(
        float(own.mean()), len(own), interval(own), float((own - first).mean()), interval(own - first)
    )
