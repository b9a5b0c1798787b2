"""Makes the videos that the speed benchmarks run on, where they are missing. Needs the ffmpeg program.

python benchmarks/make_videos.py EDITED_FOOTAGE FIXED_CAMERA_FOOTAGE OUT_FOLDER

EDITED_FOOTAGE has many shots, and lasts half an hour or more. still_720p.mp4 holds the fixed camera's first
picture, with fresh sensor noise, for 77% of its length, and then plays the footage.
"""

import argparse
import subprocess
from pathlib import Path

NOISE = "noise=alls=4:allf=t"


def encode(source: Path, target: Path, start: int, seconds: int, filters: str, options: str) -> None:
    if not (target.parent if "%" in target.name else target).exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        words = ["-v", "error", "-ss", start, "-i", source.resolve(), "-t", seconds, "-vf", filters]
        subprocess.run(["ffmpeg", *map(str, words), *options.split(), target.resolve()], check=True)


def moving(size: str) -> str:
    return f"framerate=30,{NOISE},scale={size}:flags=bilinear,setsar=1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("edited", "fixed_camera", "out"):
        parser.add_argument(name, type=Path)
    edited, fixed_camera, out = vars(parser.parse_args()).values()

    x264, x265 = "-c:v libx264 -preset", "-c:v libx265 -x265-params log-level=error -preset"
    still = f"tpad=start_duration=461:start_mode=clone,{NOISE},scale=1280:720"
    encode(edited, out / "edited_720p.mp4", 0, 600, moving("1280:720"), f"{x264} veryfast -b:v 2500k -g 150")
    encode(fixed_camera, out / "still_720p.mp4", 0, 600, still, f"{x264} veryfast -b:v 1000k -g 50")
    encode(edited, out / "clip_10s.mp4", 600, 10, moving("1280:720"), f"{x264} veryfast -b:v 2500k")
    encode(edited, out / "4k_20s.mp4", 620, 20, moving("3840:2160"), f"{x264} ultrafast -bf 3 -b:v 20M -g 60")
    encode(edited, out / "hevc_30s.mp4", 650, 30, moving("1920:1080"), f"{x265} ultrafast -b:v 3M -g 60")
    seconds = "-force_key_frames expr:gte(t,n_forced) -f segment -segment_time 1 -reset_timestamps 1"
    encode(edited, out / "thousand" / "%04d.mp4", 700, 1000, "null", f"{x264} veryfast -bf 0 {seconds}")


if __name__ == "__main__":
    main()
