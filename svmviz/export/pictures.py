"""A scene as a file."""

import io
from html import escape

from svmviz.figures.plotly_figure import plotly_figure
from svmviz.figures.scene import Scene

MEDIA_TYPES = {
    "png": "image/png",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "html": "text/html",
}
PRINT_DPI = 300

# The policy lets the page run its own script, and load nothing from anywhere.
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'unsafe-inline' 'unsafe-eval' data: blob:">
<title>svmviz</title>
<style>
  figure {{ max-width: 60rem; margin: 1.5rem auto; }}
  figcaption {{ margin: 0.5rem 3rem; font: 0.85rem system-ui, sans-serif; }}
</style>
<figure>{plot}<figcaption>{caption}</figcaption></figure>
</html>
"""


def picture(scene: Scene, kind: str) -> bytes:
    """`kind` is one of `MEDIA_TYPES`. Only the library that it needs is imported."""
    if kind == "html":
        return _page(scene).encode()
    from svmviz.figures.matplotlib_figure import matplotlib_figure

    file = io.BytesIO()
    matplotlib_figure(scene).savefig(file, format=kind, dpi=PRINT_DPI, bbox_inches="tight")
    return file.getvalue()


def _page(scene: Scene) -> str:
    from plotly.io import to_html

    figure = plotly_figure(scene)
    plot = to_html(
        figure,
        config={"displaylogo": False, "showSendToCloud": False, "scrollZoom": True},
        include_plotlyjs=True,
        full_html=False,
        validate=False,
        default_height="min(85vh, 44rem)",
        div_id="plot",
    )
    return PAGE.format(plot=plot, caption=escape(scene.title))
