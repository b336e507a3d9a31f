"""A page cut down to fit in a frame on somebody else's: one plot and its sliders, or one step."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from urllib.parse import urlencode

from svmviz.app.blocks import Block, box, choice, element, link_field, stat
from svmviz.app.data_menu import any_control
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel
from svmviz.app.state import Embedding, State
from svmviz.experiment.link import to_query
from svmviz.lessons.facts import FACTS
from svmviz.lessons.lesson import CONTROLS
from svmviz.model.tasks import DESCENT_SETTINGS

# The browser puts the whole address in place of {link}.
IFRAME = (
    '<iframe src="{link}" title="svmviz" width="760" height="560" '
    'style="border:0;max-width:100%"></iframe>'
)
THEMES = {"": "The reader's theme", "light": "Light", "dark": "Dark"}
THEME_LIST = "frame-theme"
SPARE_SLIDERS = {"lam", "delta", "random_state"}  # C does all that the first two do
FACTS_SHOWN = (
    "train_accuracy",
    "test_accuracy",
    "error",
    "test_r2",
    "squared_error",
    "train_outliers",
)


def arrive_embedded(state: State, fields: Mapping[str, str]) -> State:
    if fields.get("only") not in ("plot", "step"):
        return state
    names = dict.fromkeys(filter(None, map(str.strip, fields.get("sliders", "").split(","))))
    known = tuple(name for name in names if name in CONTROLS)
    theme = fields["theme"] if fields.get("theme") in THEMES else ""
    state = replace(state, embedding=Embedding(fields["only"], known, theme))
    if unknown := next((name for name in names if name not in known), None):
        return replace(state, notice=f"There is no slider {unknown[:40]!r}. Try C, lam or sigma.")
    return state


def embedding_query(embedding: Embedding) -> str:
    """The fields that an address gains."""
    fields = {"only": embedding.only, "sliders": ",".join(embedding.sliders)}
    fields["theme"] = embedding.theme
    return urlencode({name: value for name, value in fields.items() if value}, safe=",")


def frame_fields(state: State, query: str, embedding: Embedding) -> tuple[Block, Block]:
    """The choice of a theme, and the HTML that embeds the page at `query`."""

    def choose(state: State, theme: str) -> State:
        return state.with_chosen(THEME_LIST, theme)

    theme = state.files.chosen.get(THEME_LIST, "")
    options = [(name, title, "") for name, title in THEMES.items()]
    query = f"{query}&{embedding_query(replace(embedding, theme=theme))}"
    return choice(THEME_LIST, "Theme", theme, options, choose), link_field("HTML", query, IFRAME)


def suggested(state: State, content: Block) -> Embedding:
    """What Share offers: the plot, with the model's sliders that its page has in view."""
    controls = {f"settings-{name}": name for name in CONTROLS}
    sliders = (block for block in _in_view("slider", content) if not block.props["disabled"])
    names = (controls[block.id] for block in sliders if block.id in controls)
    shows_descent = state.experiment.settings.trainer == "descent"
    spare = SPARE_SLIDERS if shows_descent else SPARE_SLIDERS | set(DESCENT_SETTINGS)
    return Embedding("plot", tuple(name for name in names if name not in spare))


def first_plot(content: Block) -> Block | None:
    return next(_in_view("plot", content), None)


def _in_view(kind: str, block: Block) -> Iterator[Block]:
    if block.kind == kind:
        yield block
    for child in block.children if block.props.get("tag") != "details" else ():
        yield from _in_view(kind, child)


def embedded_plot(frame: Frame, panel: Panel) -> Block:
    assert frame.state.embedding
    controls = [any_control(frame, name) for name in frame.state.embedding.sliders]
    numbers = [
        stat(FACTS[name].label, FACTS[name].written(panel.facts[name]))
        for name in FACTS_SHOWN
        if panel.facts.get(name) is not None and not panel.headline
    ]
    whole = f"?{to_query(frame.experiment)}"
    pictures = [panel.in_space] if panel.in_space else panel.main
    return box(
        "embedded",
        box("plot-column", panel.headline, *pictures, panel.player),
        panel.warning,
        box("controls", *controls) if controls else None,
        box("stats", *numbers, element("a", text="Open in svmviz", href=whole, target="_blank")),
    )
