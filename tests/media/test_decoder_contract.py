"""What every decoder must do: give the player's picture at each time, or refuse the file."""

import pytest
from awkward import PLAYABLE, RATE, SECONDS, decode, looks_like, samples, shown, write

from qsvideo.media.decode import pictures_at
from qsvideo.schemas.errors import UnplayableError
from qsvideo.schemas.media import Sampling

# decord may refuse any other file.
DECORD_READS = {
    "plain.mp4",
    "really_mp4.avi",
    "anamorphic.mp4",
    "turned_90.mp4",
    "hevc_10bit.mp4",
    "mjpeg.avi",
}


@pytest.fixture(params=["pyav", "decord"])
def decoder(request):
    if request.param == "decord":
        pytest.importorskip("torch")
        pytest.importorskip("decord")
    return request.param


@pytest.fixture(scope="module", params=PLAYABLE, ids=ascii)
def video(request, tmp_path_factory):
    return PLAYABLE[request.param](tmp_path_factory.mktemp("awkward") / request.param)


def test_each_sample_is_the_players_picture(video, decoder):
    try:
        scanned, segments = decode(video, decoder=decoder)
    except UnplayableError as error:
        assert decoder == "decord" and video.name not in DECORD_READS
        assert "--decoder pyav" in str(error)
        return
    pictures = samples(segments)
    assert list(pictures) == list(range(SECONDS))
    assert [time for time, picture in pictures.items() if not looks_like(picture, shown(time))] == []
    assert scanned.info.duration == pytest.approx(SECONDS, abs=0.11)
    assert scanned.info.width / scanned.info.height == pytest.approx(16 / 9, abs=0.02)
    assert not scanned.info.lost and not any(segment.lost for segment in segments)


def test_full_size_pictures_are_the_same_moments(video):
    pictures = pictures_at(str(video), Sampling(), [2, 5])
    assert all(looks_like(picture, shown(time)) for time, picture in zip([2, 5], pictures, strict=True))


def test_a_segment_does_not_depend_on_the_others(tmp_path, decoder):
    video = PLAYABLE["one_keyframe.mp4"](tmp_path / "video.mp4")
    _, together = decode(video, decoder=decoder, fps=20)
    _, (alone,) = decode(video, [1], decoder=decoder, fps=20)
    assert [(p.times, p.jpeg) for p in alone.pictures] == [(p.times, p.jpeg) for p in together[1].pictures]


@pytest.mark.parametrize("fps", [0.3, 3, 25])
def test_a_sample_between_frames_shows_the_earlier_one(tmp_path, decoder, fps):
    pictures = samples(decode(write(tmp_path / "video.mp4"), decoder=decoder, fps=fps)[1])
    assert list(pictures) == [number / fps for number in range(-int(-SECONDS * fps // 1))]
    assert all(
        looks_like(picture, shown(int(time * RATE + 1e-6) / RATE)) for time, picture in pictures.items()
    )


def test_a_sparse_recording_holds_its_picture(tmp_path, decoder):
    _, (segment,) = decode(write(tmp_path / "screen.mkv", times=[0, 3, 6.5, 7.9]), decoder=decoder)
    assert [picture.times for picture in segment.pictures] == [(0, 1, 2), (3, 4, 5, 6), (7,)]


def test_one_frame_is_a_video(tmp_path, decoder):
    pictures = samples(decode(write(tmp_path / "one.mp4", times=[0]), decoder=decoder)[1])
    assert list(pictures) == [0] and looks_like(pictures[0], shown(0))


def test_pictures_shrink_to_the_size_and_never_grow(tmp_path, decoder):
    video = write(tmp_path / "video.mp4", times=[0])
    sizes = [samples(decode(video, decoder=decoder, picture_size=side)[1])[0].size for side in (64, 512)]
    assert sizes == [(64, 36), (128, 72)]
