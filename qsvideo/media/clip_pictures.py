"""A clip's H.264 stream: upright, with square pixels and an even size."""

import math
from contextlib import suppress
from fractions import Fraction

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import ImageOps

from qsvideo.media import hdr
from qsvideo.media.look import Look, pixel_aspect
from qsvideo.media.render import Frame, Renderer

_TICK = Fraction(1, 90_000)
# Containers round times, and the index allows as much.
_ROUNDING_SECONDS = 0.0011
# A picture that stands for long is written again, so that players can seek within it.
_REPEAT_SECONDS = 1.0
_BT709 = 1  # as a matrix, as primaries and as a transfer, by ITU-T H.273
_PREVIEW_SIDE = 960
_PREVIEW, _USUAL = {"preset": "ultrafast", "crf": "24"}, {"preset": "veryfast", "crf": "18"}
# As good a picture in less than half the time, in a file up to about twice the size.
_LARGE = _USUAL | {"preset": "ultrafast", "x264-params": "cabac=1:deblock=0,0:8x8dct=1"}


class PictureTrack:
    """Takes packets in decoding order, and writes the pictures that a player shows from start to end."""

    def __init__(
        self, output: OutputContainer, look: Look, rate: Fraction, start: float, end: float, preview: bool
    ) -> None:
        self._output, self._look, self._start, self._end = output, look, start, end
        shrink = min(1, _PREVIEW_SIDE / max(look.size)) if preview else 1
        self._width, self._height = (max(2, round(side * shrink) // 2 * 2) for side in look.size)
        quality = _PREVIEW if preview else _LARGE if self._width * self._height > 1920 * 1200 else _USUAL
        # Without B-frames the first picture needs no edit list, which some players ignore.
        self._stream = output.add_stream(
            "libx264", rate=rate, options=quality | {"bf": "0"}, width=self._width, height=self._height
        )
        encoder = self._stream.codec_context
        encoder.pix_fmt, encoder.time_base, encoder.thread_type = "yuv420p", _TICK, "FRAME"
        encoder.color_range = ColorRange.MPEG
        # Most pictures need only scaling. The others go through RGB, which is several times slower.
        self._keeps_colours = not (
            look.transposed or look.mirrored or look.upside_down or look.interlaced
        ) and (look.transfer not in hdr.TRANSFERS and look.colour[0] != 0)
        own = look.colour[0], look.colour[2], look.transfer
        encoder.colorspace, encoder.color_primaries, encoder.color_trc = (
            own if self._keeps_colours else (_BT709,) * 3
        )
        self._renderer, self._scaler = Renderer(look), VideoReformatter()
        self._held: Frame | None = None
        self._durations: dict[int, int] = {}
        self.written = 0.0  # seconds of the clip
        self.done = False

    def take(self, decoder: av.VideoCodecContext, time: float, packet: av.Packet | None) -> None:
        """None drains the decoder."""
        if packet is not None:
            packet.pts = None if math.isnan(time) else round(time / _TICK)
            packet.dts = None
        pictures = []
        with suppress(av.FFmpegError):  # A player goes on past damage, too.
            pictures = decoder.decode(packet)
        for picture in pictures:
            if picture.pts is None or self.done:
                continue
            shown = float(picture.pts * _TICK)
            self.done = shown > max(self._end - _ROUNDING_SECONDS, self._start + _ROUNDING_SECONDS)
            if self._held and not self.done and shown > self._start + _ROUNDING_SECONDS:
                self._write_held(until=shown)
            if not (self.done and self._held):
                self._held = Frame(picture, pixel_aspect(decoder, self._look.stated_pixel_aspect))

    def finish(self) -> None:
        self._write_held(until=self._end)
        self._mux(self._stream.encode())

    def _write_held(self, until: float) -> None:
        first, last = round(self.written / _TICK), round((until - self._start) / _TICK)
        if self._held is None or last <= first:
            return
        picture, step = self._converted(self._held), round(_REPEAT_SECONDS / _TICK)
        for tick in range(first, last, step):
            picture.pts, picture.time_base, picture.pict_type = tick, _TICK, 0
            self._durations[tick] = min(step, last - tick)
            self._mux(self._stream.encode(picture))
        self.written = float(last * _TICK)

    def _converted(self, frame: Frame) -> av.VideoFrame:
        picture, size, matrix = frame.picture, (self._width, self._height), None
        has_first_shape = (picture.width, picture.height) == self._look.coded_size
        if not (self._keeps_colours and has_first_shape):
            image = self._renderer.image(frame, max(size))
            picture = av.VideoFrame.from_image(image if has_first_shape else ImageOps.pad(image, size))
            is_709 = self._stream.codec_context.colorspace == _BT709
            matrix = Colorspace.ITU709 if is_709 else Colorspace.ITU601
        return self._scaler.reformat(
            picture, *size, "yuv420p", dst_colorspace=matrix, dst_color_range=ColorRange.MPEG
        )

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts or 0)
            self._output.mux(packet)
