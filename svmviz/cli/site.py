"""`svmviz site`: the app as plain files for a static host."""

import shlex
from argparse import Namespace
from pathlib import Path

from svmviz.cli.console import log, say
from svmviz.site.build import build_site


def site(flags: Namespace) -> None:
    folder = Path(flags.folder).expanduser()
    lessons = Path(flags.lessons).expanduser() if flags.lessons else None
    size = build_site(folder, lessons, [Path(name).expanduser() for name in flags.data], log)
    say(f"The site is in {folder}. A first visit downloads {size / 1e6:.1f} MB, gzipped.")
    say(f"To try it: python3 -m http.server --bind 127.0.0.1 -d {shlex.quote(str(folder))}")
