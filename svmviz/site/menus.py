"""The site's own two menus, where the served app has Streamlit's."""

from dataclasses import replace
from functools import partial

from svmviz.app.blocks import Block, box, element, link_field, text
from svmviz.app.data_menu import top_menu
from svmviz.app.embedding import IFRAME, embedding_query, suggested
from svmviz.app.exports import model_titles
from svmviz.app.frame import Frame
from svmviz.app.pages import Page
from svmviz.app.visit import OnScreen, Visit
from svmviz.data.builtin import BUILT_IN
from svmviz.experiment.link import to_query
from svmviz.export.predictions import FILE_NAME
from svmviz.export.script import holds_data

NO_UPLOADS = (
    "This site runs in your browser, with no server behind it, and cannot read files. "
    "To draw points of your own, choose Blank canvas."
)
FULL_APP = (
    "The full app reads CSV, Excel, MATLAB, ARFF and LIBSVM files. With Python 3.11 or later, "
    "download its source, unpack it, and run this in its folder:"
)
SOURCE = "svmviz-source.zip"


def with_menus(page: Page, frame: Frame) -> Block:
    content, state = page.build(frame), frame.state
    if state.embedding or not page.shares_data:
        return content
    menus = box(
        "menus",
        top_menu(state, "Your data", _your_data),
        top_menu(state, "Share", partial(_share, frame)),
    )
    top, *rest = content.children
    return replace(content, children=[replace(top, children=[*top.children, menus]), *rest])


def _your_data() -> list[Block | None]:
    own = [entry.title for entry in BUILT_IN.values() if entry.link]
    return [
        text(NO_UPLOADS),
        text(f"The list of data has your course's own: {', '.join(own)}.") if own else None,
        text(FULL_APP),
        text("python3 -m pip install .\nsvmviz", "formula code commands"),
        element("a", text="Download the source", look="button", href=f"./{SOURCE}", download=""),
    ]


def _share(frame: Frame) -> list[Block | None]:
    query = to_query(frame.experiment)
    embedded = f"{query}&{embedding_query(suggested(frame.state))}"
    return [
        text("This link, which is also the page's address, opens the same picture.", "caption"),
        link_field("link", query),
        text("Paste this into a web page to show the plot and its sliders there.", "caption"),
        link_field("HTML", embedded, IFRAME),
        text("Figure", "label") if frame.scenes else None,
        *(_downloads(name, name, png="PNG", svg="SVG") for name in frame.scenes),
        text("Model", "label"),
        *_models(frame),
    ]


def _models(frame: Frame) -> list[Block | None]:
    visit = Visit(frame.state)
    visit.on_screen = OnScreen(frame.scenes, frame.models)
    if not (titles := model_titles(visit)):
        return [text("There is no model to export yet.", "caption")]
    kinds = {"predictions": "Predictions CSV", "script": "Python script"}
    needs_both = f"The script reads {FILE_NAME}, so download that too."
    return [
        *(_downloads(name, title, **kinds) for name, title in titles.items()),
        None if holds_data(frame.problem()) else text(needs_both, "caption"),
    ]


def _downloads(name: str, title: str, **labels: str) -> Block:
    """site.js asks `Tab.download` for the file of a button that has these attributes."""
    buttons = [
        element("button", text=label, look="button", **{"data-download": kind, "value": name})
        for kind, label in labels.items()
    ]
    attributes = {"role": "group", "aria-label": title}
    return element("div", text(title), *buttons, look="downloads", **attributes)
