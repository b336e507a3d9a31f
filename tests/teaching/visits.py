from tests.app.screens import Headless


def arriving(query):
    """The Lessons page of a visitor whose first address had this query."""
    return Headless("lessons", query, patient=True)
