"""One round of a mirror: random edits on both ends, kills, a damaged record, and rsync as the judge."""

import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from lab import Host, Process, wait_until
from lab.traffic import traffic

from .edits import Editor, entries, is_folder
from .round import STATUSES, Interruption

# A file that has changed within a tick of the clock gets no stamp, and most should get one.
CLOCK_TICK: float = 0.025


def differences(source: Path, copy: Path) -> list[str]:
    """What rsync would change in `copy`, apart from owners."""
    words = ["rsync", "-naHAXci", "--delete", "--no-owner", "--no-group", f"{source}/", f"{copy}/"]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()


def contents(root: Path) -> dict[Path, bytes | str]:
    """Each file's bytes and each link's target."""
    return {
        path.relative_to(root): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in entries(root)
        if not is_folder(path)
    }


def losses(
    before: dict[Path, bytes | str], after: dict[Path, bytes | str], own: set[bytes], trash: Path
) -> list[str]:
    """What a run has removed, or has replaced although the receiver wrote it, and is not in the trash."""
    kept = {(Path(*path.parts[2:]), held) for path, held in contents(trash).items()}
    return [
        f"{path} is not in the trash"
        for path, held in before.items()
        if after.get(path) != held
        and (path not in after or (held and held in own))
        and (path, held) not in kept
    ]


class MirrorRound:
    """The seed fixes the edits, the kills and their places; the scheduler adds the rest."""

    def __init__(self, seed: int, sender: Host, receiver: Host) -> None:
        self._generator: random.Random = random.Random(seed)
        self._sender: Host = sender
        self._receiver: Host = receiver
        self._source: Path = sender.home / "tree"
        self._inbox: Path = receiver.home / "mirrors"
        self._copy: Path = self._inbox / "tree"
        self._state: Path = receiver.home / "mirror-state"
        self._ours: Editor = Editor(self._source, self._generator)
        self._theirs: Editor = Editor(self._copy, self._generator)
        self._earlier: list[Process] = [*sender.processes, *receiver.processes]
        self._nearrecv: Process | None = None
        # The kills that came before the sender had finished.
        self.hits: Counter[Interruption] = Counter()
        self.story: list[str] = []

    def play(self) -> None:
        """Raises AssertionError, TimeoutError or EOFError for a fault."""
        self._source.mkdir()
        self._ours.fill()
        self._mirror()
        damage = self._generator.choice(["", "", "", "deleted", "cut short", "stale"])
        old_record = self._stop_and_read_record() if damage == "stale" else {}
        for _ in range(self._generator.randint(1, 2)):
            self._edit()
            self._mirror(self._generator.choice([Interruption.KILL_SENDER, Interruption.KILL_RECEIVER, None]))
        if damage:
            self._damage_record(damage, old_record)
        self._edit()
        self._mirror()

    def clean_up(self) -> None:
        for host in (self._sender, self._receiver):
            while host.processes and host.processes[-1] not in self._earlier:
                host.processes.pop().kill()
        for folder in (self._source, self._inbox, self._state):
            shutil.rmtree(folder, ignore_errors=True)

    def _edit(self) -> None:
        self.story.append(", ".join(self._ours.edit(self._generator.randint(1, 8))))
        if self._generator.random() < 0.5:
            self.story.append(
                "at the receiver " + ", ".join(self._theirs.edit(self._generator.randint(1, 3)))
            )

    def _stop_and_read_record(self) -> dict[Path, bytes]:
        if self._nearrecv:
            self._nearrecv.stop()
            self._nearrecv = None
        record = {path: path.read_bytes() for path in self._state.rglob("stamps*")}
        assert record, "the receiver has made no record"
        return record

    def _damage_record(self, damage: str, old: dict[Path, bytes]) -> None:
        self.story.append(f"the record is {damage}")
        for path, held in self._stop_and_read_record().items():
            path.unlink()
            if damage == "cut short":
                path.write_bytes(held[: self._generator.randint(0, len(held))])
        for path, held in old.items():
            path.write_bytes(held)

    def _mirror(self, kill: Interruption | None = None) -> None:
        """Runs a mirror and checks what it has left. An empty source would be refused."""
        if not entries(self._source):
            self._ours.create()
        before = contents(self._copy)
        time.sleep(CLOCK_TICK)
        if not self._nearrecv:
            self._nearrecv = self._receiver.start(
                "nearrecv", "--json", "--allow-mirror", self._inbox, env={"XDG_STATE_HOME": str(self._state)}
            )
            self._nearrecv.event("ready")
        sent = traffic(self._sender).sent
        options = ["--to", self._receiver.address, "--retry", "0", "--no-history", "--mirror", "--archive"]
        sender = self._sender.start("nearsend", *options, self._source)
        if kill:
            self._kill(kill, sender, sent)
        else:
            self.story.append("mirror")
        status = sender.wait()
        self._await_rest()
        assert status == 0 or (kill and status in STATUSES[kill]), f"the sender ended with status {status}"
        faults = losses(before, contents(self._copy), self._theirs.written, self._inbox / ".nearby-trash")
        faults += differences(self._source, self._copy) if status == 0 else []
        assert not faults, "; ".join(faults[:5])

    def _kill(self, kill: Interruption, sender: Process, sent: int) -> None:
        """Strikes some milliseconds after the handshake, or after more bytes have passed."""
        goal, delay = self._generator.choice([3000, 4000, 6000, 20_000]), self._generator.uniform(0, 0.008)
        self.story.append(f"{kill.value} at {goal} bytes + {delay * 1000:.1f} ms")
        while sender.status is None and traffic(self._sender).sent < sent + goal:
            time.sleep(0.0005)
        time.sleep(delay)
        self.hits[kill] += sender.status is None
        if kill is Interruption.KILL_SENDER:
            sender.signal(signal.SIGKILL)
        elif self._nearrecv:
            self._nearrecv.stop(signal.SIGKILL)
            self._nearrecv = None

    def _await_rest(self) -> None:
        """Waits until the receiver has ended every transfer that it has begun."""
        if receiver := self._nearrecv:

            def transfers(*names: str) -> set[object]:
                return {event.get("transfer") for name in names for event in receiver.events(name)}

            wait_until(lambda: transfers("offer") <= transfers("done", "error"), "the receiver to end")
            assert receiver.status is None, f"the receiver has ended: {receiver}"
