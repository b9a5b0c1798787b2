"""Decodes exact pictures from as few packets as they need."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import av
import numpy as np
from av.packet import PacketSideData
from av.video.codeccontext import VideoCodecContext

from qsvideo.media.demux import open_video
from qsvideo.media.look import pixel_aspect
from qsvideo.media.losses import HEALING_SECONDS
from qsvideo.media.render import Frame
from qsvideo.media.scan import Scan
from qsvideo.media.source import Tick
from qsvideo.schemas.errors import ReadError

_MAX_REORDERING = 32  # packets
# Other codecs have packets that mean "the same again", so that one picture can stand for long.
_ONE_PICTURE_A_PACKET = {"h264", "hevc", "av1"}
_FIELD_SECONDS = 0.05


def decode_shots(source: str, scan: Scan, shots: np.ndarray, tick: Tick) -> Iterator[Frame | None]:
    """A frame for each of the ascending shots, or None where it is damaged.

    On one thread: with more, FFmpeg leaves some damage unreported, and conceals it differently.
    """
    with open_video(source, tick) as video:
        codec = video.stream.codec_context
        # All shots count here, not just those asked for, so that a GOP is always decoded in one way.
        needed = np.full(len(scan.timeline.times), not _can_skip_unreferenced(codec, scan))
        needed[scan.timeline.packets] = True
        packets = _numbered(video.packets())
        position = 0
        for first, last, run_shots in _runs(scan, shots):
            run = _Run(scan, codec, deque(run_shots))
            for packet in islice(packets, first - position, last + 1 - position):
                codec.skip_frame = "DEFAULT" if needed[packet.pts] else "NONREF"
                position = int(packet.pts or 0) + 1
                yield from run.decode(packet)
            if position <= last:
                raise ReadError("It became shorter while it was being read. Index it again.")
            yield from run.decode(None)
            codec.flush_buffers()


def _runs(scan: Scan, shots: np.ndarray) -> Iterator[tuple[int, int, list[int]]]:
    """The stretches of packets to decode, each from a keyframe: first packet, last packet, shots."""
    timeline = scan.timeline
    # A picture's second field can be the next packet.
    lasts = np.minimum(timeline.packets[shots] + scan.look.interlaced, len(timeline.times) - 1)
    lasts = np.maximum.accumulate(lasts)
    firsts = np.minimum.accumulate(timeline.entries[shots][::-1])[::-1]
    starts = np.flatnonzero(firsts > np.append(-1, lasts[:-1]))
    for start, end in zip(starts, np.append(starts[1:], len(shots)), strict=False):
        yield int(firsts[start]), int(lasts[end - 1]), shots[start:end].tolist()


def _numbered(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
    """Puts each packet's number in its pts, which the decoder hands on to the picture."""
    # A new setup or palette comes only once, perhaps with a packet that is not decoded.
    lasting: dict[str, PacketSideData] = {}
    for number, packet in enumerate(packets):
        packet.pts = number
        lasting |= {
            d.data_type: d for d in packet.iter_sidedata() if d.data_type in ("new_extradata", "palette")
        }
        if lasting and packet.is_keyframe:
            for data in lasting.values():
                packet.set_sidedata(data)
        yield packet


def _can_skip_unreferenced(codec: VideoCodecContext, scan: Scan) -> bool:
    if codec.name == "hevc":
        # An "unreferenced" HEVC picture may still be used by a higher temporal layer.
        setup = codec.extradata or b""
        if setup[:1] == b"\1" and len(setup) > 21:
            return setup[21] >> 3 & 7 == 1
        parameters = setup.partition(b"\0\0\1\x40\1")[2]
        return len(parameters) > 1 and parameters[1] >> 1 & 7 == 0
    return codec.name in ("h264", "mpeg2video") and not scan.look.interlaced


@dataclass
class _Run:
    """Matches the pictures that leave the decoder to the shots that wait for them."""

    scan: Scan
    codec: VideoCodecContext
    waiting: deque[int]
    found: deque[tuple[int, Frame | None]] = field(default_factory=deque)
    damaged: list[int] = field(default_factory=list)
    latest: Frame | None = None
    latest_time: float = -np.inf

    def decode(self, packet: av.Packet | None) -> Iterator[Frame | None]:
        """None drains the decoder, and ends the run."""
        try:
            pictures = self.codec.decode(packet)
        except av.FFmpegError:
            pictures = []
            self._note_damage(packet.pts if packet else None)
        for picture in pictures:
            self._take(picture)
        while packet is None and self.waiting:
            self._show_latest()
        while self.found and (packet is None or self._references_are_out(self.found[0][0])):
            shot, frame = self.found.popleft()
            yield None if self._builds_on_damage(shot) else frame

    def _take(self, picture: av.VideoFrame) -> None:
        timeline = self.scan.timeline
        if picture.is_corrupt:
            self._note_damage(picture.pts)
        if picture.pts is None or np.isnan(time := timeline.times[picture.pts]):
            return
        while self.waiting and self._time(self.waiting[0]) < time:
            self._show_latest()
        self.latest = Frame(picture, pixel_aspect(self.codec, self.scan.look.stated_pixel_aspect))
        self.latest_time = time
        if self.waiting and timeline.packets[self.waiting[0]] == picture.pts:
            self._show_latest()

    def _show_latest(self) -> None:
        """Where a packet has no picture of its own, a player goes on showing the one before."""
        shot = self.waiting.popleft()
        stale = self._time(shot) - self.latest_time > _FIELD_SECONDS
        self.found.append(
            (shot, None if stale and self.scan.info.codec in _ONE_PICTURE_A_PACKET else self.latest)
        )

    def _time(self, shot: int) -> float:
        return self.scan.timeline.times[self.scan.timeline.packets[shot]]

    def _note_damage(self, packet: int | None) -> None:
        if packet is not None:
            self.damaged.append(packet)

    def _references_are_out(self, shot: int) -> bool:
        """Damage shows when a picture leaves the decoder, and a reference can leave after its users."""
        packet = self.scan.timeline.packets[shot]
        earlier = self.scan.timeline.times[max(0, packet - _MAX_REORDERING) : packet + 1]
        return not (earlier > self.latest_time).any()

    def _builds_on_damage(self, shot: int) -> bool:
        timeline = self.scan.timeline
        entry, packet = timeline.entries[shot], timeline.packets[shot]
        # Pictures shown before the entry keyframe belong to the GOP before, and nothing here uses them.
        since = np.fmax(timeline.times[entry], self._time(shot) - HEALING_SECONDS)
        return any(
            entry <= damaged <= packet and not timeline.times[damaged] < since for damaged in self.damaged
        )
