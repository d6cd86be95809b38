"""The tools of the races in which the receiver has a copy already. The first copy is made off the clock."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lab import Process, differences
from lab.process import Argument

from .heat import TIME_LIMIT, Heat, HeatError
from .tools import Tool, rsync

# Changes the source, and can do so again for the next tool.
Edit = Callable[[Path], None]

IDLE_SECONDS: float = 2


def no_edit(_: Path) -> None:
    pass


def edit_one_file(source: Path) -> None:
    """Saves as an editor does. The size changes, or rsync could miss it."""
    file, draft = source / "folder0/file0", source / "folder0/.draft"
    draft.write_bytes(file.read_bytes() + b"an edit")
    draft.rename(file)


def rename_folder(source: Path) -> None:
    (folder,) = source.iterdir()
    folder.rename(source / ("before" if folder.name == "after" else "after"))


@contextmanager
def _commands(heat: Heat) -> Iterator[tuple[list[Argument], list[Argument]]]:
    """Yields the start of the receiver's command line and of the sender's, with an empty record of stamps."""
    track = heat.track
    state = track.folder / "state"
    track.receiver.run("nearpeer", "trust", track.sender.run("nearpeer", "id").stdout.strip())
    # A file that has changed within a tick of the clock gets no stamp.
    time.sleep(0.1)
    try:
        yield (
            ["env", f"XDG_STATE_HOME={state}", "nearrecv", "--allow-mirror", heat.destination],
            ["nearsend", "--to", track.address, "--mirror"],
        )
    finally:
        shutil.rmtree(state, ignore_errors=True)


def mirror(edit: Edit, name: str = "Nearby", part: str = "", counts_first: bool = False) -> Tool:
    """Mirrors `part` of the source twice. With `counts_first`, the first run counts, except for the time."""

    def run(heat: Heat) -> None:
        track, source = heat.track, heat.source / part
        with _commands(heat) as (nearrecv, nearsend):
            for is_first in (True, False):
                start = (
                    heat.start if counts_first or not is_first else lambda host, *words: host.start(*words)
                )
                receiver = start(track.receiver, *nearrecv, "--once")
                heat.await_port(track.receiver, 24816)
                if not is_first:
                    edit(source)
                with heat.clock():
                    heat.finish(start(track.sender, *nearsend, source), receiver)
        if counts_first and (found := differences(source, heat.destination / source.name)):
            raise HeatError(found[0])

    return Tool(name, run)


def rsync_again(edit: Edit) -> Tool:
    tool = rsync("--delete")

    def run(heat: Heat) -> None:
        heat.track.receiver.run("cp", "-a", heat.source, heat.destination, timeout=TIME_LIMIT)
        edit(heat.source)
        tool.run(heat)

    return Tool(tool.name, run, tool.needs)


def _cpu_seconds(*processes: Process) -> float:
    fields = [Path(f"/proc/{each.pid}/stat").read_text().rpartition(")")[2].split() for each in processes]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def _watch(heat: Heat) -> None:
    """Times one save. The processor time is that of both ends while nothing changes."""
    track, name = heat.track, "folder0/file0"
    with _commands(heat) as (nearrecv, nearsend):
        receiver = track.receiver.start(*nearrecv)
        heat.await_port(track.receiver, 24816)
        sender = track.sender.start(*nearsend, "--watch", heat.source)
        try:
            sender.line("Watching for changes", TIME_LIMIT)
            copy = heat.destination / heat.source.name / name
            old = copy.stat().st_ino
            with heat.clock():
                edit_one_file(heat.source)
                deadline = time.monotonic() + TIME_LIMIT
                while copy.stat().st_ino == old and time.monotonic() < deadline:
                    time.sleep(0.002)
            time.sleep(IDLE_SECONDS / 2)
            start = _cpu_seconds(sender, receiver)
            time.sleep(IDLE_SECONDS)
            heat.other_cpu_seconds = _cpu_seconds(sender, receiver) - start
        finally:
            sender.stop()
            receiver.stop()


WATCH: Tool = Tool("Nearby --watch", _watch)
MILLION: Tool = mirror(no_edit, counts_first=True)
TENTH: Tool = mirror(no_edit, "Nearby, with only a tenth of them", part="part0", counts_first=True)
