import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

from svmviz.cli import console

COMMAND = [sys.executable, "-m", "svmviz"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train", "DATA"),
        ("fly", "invalid choice"),
        ("--port 70000", "65535"),
        ("train monos", "one of moons"),
        ("train missing.csv", "Cannot open missing.csv"),
        ("train .", "Cannot open"),
        ("train empty.csv", "empty"),
        ("train cut.json", "not a whole JSON file"),
        ("train table.csv --label nothing", "no column 'nothing'"),
        ("train table.csv --encoding nothing", "nothing"),
        ("train table.csv --test missing.csv", "Cannot open missing.csv"),
        ("train moons --C 0", "above 0"),
        ("train moons --C nan", "C must be a number above 0, not nan"),
        ("train moons --steps 1.5", "whole number"),
        ("train moons --kernel radial", "gaussian"),
        ("train moons --kernel sigmoid", "no single optimum"),
        ("train moons --sigma 1 --gamma 2", "sigma or gamma, not both"),
        ("train moons --test-size 1", "between 0 and 0.9"),
        ("train moons --label y", "from a file"),
        ("train moons --features z", "no feature 'z'"),
        ("train moons --kernel string", "needs one text"),
        ("train dna --kernel linear", "string kernel"),
        ("train iris --classes setosa,versicolor,virginica", "one class or a pair"),
        ("train moons --plot plot.bmp", ".png"),
        ("train moons --plot plot.gif", "--trainer descent"),
        ("train ?v=1&C=0", "link cannot be opened"),
        ("train ?source=file&file=abc", "uploaded file"),
        ("train ?source=blank", "two classes"),
        ("train http://127.0.0.1/table.csv", "download it"),
        ("train moons --save model.pickle", ".json"),
        ("train cut.json --save cut.json", "overwrite"),
        ("train moons --sheet a", "from a file"),
        ("train table.csv --sheet a", "not a workbook"),
        ("train table.csv --vocabulary cut.json --save nowhere/model.json", "Cannot write"),
        ("predict cut.json", "NEW_ROWS"),
        ("predict missing.json table.csv", "Cannot open missing.json"),
        ("predict table.csv table.csv", "not a saved model"),
        ("tune moons --cv 1", "between 2 and 1,000"),
        ("tune moons --sigmas auto", "must be a number"),
        ("tune moons --Cs 1,inf", "must be a finite number"),
        ("tune moons --Cs 1,x", "must be a number"),
        ("tune moons --C 1", "unrecognized"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(run, tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    files = {"empty.csv": "", "cut.json": '{"format": ', "table.csv": "a,y\n1,p\n2,p\n3,q\n4,q\n"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    done = run(command)
    assert done.code != 0
    assert (done.out, done.err.count("\n")) == ("", 1)
    assert cause in done.err
    assert "Unexpected" not in done.err
    assert set(os.listdir()) == set(files)


def test_an_unwritable_plot_is_refused_before_training(run, tmp_path, monkeypatch):
    monkeypatch.setattr("svmviz.cli.train.run", lambda *_: pytest.fail("It trained"))
    assert "Cannot write" in run("train moons --plot", tmp_path / "nowhere" / "plot.png").err


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt, 130), (MemoryError, 1)])
def test_being_stopped_takes_one_line(run, monkeypatch, error, code):
    def stop(*_):
        raise error

    monkeypatch.setattr("svmviz.cli.train.run", stop)
    done = run("train moons")
    assert (done.code, done.out, done.err.count("\n")) == (code, "", 1)


def test_a_label_cannot_command_the_terminal(capsys):
    console.say("\x1b[2J好")
    assert capsys.readouterr().out == "\\x1b[2J好\n"


@pytest.mark.skipif(os.name == "nt", reason="It needs POSIX signals")
def test_ctrl_c_stops_compiled_code():
    """The call stands for any that takes many minutes to return to Python."""
    code = """if True:
        import hashlib, signal
        from svmviz.cli import main, train
        def endless(*_):
            print("busy", flush=True)
            hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
        train.run = endless
        signal.signal(signal.SIGINT, signal.default_int_handler)
        main.main(["train", "moons"])
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as command:
        try:
            assert command.stdout.readline() == b"busy\n"
            with pytest.raises(subprocess.TimeoutExpired):
                command.wait(0.2)
            command.send_signal(signal.SIGINT)
            assert command.wait(20) == -signal.SIGINT
        finally:
            command.kill()
        assert command.stderr.read() == b""


@pytest.mark.parametrize(
    "command", ["--help", "train --help", "tune --help", "predict --help", "--version"]
)
def test_help_and_version(run, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        run(command)
    expected = version("svmviz") if command == "--version" else "usage: svmviz"
    assert expected in capsys.readouterr().out


def test_a_console_without_greek():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u03c3 = 0." in subprocess.check_output([*COMMAND, "train", "moons"], env=environment)


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as another error")
def test_a_closed_pipe_is_silent():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "train", "moons"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_training_needs_none_of_the_slow_imports(tmp_path):
    (tmp_path / "table.csv").write_text("a,y\n1,p\n2,p\n3,q\n4,q\n")
    code = """if True:
        import sys
        from svmviz.cli.main import main
        assert main(["train", "moons"]) == 0
        assert main(["train", sys.argv[1]]) == 0
        print({"streamlit", "sklearn", "matplotlib", "pandas"} & set(sys.modules))
    """
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path / "table.csv"])
    assert output.split()[-1] == b"set()"


@pytest.mark.parametrize(("flag", "name"), [("--save", "model.json"), ("--plot", "plot.html")])
def test_a_failed_write_leaves_the_old_file(tmp_path, flag, name):
    resource = pytest.importorskip("resource")
    path = tmp_path / name
    path.write_text("last week's")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "svmviz", "train", "moons", flag, path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Cannot write" in done.stderr) == (1, True)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "last week's")]


@pytest.mark.skipif(os.name == "nt", reason="It needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_being_stopped_while_writing_leaves_the_old_file_alone(tmp_path, name):
    code = f"""if True:
        import os, signal, sys
        from svmviz.cli.main import main
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.fsync = lambda _: signal.raise_signal(signal.{name})
        sys.exit(main(["train", "moons", "--save", sys.argv[1]]))
    """
    (path := tmp_path / "model.json").write_text("last week's")
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "last week's")]
    assert (done.returncode, done.stderr) == (130, "svmviz: error: Interrupted.\n")


def test_a_sites_build_gets_to_clear_up_after_ctrl_c(run, monkeypatch, tmp_path):
    def build(*_):
        assert signal.getsignal(signal.SIGTERM) is signal.default_int_handler
        assert signal.getsignal(signal.SIGINT) is not signal.SIG_DFL
        raise KeyboardInterrupt

    monkeypatch.setattr("svmviz.cli.site.build_site", build)
    assert run("site", tmp_path).code == 130
