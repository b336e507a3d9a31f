import pytest

from tests.browser import harness
from tests.browser.driver import App


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "errors.log"
    with log.open("w") as errors, harness.server(stderr=errors) as process:
        process.log = log
        yield process


@pytest.fixture
def visitor_of(browser):
    """Makes visitors of an address. A test fails if one meets a console error or another host."""
    apps = []

    def make(url, browser=browser, **options):
        context = browser.new_context(**{"viewport": harness.LAPTOP} | options)
        apps.append(App(context.new_page(), url))
        return apps[-1]

    yield make
    for app in apps:
        app.page.context.close()
    assert [problem for app in apps for problem in app.problems] == []


@pytest.fixture
def visitor(visitor_of, server):
    """Makes visitors of the server. A test fails if that logs a traceback."""
    logged = len(server.log.read_text())
    yield lambda url=server.url, **options: visitor_of(url, **options)
    assert "Traceback" not in server.log.read_text()[logged:]


@pytest.fixture
def app(visitor):
    return visitor().open()


@pytest.fixture
def download(tmp_path):
    """Clicks a button of the open menu, and returns the path of the file that comes."""

    def click(app, label):
        with app.expect_download(timeout=90_000) as started:
            app.get_by_role("button", name=label).first.click()
        path = tmp_path / started.value.suggested_filename
        started.value.save_as(path)
        return path

    return click
