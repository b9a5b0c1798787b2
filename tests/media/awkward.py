"""Awkward videos, written with PyAV alone. A player shows the same in each: see `shown`."""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from qsvideo.media.decode import decode_segments
from qsvideo.media.scan import scan
from qsvideo.schemas.media import Sampling

SECONDS, RATE, SIZE = 8, 10, (128, 72)
X264 = {"preset": "veryfast", "g": "15", "sc_threshold": "0"}


def shown(time, size=SIZE):
    """A white corner, and a bar code of the tenth of a second, so that being one frame off shows."""
    pixels = np.full((4, 8, 3), (40, 90, 160), np.uint8)
    pixels[0, :2] = 255
    pixels[2:] = np.array([220 if round(time * 10) >> bit & 1 else 30 for bit in range(8)])[:, None]
    return np.array(Image.fromarray(pixels).resize(size, Image.Resampling.NEAREST))


def write(
    path,
    codec="libx264",
    options=X264,
    *,
    times=None,
    clock=0,
    rate=RATE,
    draw=shown,
    pix_fmt="yuv420p",
    prepare=lambda stream: None,
    mark=lambda frame: None,
    form=None,
    muxer=None,
):
    """`clock` is added to every timestamp. `prepare` may change the stream, and `mark` each frame."""
    with av.open(str(path), "w", format=form, container_options=muxer or {}) as container:
        stream = container.add_stream(codec, rate=rate, options=dict(options))
        encoder = stream.codec_context
        encoder.height, encoder.width = draw(0).shape[:2]
        encoder.pix_fmt, encoder.thread_count = pix_fmt, 1
        prepare(stream)
        for time in np.arange(SECONDS * rate) / rate if times is None else times:
            pixels = draw(time)
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24" if pixels.dtype == np.uint8 else "rgb48le")
            frame = frame.reformat(format=pix_fmt, threads=1)
            frame.pts, frame.time_base = round((time + clock) * rate), Fraction(1, rate)
            mark(frame)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def coded(codec="libx264", options=X264, **settings):
    return lambda path: write(path, codec, options, **settings)


