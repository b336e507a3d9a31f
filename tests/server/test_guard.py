"""Every connection here goes to our own server on loopback. Only its headers name other hosts."""

import http.client
import re
import shutil
import subprocess
from types import SimpleNamespace

import psutil
import pytest
import streamlit as st

from svmviz.server import guard
from tests.browser import harness
from tests.server import watched

SOCKETS = ("/_live/0/socket", "/_stcore/stream")
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c3Ztdml6IHRlc3Qga2V5IQ==",
}


@pytest.fixture(scope="module", params=watched.LAUNCHERS)
def server(request):
    with watched.server(request.param) as process:
        yield process


def status(port, path, host, origin=None):
    headers = {"Host": host} | ({"Origin": origin} if origin else {})
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request(
            "GET", path, headers=headers | (UPGRADE if path.endswith(SOCKETS) else {})
        )
        return connection.getresponse().status
    finally:
        connection.close()


def listening(process):
    sockets = psutil.Process(process.pid).net_connections()
    return {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN}


def test_it_listens_on_loopback_only(server):
    assert listening(server) == {"127.0.0.1"}


def test_the_machines_own_names_are_let_in(server):
    for name in ("localhost", "127.0.0.1", "[::1]", "svm.localhost"):
        host = f"{name}:{server.port}"
        assert status(server.port, "/", host) == 200
        assert [status(server.port, path, host, f"http://{host}") for path in SOCKETS] == [101, 101]


def test_a_foreign_origin_is_refused_without_a_look_up(server):
    host = f"localhost:{server.port}"
    for origin in (
        "http://other.test",
        "http://localhost:1",
        "null",
        "http://[",
        f"http://{host}.test",
    ):
        assert [status(server.port, path, host, origin) for path in SOCKETS] == [403, 403]
    assert server.ask("look_ups") == []


def test_a_rebound_name_is_refused(server):
    for host in (f"other.test:{server.port}", "other.test", f"localhost.test:{server.port}", "a:b"):
        for path in ("/", "/_stcore/health", "/_live/0/live.js", *SOCKETS):
            assert status(server.port, path, host, f"http://{host}") == 403


@pytest.mark.parametrize(
    ("options", "headers", "is_let_in"),
    [
        ({"server.address": "0.0.0.0"}, {"host": "hall:8501", "origin": "http://hall:8501"}, True),
        ({"server.address": "0.0.0.0"}, {"host": "hall:8501", "origin": "http://other"}, False),
        ({}, {"host": "hall:8080"}, True),
        ({}, {"host": "hall", "origin": "https://hall", "x-forwarded-for": "192.0.2.1"}, True),
        ({"server.baseUrlPath": "svm"}, {"host": "hall"}, True),
        ({"server.baseUrlPath": "svm"}, {"host": "hall:8501", "x-forwarded-for": "::1"}, False),
        ({"server.allowedHosts": ["hall"]}, {"host": "hall:8501"}, True),
        ({"server.allowedHosts": ["*.Uni.test"]}, {"host": "svm.uni.test"}, True),
        ({"server.allowedHosts": ["*.uni.test"]}, {"host": "svm-uni.test:8080"}, False),
        ({"server.allowedHosts": ["*"]}, {"host": "hall"}, True),
        ({"server.allowedHosts": ["*"]}, {"host": "hall", "origin": "http://other"}, False),
        ({"server.allowedHosts": ["hall"], "server.address": "::"}, {"host": "other"}, False),
        ({"browser.serverAddress": "hall"}, {"host": "hall", "origin": "https://hall"}, True),
        ({"browser.serverAddress": "hall/svm"}, {"host": "[::1]", "origin": "https://hall"}, True),
        ({"browser.serverAddress": "hall"}, {"host": "[::1]", "origin": "https://other"}, False),
        ({"browser.serverAddress": "hall"}, {"host": "other:8501"}, False),
        ({"server.corsAllowedOrigins": ["a"]}, {"host": "[::1]", "origin": "https://a:8"}, True),
        (
            {"server.corsAllowedOrigins": ["http://a"]},
            {"host": "localhost", "origin": "http://a"},
            True,
        ),
    ],
)
def test_classrooms_and_proxies(monkeypatch, options, headers, is_let_in):
    options = {"server.address": "127.0.0.1"} | options
    get_option = lambda name: options.get(name, st.get_option(name))  # noqa: E731
    monkeypatch.setattr(guard, "st", SimpleNamespace(get_option=get_option))
    raw = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "websocket", "headers": raw, "server": ("", 8501)}
    assert (guard._objection(scope) is None) == is_let_in


def test_a_proxy_that_streamlits_options_name_is_let_in_without_a_look_up():
    options = ("--browser.serverAddress=hall.test", "--server.allowedHosts=*.test")
    with watched.server("streamlit", *options, "--server.allowedHosts=127.0.0.1") as server:
        for host in ("hall.test", f"127.0.0.1:{server.port}"):
            for path in SOCKETS:
                assert status(server.port, path, host, "https://hall.test") == 101
                assert status(server.port, path, host, "https://other.test") == 403
        assert server.ask("look_ups") == []


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
def test_the_manuals_nginx_recipe(tmp_path):
    manual = (harness.ROOT / "docs/hosting.md").read_text("utf-8")
    recipe, port = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1], harness.free_port()
    with watched.server("svmviz", "--base-path", "svm", path="svm/") as server:
        recipe = re.sub(r":860\d", f":{server.port}", recipe).replace("8080", f"127.0.0.1:{port}")
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        # Only root heeds `user`, and its default names a group that Debian lacks.
        (tmp_path / "nginx.conf").write_text(
            "daemon off; user root; pid pid; events {} "
            f"http {{ access_log off; {folders} {recipe} }}"
        )
        command = ["nginx", "-p", str(tmp_path), "-c", "nginx.conf", "-e", "stderr"]
        with harness.server(command, port, "svm/", stderr=subprocess.DEVNULL):
            for host in ("hall.test:8080", "hall.test"):
                for path in SOCKETS:
                    assert status(port, f"/svm{path}", host, f"http://{host}") == 101
                    assert status(port, f"/svm{path}", host, "http://other.test") == 403
        assert server.ask("look_ups") == []
