"""The installed file-manager entries, as GIO and the library of GNOME's Files see them."""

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


@pytest.fixture
def prefix(alice):
    """An installation whose commands only print their arguments."""
    require("gio", "update-desktop-database")
    tools, prefix = alice.home / "tools", alice.home / "prefix"
    for name in ["nearsend", "nearrecv", "nearget", "nearpeer", "nearchat"]:
        text = "import json, sys\nprint(json.dumps({'event': 'run', 'arguments': sys.argv[1:]}))"
        script(tools / name, f"#!{sys.executable}\n{text}\n")
    script(tools / "strip", '#!/bin/sh\ncp "$5" "$4"\n')
    script(tools / "gnome-terminal", '#!/bin/sh\nshift\nexec "$@"\n')
    alice.env.update(PATH=f"{tools}:{alice.env['PATH']}", XDG_DATA_DIRS=f"{prefix}/share:/usr/share")
    alice.run(REPOSITORY / "Tools/packaging/files.sh", "install", "", prefix, tools)
    alice.run("update-desktop-database", prefix / "share/applications")
    return prefix


def test_opening_a_file_never_starts_a_send(alice, prefix):
    for kind in ["application/octet-stream", "application/x-unheard-of", "image/png", "inode/directory"]:
        answer = alice.run("gio", "mime", kind).stdout
        assert kind in answer and "nearby" not in answer


def test_files_offers_it_for_any_selection(alice, prefix):
    pytest.importorskip("gi")
    chosen = [make_file(alice.home / "a $b.png", 1), make_file(alice.home / "-folder/f", 1).parent]
    extension = prefix / "share/nautilus-python/extensions/nearby.py"
    click = alice.start(sys.executable, "-c", CLICK, extension, *chosen)
    assert click.event("run")["arguments"] == ["--", *map(str, chosen)]


def test_thunars_entry_sends_what_was_chosen(alice, prefix):
    file = make_file(alice.home / "a b.png", 1)
    click = alice.start("gio", "launch", prefix / "share/Thunar/sendto/nearby.desktop", file)
    assert click.event("run")["arguments"] == ["--", str(file)]
