"""Time and peak memory at 2,000 and 20,000 rows, each in a process of its own."""

import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.report import Reading, duration
from svmviz.data.builtin import BUILT_IN
from svmviz.data.scaling import Scaler, resolve
from svmviz.model.settings import Settings
from svmviz.model.train import train

LIMIT = 1024  # megabytes
CASES = {
    "Linear": Settings("linear"),
    "Gaussian": Settings(),
    "Gaussian, σ = 0.15": Settings(sigma=0.15),
    "Gaussian, logistic loss": Settings(loss="logistic"),
    "Gaussian, descent": Settings(trainer="descent"),
    "Polynomial": Settings("polynomial"),
    "Chi-square": Settings("chi2"),
    "Landmarks, 1,000": Settings("landmarks"),
    "String": Settings("string", degree=5),
}


def cost(settings: Settings, rows: int) -> tuple[float, float]:
    """Seconds and the process's peak megabytes, which needs Linux."""
    data = BUILT_IN["dna" if settings.kernel_entry.reads_text else "moons"].load(rows, 0.3, 0)
    X = Scaler.fit(
        data.X, resolve("standard", data.X, non_negative=settings.kernel_entry.non_negative)
    ).apply(data.X)
    train(X[:: rows // 1000], data.y[:: rows // 1000], settings)  # pays for the imports
    start = time.perf_counter()
    assert train(X, data.y, settings).converged
    seconds = time.perf_counter() - start
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return seconds, int(peak) / 1024


def measure() -> Iterator[Reading]:
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        for name, settings in CASES.items():
            costs = [pool.submit(cost, settings, rows).result() for rows in (2000, 20_000)]
            shown = " → ".join(f"{duration(seconds)}, {peak:.0f} MB" for seconds, peak in costs)
            yield Reading(f"{name}: 2,000 → 20,000 rows", shown, "1 GB", costs[1][1] < LIMIT)
