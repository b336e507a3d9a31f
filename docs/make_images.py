"""Remake the README's pictures from the running app: `python -m docs.make_images`."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from tests.browser import harness
from tests.browser.driver import App

FOLDER = Path(__file__).parent
SLIDERS_AND_PLOT = {"x": 12, "y": 102, "width": 1024, "height": 592}


def main() -> None:
    with harness.server() as server, harness.chromium() as browser:
        app = App(browser.new_page(viewport=harness.LAPTOP), server.url)
        app.open("bias-variance?size=150&noise=0.3&sigma=0.25").screenshot(path=FOLDER / "bias.png")
        app.open("?C=3")
        app.mouse.move(*app.along("σ", 0.5))
        app.mouse.down()
        frames = []
        for share in np.linspace(0.7, 0.29, 26):
            app.mouse.move(*app.along("σ", share))
            frames.append(Image.open(BytesIO(app.settle().screenshot(clip=SLIDERS_AND_PLOT))))
        app.mouse.up()
        app.open().screenshot(path=FOLDER / "lab.png")
    small = [frame.convert("RGB").resize((820, 474), Image.Resampling.LANCZOS) for frame in frames]
    colours = small[len(small) // 2].quantize(96)
    small = [frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in small]
    first, *rest = small[13:] + small[::-2] + small[:13]
    first.save(FOLDER / "drag.gif", save_all=True, append_images=rest, duration=90, loop=0)


if __name__ == "__main__":
    main()
