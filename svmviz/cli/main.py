"""Running a command, so that whatever goes wrong ends in one line and an exit code."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from svmviz.cli.console import UsageError, note, tolerate_any_console
from svmviz.cli.signals import stopping_at_once
from svmviz.errors import UserError

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    tolerate_any_console()
    try:
        try:
            _run(arguments)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        # Whoever was reading has had enough. Python would complain of it again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except UsageError as error:
        return _fail(str(error), MISUSED)
    except (UserError, OSError) as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("There is not enough memory. Use fewer rows, or the landmarks kernel.")
    except Exception as error:
        return _fail(f"Unexpected {type(error).__name__}: {error}")
    return 0


def _run(arguments: Sequence[str] | None) -> None:
    """Each command imports only what it needs: Streamlit alone takes longer than most training."""
    from svmviz.cli.flags import parser

    flags = parser().parse_args(arguments)
    if flags.command:
        with stopping_at_once():
            getattr(import_module(f"svmviz.cli.{flags.command}"), flags.command)(flags)
    else:
        from svmviz.server.launch import launch

        with suppress(KeyboardInterrupt):  # the usual way to stop it
            launch(flags.host, flags.port, flags.base_path, open_browser=not flags.no_browser)


def _fail(message: str, code: int = FAILED) -> int:
    note(f"error: {' '.join(message.split())}")
    return code
