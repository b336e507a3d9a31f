"""Random numbers: one stream for each use, so that no sample echoes the rows that it samples."""

import zlib

import numpy as np


def stream(use: str, seed: int = 0, *numbers: int) -> np.random.Generator:
    """Independent of every other `use`, of other `numbers`, and of the seed's plain stream.

    The plain stream, `default_rng(seed)`, is what stored links name their generated rows, their
    split, their batches and their landmarks by. Nothing else may draw from it.
    """
    key = zlib.crc32(use.encode()), *numbers
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
