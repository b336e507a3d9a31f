import sys

from tests.browser import harness

DRAWN = "?C=5&added=0.1_0.2_1~1_1_0"


def test_the_page_comes_back_after_a_restart_under_a_sub_path(visitor):
    port = harness.free_port()
    command = [sys.executable, "-m", "svmviz", "--no-browser", "--port", str(port)]
    command += ["--base-path", "svm"]
    with harness.server(command, port, "svm/") as server:
        app = visitor(server.url).open(f"compare{DRAWN}").go_to("Lab").type("σ", 0.3)
        before, width = app.experiment, app.stat("Margin width")
    app.wait_for_selector(".live[data-offline]")
    with harness.server(command, port, "svm/"):
        app.wait_for_selector(".live:not([data-offline]) .stat")
        assert app.settle().experiment == before
        assert app.stat("Margin width") == width
        assert app.type("C", 9).experiment.settings.C == 9
        app.page.close()
    app.problems[:] = [problem for problem in app.problems if "ERR_" not in problem]


def test_input_made_as_the_connection_drops_is_not_lost(visitor):
    app = visitor()
    app.add_init_script("""
      const send = WebSocket.prototype.send;
      WebSocket.prototype.send = function (message) {
        if (window.dropNext && this.url.includes("_live")) return this.close(), (dropNext = false);
        send.call(this, message);
      };""")
    app.open(DRAWN).evaluate("window.dropNext = true")
    app.type("σ", 0.3)
    assert app.evaluate("dropNext") is False
    assert (app.experiment.settings.sigma, len(app.experiment.data.edits)) == (0.3, 2)
