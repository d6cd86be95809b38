"""One round of a mirror: random edits on both ends, kills, a damaged record, and rsync as the judge."""

import subprocess
import time
from pathlib import Path, PurePath

from lab import Process
from lab.traffic import traffic

from .edits import Editor, entries
from .round import STATUSES, Interruption, Machines, Round
from .scenario import Tree, read, read_trash

# A file that has changed within a tick of the clock gets no stamp, and most should get one.
CLOCK_TICK: float = 0.025


def differences(source: Path, copy: Path) -> list[str]:
    """What rsync would change in `copy`, apart from owners."""
    words = ["rsync", "-naHAXci", "--delete", "--no-owner", "--no-group", f"{source}/", f"{copy}/"]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()


def losses(before: Tree, inbox: Path) -> list[str]:
    """The files and links of `before` that are neither in place nor in the trash."""
    held: set[tuple[PurePath, object]] = {*read(inbox).items(), *read_trash(inbox)}
    return [
        f"{path} is not in the trash"
        for path, old in before.items()
        if old is not None and (path, old) not in held
    ]


class MirrorRound(Round):
    USES_EXFAT: bool = False

    def __init__(self, seed: int, machines: Machines) -> None:
        super().__init__(seed, machines)
        self._source: Path = self._sender.home / "tree"
        self._inbox: Path = self._receiver.home / "mirrors"
        self._copy: Path = self._inbox / "tree"
        self._ours: Editor = Editor(self._source, self._generator)
        self._theirs: Editor = Editor(self._copy, self._generator)
        self._scratch += [self._source, self._inbox]

    def play(self) -> None:
        self._inbox.mkdir()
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

    def _edit(self) -> None:
        self.story.append(", ".join(self._ours.edit(self._generator.randint(1, 8))))
        if self._generator.random() < 0.5:
            self.story.append(
                "at the receiver " + ", ".join(self._theirs.edit(self._generator.randint(1, 3)))
            )

    def _stop_and_read_record(self) -> dict[Path, bytes]:
        record = {path: path.read_bytes() for path in self._record_files()}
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
        before = read(self._inbox)
        time.sleep(CLOCK_TICK)
        self._start_receiver("--allow-mirror", self._inbox)
        sent = traffic(self._sender).sent
        options = ["--to", self._receiver.address, "--retry", "0", "--no-history", "--mirror", "--archive"]
        sender = self._sender.start("nearsend", *options, self._source)
        if kill:
            self._kill_midway(kill, sender, sent)
        else:
            self.story.append("mirror")
        status = sender.wait()
        self._await_rest()
        assert status == 0 or (kill and status in STATUSES[kill]), f"the sender ended with status {status}"
        faults = losses(before, self._inbox)
        faults += differences(self._source, self._copy) if status == 0 else []
        assert not faults, "; ".join(faults[:5])

    def _kill_midway(self, kill: Interruption, sender: Process, sent: int) -> None:
        """Strikes some milliseconds after the handshake, or after more bytes have passed."""
        goal, delay = self._generator.choice([3000, 4000, 6000, 20_000]), self._generator.uniform(0, 0.008)
        self.story.append(f"{kill.value} at {goal} bytes + {delay * 1000:.1f} ms")
        while sender.status is None and traffic(self._sender).sent < sent + goal:
            time.sleep(0.0005)
        time.sleep(delay)
        self._kill(kill, sender)
