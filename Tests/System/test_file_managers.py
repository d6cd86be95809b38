"""The installed file-manager entries, as GIO and the library of GNOME's Files see them."""

import re
import sys

import pytest
from support import REPOSITORY, make_file, require

CLICK = """
import gi, runpy, sys
from types import SimpleNamespace
gi.require_version("Nautilus", "4.0")
from gi.repository import Gio
provider = runpy.run_path(sys.argv[1], run_name="nearby")["SendWithNearby"]()

def menu(*names):
    files = [SimpleNamespace(get_location=Gio.File.new_for_commandline_arg(name).dup) for name in names]
    return provider.get_file_items(files)

assert menu() == menu("trash:///old") == []
[item] = menu(*sys.argv[2:])
assert item.props.label == "Send with Nearby"
item.activate()
"""


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture(params=[False, True], ids=["terminal", "window"])
def has_window(request):
    return request.param


@pytest.fixture
def prefix(alice, has_window):
    """An installation whose programs only print their names and arguments."""
    require("gio", "update-desktop-database")
    tools, prefix = alice.home / "tools", alice.home / "prefix"
    for name in ["nearsend", "nearrecv", "nearget", "nearpeer", "nearchat"] + ["nearby"] * has_window:
        text = (
            f"import json, sys\nprint(json.dumps(dict(event='run', name='{name}', arguments=sys.argv[1:])))"
        )
        script(tools / name, f"#!{sys.executable}\n{text}\n")
    script(tools / "strip", '#!/bin/sh\ncp "$5" "$4"\n')
    script(tools / "gnome-terminal", '#!/bin/sh\nshift\nexec "$@"\n')
    # Konsole expands variables in its command's words, and exo-open joins them for a shell to split.
    konsole = "import os, sys\nos.execv(sys.argv[2], [os.path.expandvars(word) for word in sys.argv[2:]])"
    script(tools / "konsole", f"#!{sys.executable}\n{konsole}\n")
    script(tools / "exo-open", '#!/bin/sh\nshift 2\nexec sh -c "$*"\n')
    alice.env.update(PATH=f"{tools}:{alice.env['PATH']}", XDG_DATA_DIRS=f"{prefix}/share:/usr/share")
    alice.run(REPOSITORY / "Tools/packaging/files.sh", "install", "", prefix, tools)
    alice.run("update-desktop-database", prefix / "share/applications")
    return prefix


def test_opening_a_file_never_starts_a_send(alice, prefix):
    for kind in ["application/octet-stream", "application/x-unheard-of", "image/png", "inode/directory"]:
        answer = alice.run("gio", "mime", kind).stdout
        assert kind in answer and "nearby" not in answer


def test_files_offers_it_for_any_selection(alice, prefix, has_window):
    pytest.importorskip("gi")
    chosen = [make_file(alice.home / "a $b.png", 1), make_file(alice.home / "-folder/f", 1).parent]
    extension = prefix / "share/nautilus-python/extensions/nearby.py"
    click = alice.start(sys.executable, "-c", CLICK, extension, *chosen)
    run, paths = click.event("run"), list(map(str, chosen))
    assert (run["name"], run["arguments"]) == (
        ("nearby", paths) if has_window else ("nearsend", ["--", *paths])
    )


@pytest.mark.parametrize("entry", ["Thunar/sendto", "kio/servicemenus"])
def test_thunar_and_dolphin_send_the_very_files_that_were_chosen(alice, prefix, has_window, entry):
    names = ["a b.png", "$HOME.txt", "~", 'it\'s "x"\n*', "long" * 60]
    paths = [str(make_file(alice.home / name, 1)) for name in names]
    [command] = re.findall(r"^Exec=(.*) %F$", (prefix / "share" / entry / "nearby.desktop").read_text(), re.M)
    run = alice.start(*command.split(), *paths).event("run")
    assert (run["name"], run["arguments"]) == ("nearby" if has_window else "nearsend", ["--", *paths])
