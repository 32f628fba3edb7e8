"""Photos and videos of a known piece of ground. It shares no geometry with the code that it checks."""

import io
import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from roadtriage_core.arrays import Floats, Pixels

ORIGIN_LAT_LON = (45.0, 9.0)
EAST_M_PER_DEGREE, NORTH_M_PER_DEGREE = 78_846.8, 111_131.8  # WGS 84, at that latitude.


def lat_lon(east_m: float, north_m: float) -> tuple[float, float]:
    return ORIGIN_LAT_LON[0] + north_m / NORTH_M_PER_DEGREE, ORIGIN_LAT_LON[1] + east_m / EAST_M_PER_DEGREE


def east_north_m(lat: float, lon: float) -> tuple[float, float]:
    return (lon - ORIGIN_LAT_LON[1]) * EAST_M_PER_DEGREE, (lat - ORIGIN_LAT_LON[0]) * NORTH_M_PER_DEGREE


@dataclass(frozen=True)
class Shot:
    east_m: float
    north_m: float
    height_m: float
    yaw_deg: float = 90
    pitch_deg: float = -90
    roll_deg: float = 0
    size_wh: tuple[int, int] = (1600, 1200)
    equivalent_mm: int = 24

    @property
    def projection(self) -> Floats:
        """From east, north and 1 on the ground to pixels."""
        yaw, pitch, roll = np.radians([self.yaw_deg, self.pitch_deg, self.roll_deg])
        ahead = np.array([np.sin(yaw) * np.cos(pitch), np.cos(yaw) * np.cos(pitch), np.sin(pitch)])
        right = cv2.Rodrigues(ahead * roll)[0] @ [np.cos(yaw), -np.sin(yaw), 0]
        width, height = self.size_wh
        focal_px = self.equivalent_mm / 43.267 * math.hypot(width, max(height, 0.75 * width * (height < 0.6 * width)))
        lens = np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
        from_camera = [[1, 0, -self.east_m], [0, 1, -self.north_m], [0, 0, -self.height_m]]
        projection: Floats = lens @ np.array([right, np.cross(ahead, right), ahead]) @ from_camera
        return projection


@dataclass(frozen=True)
class Ground:
    """A picture with north up, whose top left corner is the origin."""

    rgb: Pixels
    m_per_px: float

    def seen(self, shot: Shot) -> Pixels:
        to_pixels = shot.projection @ np.diag([self.m_per_px, -self.m_per_px, 1])
        rgb = cv2.warpPerspective(self.rgb, to_pixels, shot.size_wh, borderValue=(90, 120, 70))
        if shot.pitch_deg > -45:
            horizon_px = shot.size_wh[1] / 2 + math.tan(math.radians(shot.pitch_deg)) * _focal_px(shot)
            rgb[: max(0, round(horizon_px))] = (170, 200, 235)
        return rgb


def _focal_px(shot: Shot) -> float:
    return shot.equivalent_mm / 34.6 * shot.size_wh[0]


def drone_photo(rgb: Pixels, tagged: Shot, without: Iterable[str] = ()) -> bytes:
    """A JPEG with the tags that a DJI drone writes, but for those named."""
    exif = Image.Exif()
    exif[Base.Make], exif[Base.Model] = "DJI", "FC0000"
    if "FocalLengthIn35mmFilm" not in without:
        exif.get_ifd(IFD.Exif)[Base.FocalLengthIn35mmFilm] = tagged.equivalent_mm
    lat, lon = ((int(it), int(it % 1 * 60), it * 60 % 1 * 60) for it in lat_lon(tagged.east_m, tagged.north_m))
    position = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: lat, GPS.GPSLongitudeRef: "E", GPS.GPSLongitude: lon}
    exif.get_ifd(IFD.GPSInfo).update(position.items())
    tags = {
        "RelativeAltitude": tagged.height_m,
        "GimbalYawDegree": tagged.yaw_deg,
        "GimbalPitchDegree": tagged.pitch_deg,
        "GimbalRollDegree": tagged.roll_deg,
    }
    xmp = " ".join(f'drone-dji:{name}="{value:+.2f}"' for name, value in tags.items() if name not in without)
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=92, exif=exif, xmp=f"<rdf:Description {xmp}/>".encode())
    return file.getvalue()


def write_video(
    path: Path, frames: Iterable[Pixels], rate: int, start: datetime | None = None, **encoder_options: str
) -> None:
    with av.open(str(path), "w") as container:
        if start:
            container.metadata["creation_time"] = start.isoformat()
        stream = container.add_stream("libx264", rate, {"preset": "ultrafast", "bf": "2", "g": "30"} | encoder_options)
        assert isinstance(stream, av.VideoStream)
        for index, rgb in enumerate(frames):
            if index == 0:
                stream.height, stream.width = rgb.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())


def gpx(fixes: Iterable[tuple[float, float, float]], start: datetime) -> bytes:
    """From rows of seconds, metres east and metres north."""
    points = ""
    for time_s, east_m, north_m in fixes:
        (lat, lon), time = lat_lon(east_m, north_m), start + timedelta(seconds=time_s)
        points += f'<trkpt lat="{lat:.8f}" lon="{lon:.8f}"><time>{time.isoformat()}</time></trkpt>'
    return f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{points}</trkseg></trk></gpx>'.encode()
