"""What a site is made of: its pages, and a teacher's own lesson and data files."""

import numpy as np

from svmviz.app.ideas import IDEAS
from svmviz.app.pages import PAGES

LESSON = """
title = "Fruit"
[[steps]]
title = "Apples and pears"
predict = "Does a line part them?"
answer = "It gets {{after.train_accuracy}} of {{after.train_rows}} rows right."
before = "{link}"
after = "C=100"
controls = ["C"]
"""


def every_page():
    """Each with a query, and the Ideas once for each idea."""
    yield from ((page, "") for page in PAGES if page != "ideas")
    yield from (("ideas", f"idea={idea}") for idea in IDEAS)


def fruit(seed=0, rows=60):
    """With a column of categories and a gap, as real tables have."""
    chance = np.random.default_rng(seed)
    lines = [
        f"{chance.normal(7 + 2 * pear):.2f},{chance.normal(7 - pear):.2f},"
        f"{chance.choice(['red', 'green'])},{'pear' if pear else 'apple'}"
        for pear in np.arange(rows) % 2
    ]
    return "\n".join(["height,width,colour,kind", *lines, ",6.5,red,apple", ""])


def write_course(folder, link="v=2&source=fruit.csv&kernel=linear&C=0.1"):
    folder.mkdir(exist_ok=True)
    (folder / "fruit.csv").write_text(fruit())
    (folder / "fruit.toml").write_text(LESSON.format(link=link))
    return folder
