"""`svmviz site`: the app as plain files for a static host."""

import sys
from argparse import Namespace
from pathlib import Path

from svmviz.cli.console import log, say
from svmviz.cli.signals import stopping_tidily
from svmviz.site.build import build_site
from svmviz.site.preview import preview_server


def site(flags: Namespace) -> None:
    folder = Path(flags.folder).expanduser()
    lessons = Path(flags.lessons).expanduser() if flags.lessons else None
    with stopping_tidily():
        size = build_site(folder, lessons, [Path(name).expanduser() for name in flags.data], log)
    say(f"The site is in {folder}. A first visit downloads {size / 1e6:.1f} MB, gzipped.")
    if not flags.serve:
        return say("To try it on this computer, add --serve.")
    with preview_server(folder) as server:
        say(f"Try it at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops it)")
        sys.stdout.flush()
        server.serve_forever()