def turned(degrees, hflip=False):
    def draw(time):
        pixels = shown(time)[:, :: -1 if hflip else 1]
        return np.ascontiguousarray(np.rot90(pixels, -degrees // 90))

    return coded(draw=draw, prepare=lambda stream: stream.set_display_rotation(degrees, hflip=hflip))


def joined(second_clock, second_size=SIZE):
    """Two broadcast recordings, end to end."""

    def make(path):
        half = np.arange(SECONDS * RATE // 2) / RATE
        first = write(path, times=half, clock=100).read_bytes()
        write(path, times=half, clock=second_clock, draw=lambda time: shown(time + SECONDS / 2, second_size))
        path.write_bytes(first + path.read_bytes())
        return path

    return make


def _stretched(stream):
    stream.codec_context.sample_aspect_ratio = Fraction(4, 3)


def _with_cover(path):
    with av.open(str(write(path.with_name("bare.mp4")))) as bare, av.open(str(path), "w") as container:
        add_cover(container, lambda: container.add_stream_from_template(bare.streams.video[0]))
        for packet in filter(lambda packet: packet.size, bare.demux()):
            packet.stream = container.streams[1]
            container.mux(packet)
    return path


def add_cover(container, add_other_stream):
    cover = container.add_stream("mjpeg", width=320, height=320, pix_fmt="yuvj420p")
    cover.disposition = av.stream.Disposition.attached_pic
    add_other_stream()
    container.mux(
        cover.encode(av.VideoFrame.from_ndarray(np.zeros((320, 320, 3), np.uint8))) + cover.encode()
    )


_X265 = {"preset": "ultrafast", "x265-params": "log-level=none:pools=none:keyint=15"}
_FINE = {"qmin": "2", "qmax": "3"}
_VPX = {"deadline": "realtime", "cpu-used": "8", "g": "15"}
PLAYABLE = {
    "plain.mp4": coded(),
    'o\'brien "cut" 100% 12:30 会议.mp4': coded(),
    "not utf-8 \udcff.mp4": coded(),
    "really_mp4.avi": coded(form="mp4"),
    "fragmented.mp4": coded(muxer={"movflags": "frag_keyframe+empty_moov"}),
    "one_keyframe.mp4": coded(options={"x264-params": "keyint=infinite:scenecut=0:bframes=8:b-adapt=0"}),
    "open_gop.mkv": coded(options={"x264-params": "keyint=13:scenecut=0:open-gop=1:bframes=3:b-adapt=0"}),
    "intra_refresh.mp4": coded(options={"x264-params": "keyint=12:scenecut=0:intra-refresh=1:bframes=0"}),
    "edit_list.mp4": coded(times=np.arange(-7, SECONDS * RATE) / RATE),
    "cover_art.mp4": _with_cover,
    "variable_rate.mkv": coded(times=[0, 0.1, 0.2, 1, 2, 2.5, 2.6, 3, 4, 4.1, 5, 6, 7, 7.9]),
    "anamorphic.mp4": coded(draw=lambda time: shown(time, (96, 72)), prepare=_stretched),
    "odd_size.mkv": coded(draw=lambda time: shown(time, (129, 73)), pix_fmt="yuv444p"),
    **{f"turned_{degrees}.mp4": turned(degrees) for degrees in (90, 180, 270)},
    "mirrored.mp4": turned(0, hflip=True),
    "starts_late.ts": coded(clock=3600),
    "starts_late.mkv": coded(clock=3600),
    "clock_wraps.ts": coded(clock=2**33 // 90_000 - 4),
    "clock_restarts.ts": joined(second_clock=1),
    "clock_jumps.ts": joined(second_clock=5000),
    "size_changes.ts": joined(second_clock=104, second_size=(256, 144)),
    "no_clock.h264": coded(),
    "no_clock.hevc": coded("libx265", _X265),
    "b_frames_h264.avi": coded(),
    "b_frames_mpeg4.avi": coded("mpeg4", _FINE | {"bf": "2"}),
    "open_gop_mpeg4.mp4": coded("mpeg4", _FINE | {"bf": "2"}),
    "open_gop_mpeg2.mkv": coded("mpeg2video", _FINE | {"bf": "2"}),
    "flash.flv": coded(),
    "hevc_10bit.mp4": coded("libx265", _X265, pix_fmt="yuv420p10le"),
    "av1.mkv": coded("libsvtav1", {"preset": "12", "svtav1-params": "lp=1"}),
    "live_vp9.webm": coded("libvpx-vp9", _VPX, muxer={"live": "1"}),
    "vp8.webm": coded("libvpx", _VPX),
    "dvd.mpg": coded("mpeg2video", _FINE | {"bf": "2"}, rate=25),
    "mjpeg.avi": coded("mjpeg", _FINE, pix_fmt="yuvj420p"),
    "prores.mov": coded("prores", {}, pix_fmt="yuv422p10le"),
    "old.wmv": coded("wmv2", _FINE),
    "animation.gif": coded("gif", {}, pix_fmt="rgb8"),
}


def no_tick():
    pass


def decode(path, numbers=None, *, decoder="pyav", **sampling):
    """The scan, and the segments."""
    sampling = Sampling(**sampling)
    scanned = scan(str(path), sampling, None, no_tick)
    numbers = range(len(scanned.info.segment_digests)) if numbers is None else numbers
    options = {"encoder_size": 32, "decoder": decoder, "tick": no_tick}
    return scanned, list(decode_segments(str(path), scanned, sampling, numbers, **options))


def samples(segments):
    """Sample time -> the stored picture."""
    pictures = (picture for segment in segments for picture in segment.pictures)
    return {time: Image.open(io.BytesIO(picture.jpeg)) for picture in pictures for time in picture.times}


def looks_like(image, pixels):
    """Cell by cell, so that one wrong bar counts."""
    cells = [
        np.asarray(one.resize((8, 4), Image.Resampling.BOX), int) for one in (image, Image.fromarray(pixels))
    ]
    return abs(image.width / image.height - 16 / 9) < 0.02 and np.abs(cells[0] - cells[1]).max() < 45
