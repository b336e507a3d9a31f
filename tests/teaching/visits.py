from urllib.parse import parse_qsl

from tests.app.screens import Headless


def arriving(query):
    """The Lessons page of a visitor whose first address had this query."""
    screen = Headless("lessons", query)
    screen.visit.state = {"arrival": dict(parse_qsl(query, keep_blank_values=True))}
    return screen.send()
