"""Takes single frames out of a video, holding only a few at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import BinaryIO

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Discard

from roadtriage_core.arrays import Pixels
from roadtriage_core.errors import UnreadableError

MAX_PIXELS = 8192 * 4320
MAX_DURATION_S = 24 * 3600
SEEK_AHEAD_S = 4.0
JPEG_QUALITY = 92
UNSET_BEFORE_YEAR = 2001  # A camera without a clock counts from 1904, 1970 or 2000.
_APPLE_START = "com.apple.quicktime.creationdate"
# FFmpeg gets an open file, no protocol to open another with, and no format that is a list of other files.
_CONTAINED = {"format_whitelist": "mov,matroska,avi,mpegts", "protocol_whitelist": "none"}


class Video:
    def __init__(self, container: InputContainer) -> None:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None or not stream.time_base:
            raise UnreadableError("The file holds no video in a codec that can be decoded.")
        self._container, self._stream, self._tick_s = container, stream, float(stream.time_base)
        self._first_tick = stream.start_time or 0
        self.duration_s = (stream.duration or 0) * self._tick_s or (container.duration or 0) / av.time_base
        if not 0 < self.duration_s <= MAX_DURATION_S:
            raise UnreadableError(f"The video states no length, or one over the limit of {MAX_DURATION_S // 3600} h.")
        if stream.width * stream.height > MAX_PIXELS:
            raise UnreadableError(f"The video has {stream.width} x {stream.height} pixels; the limit is 8K.")
        stream.codec_context.options = {"max_pixels": str(2 * MAX_PIXELS)}
        stream.codec_context.thread_count = 1  # The other cores are examining the frames before.
        self._frame_s = 1 / float(stream.guessed_rate or 30)

    @property
    def start(self) -> datetime | None:
        """When the recording began, by the camera's clock. Android stamps a recording's end."""
        for name in (_APPLE_START, "creation_time"):
            with suppress(KeyError, ValueError, OverflowError):
                time = datetime.fromisoformat(self._container.metadata[name])
                if UNSET_BEFORE_YEAR <= time.year < 2200:
                    time -= timedelta(seconds=self.duration_s if self._by_android else 0)
                    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
        return None

    @property
    def knows_its_zone(self) -> bool:
        """A phone does. Other cameras often write their local time as if it were UTC."""
        return self._by_android or _APPLE_START in self._container.metadata

    @property
    def _by_android(self) -> bool:
        return any(name.startswith("com.android.") for name in self._container.metadata)

    def metadata_samples(self) -> Iterator[tuple[bytes, float, float]]:
        """What is neither picture nor sound: each sample with its time and its duration."""
        streams = [it for it in self._container.streams if it.type in ("data", "subtitle")]
        for stream in self._container.streams if streams else ():
            stream.discard = Discard.default if stream in streams else Discard.all
        for packet in self._container.demux(streams) if streams else ():
            if packet.pts is not None:
                sample, tick_s = bytes(packet), float(packet.time_base or 0)
                start_s = packet.pts * tick_s - self._first_tick * self._tick_s
                yield sample, start_s, (packet.duration or 0) * tick_s

    def frames(self, times_s: Iterable[float]) -> Iterator[tuple[float, float, Pixels]]:
        """For each of the rising times: that time, and the time and upright BGR pixels of the frame nearest to it."""
        packets, decoded = self._container.demux(self._stream), iter(list[av.VideoFrame]())
        frame, at_s = None, -self._frame_s
        for wanted_s in times_s:
            if wanted_s > at_s + SEEK_AHEAD_S:
                packets, decoded = self._seek(wanted_s), iter([])
            while frame is None or at_s < wanted_s - self._frame_s / 2:
                if following := next(decoded, None):
                    frame, at_s = following, self._time_s(following.pts, at_s + self._frame_s)
                elif (packet := next(packets, None)) is not None:
                    decoded = iter(self._decode(packet, wanted_s))
                elif frame is not None and wanted_s - at_s < 1:
                    break
                else:
                    raise UnreadableError(f"The video is damaged or cut off at {max(at_s, 0):.0f} s.")
            yield wanted_s, at_s, np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90))

    def _seek(self, time_s: float) -> Iterator["av.Packet[av.VideoStream]"]:
        # Some formats land on the key frame after the time asked for.
        self._container.seek(self._first_tick + int((time_s - SEEK_AHEAD_S / 2) / self._tick_s), stream=self._stream)
        return self._container.demux(self._stream)

    def _decode(self, packet: "av.Packet[av.VideoStream]", wanted_s: float) -> list[av.VideoFrame]:
        """A frame before the wanted one is skipped unless others are built on it."""
        early = self._time_s(packet.pts, wanted_s) < wanted_s - self._frame_s
        self._stream.codec_context.skip_frame = "NONREF" if early else "DEFAULT"
        try:
            return self._stream.decode(packet)
        except av.InvalidDataError:  # A bad block on the card costs its own frames only.
            return []

    def _time_s(self, tick: int | None, otherwise_s: float) -> float:
        return otherwise_s if tick is None else (tick - self._first_tick) * self._tick_s


@contextmanager
def open_video(file: BinaryIO) -> Iterator[Video]:
    try:
        container = av.open(file, "r", container_options=_CONTAINED, metadata_errors="replace")
    except (av.FFmpegError, OSError) as error:
        raise UnreadableError("The file is not an MP4, MOV, MKV, AVI or MPEG-TS video, or it is cut off.") from error
    try:
        with container:
            yield Video(container)
    except av.FFmpegError as error:
        raise UnreadableError(f"The video cannot be decoded ({error.strerror}).") from error


def encode(bgr: Pixels) -> bytes:
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
