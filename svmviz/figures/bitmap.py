"""A small table of numbers as an image, written by hand since the site has no image library."""

import struct
import zlib
from base64 import b64encode
from collections.abc import Sequence

import numpy as np

from svmviz.data.dataset import Array

SHADES = 256
SIGNATURE = b"\x89PNG\r\n\x1a\n"


def bitmap(shares: Array, colours: Sequence[tuple[float, str]]) -> str:
    """The address of a PNG with a pixel for each share, on a scale of places from 0 to 1."""
    places = [place for place, _ in colours]
    channels = np.array([list(bytes.fromhex(colour[1:])) for _, colour in colours]).T
    shades = np.column_stack([np.interp(np.linspace(0, 1, SHADES), places, c) for c in channels])
    height, width = shares.shape
    rows = np.zeros((height, 1 + width), np.uint8)  # each starts with its filter, which is none
    rows[:, 1:] = np.rint((SHADES - 1) * shares.clip(0, 1))
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0),  # a byte into a palette
        b"PLTE" + np.rint(shades).astype(np.uint8).tobytes(),
        b"IDAT" + zlib.compress(rows.tobytes(), 1),
        b"IEND",
    )
    framed = (
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )
    return f"data:image/png;base64,{b64encode(SIGNATURE + b''.join(framed)).decode()}"
