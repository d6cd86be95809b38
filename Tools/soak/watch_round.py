"""One round of a watch: random edits at the source, random trouble on both sides, and rsync as the judge."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path

from lab import Host, Process, wait_until

from .edits import NAMES, Editor
from .round import Machines, Round

# A change has settled after so many seconds. A watch looks at mounts and rules once a second.
SETTLING: float = 3
CONVERGENCE: float = 60
# The parts of the source: a plain folder, a disk, a bind mount, and one whose copy is a mount.
PARTS: list[str] = ["plain", "disk", "bound", "vault"]
NOBODY: int = 65534

Mend = Callable[[], object]


class UnlinkedEditor(Editor):
    """A file with several names has a watch list everything, which would hide faults in smaller passes."""

    def hard_link(self) -> None:
        self.create()


def inside(host: Host, path: Path) -> Path:
    return Path(f"/proc/{host.pid}/root{path}")


class WatchRound(Round):
    USES_EXFAT: bool = False
    ROUNDS: int = 300
    # A round mostly waits.
    SIDE_BY_SIDE: int = 32

    def __init__(self, seed: int, machines: Machines) -> None:
        super().__init__(seed, machines)
        self._ours: Path = self._sender.home / "watched"
        self._theirs: Path = self._receiver.home / "watched"
        self._source: Path = self._ours / "tree"
        self._inbox: Path = self._theirs / "in"
        self._copy: Path = self._inbox / "tree"
        self._rules: Path = self._ours / "rules"
        self._scratch += [self._ours, self._theirs, self._sender.home / ".local/state/nearby"]
        self._editors: list[Editor] = []
        self._nearsend: Process | None = None
        self._excluded: list[str] = []
        self._writer: threading.Thread | None = None
        self._rest: threading.Event = threading.Event()
        # How to end each trouble that lasts.
        self._mends: dict[str, Mend] = {}

    def play(self) -> None:
        self._set_up()
        self._start_watch()
        for step in range(self._generator.randint(4, 7)):
            self._stir()
            self.story.append(
                ", ".join(self._generator.choice(self._editors).edit(self._generator.randint(1, 6)))
            )
            # So no trouble is later than the last change.
            (self._source / "note").write_text(str(step))
            settles = self._generator.random() < 0.3
            time.sleep(SETTLING if settles else self._generator.choice([0, 0.06, 0.1, 0.4]))
            if settles:
                self._check_status()
        self._stir()
        for name in self._generator.sample(sorted(self._mends), len(self._mends)):
            self._mends.pop(name)()
        self._await_convergence()

    def clean_up(self) -> None:
        self._stop_writing()
        for process in self.processes:
            process.kill()
        for host, folder in [(self._sender, self._ours), (self._receiver, self._theirs)]:
            lines = Path(f"/proc/{host.pid}/mounts").read_text().splitlines()
            points = [line.split()[1] for line in reversed(lines) if f" {folder}/" in line]
            if points:
                host.run("umount", "--lazy", *points, status=None)
        super().clean_up()

    def _set_up(self) -> None:
        stores = {
            "plain": self._source / "plain",
            "vault": self._source / "vault",
            "bound": self._ours / "bound",
        }
        for folder in [*stores.values(), self._source / "disk", self._source / "bound", self._inbox]:
            folder.mkdir(parents=True)
        stores["disk"] = self._sender.mount(self._ours / "disk", "64m")
        self._receiver.mount(self._theirs / "disk", "64m")
        (self._theirs / "vault").mkdir()
        for place in self._places().values():
            self._mount(*place)
        kind = self._generator.choice([Editor, UnlinkedEditor, UnlinkedEditor])
        self._editors = [kind(stores[part], self._generator) for part in PARTS]
        for editor in self._editors:
            for edit in [editor.make_folder] * 2 + [editor.create] * 6 + [editor.make_link, editor.hard_link]:
                edit()
        self._write_rules([])

    def _places(self) -> dict[str, tuple[Host, Path, Path]]:
        """Each mount's host, what it shows, and where."""
        return {
            "a disk of the source is away": (self._sender, self._ours / "disk", self._source / "disk"),
            "a bind mount of the source is away": (
                self._sender,
                self._ours / "bound",
                self._source / "bound",
            ),
            "the receiver's disk is away": (self._receiver, self._theirs / "disk", self._inbox),
            "a bind mount in the copy is away": (
                self._receiver,
                self._theirs / "vault",
                self._copy / "vault",
            ),
        }

    def _mount(self, host: Host, store: Path, point: Path) -> None:
        host.shell(f"mkdir -p {point}; mount --make-private --bind {store} {point}")

    # Trouble

    def _stir(self) -> None:
        """Begins a trouble, or ends it."""
        troubles: dict[str, Callable[[str], Mend | None]] = {
            **dict.fromkeys(self._places(), self._unmount),
            "the sender is killed": self._kill_sender,
            "the receiver is killed": self._kill_receiver,
            "the copy is wiped": self._wipe,
            "a folder is unwritable": self._lock_folder,
            "the disk is full": self._fill_disk,
            "the rules exclude more": self._exclude,
            "a file never rests": self._keep_writing,
        }
        name = self._generator.choice([*troubles, *self._mends, *self._mends])
        if name in self._mends:
            self.story.append(f"no longer: {name}")
            self._mends.pop(name)()
            return
        self.story.append(name)
        self.tally[name] += 1
        if mend := troubles[name](name):
            self._mends[name] = mend

    def _unmount(self, name: str) -> Mend | None:
        host, store, point = self._places()[name]
        vault = self._places()["a bind mount in the copy is away"]
        if point == vault[2] and "the receiver's disk is away" in self._mends:
            return None
        host.shell(f"umount --lazy {point}")

        def mend() -> None:
            is_disk_away = point == vault[2] and "the receiver's disk is away" in self._mends
            if not is_disk_away:
                self._mount(host, store, point)
            # It has gone with the disk around it.
            if point == self._inbox and "a bind mount in the copy is away" not in self._mends:
                self._mount(*vault)

        return mend

    def _kill_sender(self, _: str) -> Mend:
        assert self._nearsend and self._nearsend.stop(signal.SIGKILL) == -signal.SIGKILL, (
            "the watch has ended"
        )
        self._nearsend = None
        return self._start_watch

    def _kill_receiver(self, _: str) -> Mend:
        self._stop_receiver(signal.SIGKILL)
        return self._start_plain_receiver

    def _wipe(self, _: str) -> None:
        words = self._generator.choice(["tree", "tree/*", "tree/plain", "tree/*/*"])
        # A mount point stays, and a pass may be adding files.
        self._receiver.shell(f"cd {self._theirs}/disk; rm -rf {words} ../vault/* || true")

    def _lock_folder(self, _: str) -> Mend:
        folder = inside(self._receiver, self._theirs / "disk/tree/plain")
        self._receiver.shell(f"chown {NOBODY} {folder} || true")
        return lambda: self._receiver.shell(f"chown 0 {folder} || true")

    def _fill_disk(self, _: str) -> Mend:
        disk = self._theirs / "disk"
        facts = os.statvfs(inside(self._receiver, disk))
        size = (facts.f_blocks - facts.f_bfree) * facts.f_frsize + self._generator.choice([4096, 100_000])
        self._receiver.shell(f"mount -o remount,size={size} {disk} || true")
        return lambda: self._receiver.shell(f"mount -o remount,size=64m {disk}")

    def _exclude(self, _: str) -> Mend:
        self._write_rules(self._generator.sample(NAMES, 2))
        return lambda: self._write_rules([])

    def _write_rules(self, names: list[str]) -> None:
        self._excluded = names
        self._rules.write_text("".join(f"{line}\n" for line in ["# Left out", *names]))

    def _keep_writing(self, _: str) -> Mend:
        appends = self._generator.random() < 0.5

        def write() -> None:
            with (self._source / "restless").open("wb", buffering=0) as file:
                file.write(bytes(300_000))
                while not self._rest.wait(0.005):
                    file.seek(0, os.SEEK_END if appends else os.SEEK_SET)
                    file.write(f"{time.monotonic()}\n".encode())

        self._rest.clear()
        self._writer = threading.Thread(target=write)
        self._writer.start()
        return self._stop_writing

    def _stop_writing(self) -> None:
        self._rest.set()
        if self._writer:
            self._writer.join()

    # The two ends

    def _start_plain_receiver(self) -> None:
        """Without root's right to write anywhere."""
        if not self._nearrecv:
            drop = ["setpriv", "--bounding-set=-dac_override"]
            self._nearrecv = self._receiver.start(*drop, "nearrecv", "--json", "--allow-mirror", self._inbox)
            self._nearrecv.event("ready")

    def _start_watch(self) -> None:
        """A watch needs its receiver to begin with."""
        self._start_plain_receiver()
        options = [
            "--to",
            self._receiver.address,
            "--no-history",
            "--json",
            "--mirror",
            "--archive",
            "--watch",
        ]
        watch = self._sender.start("nearsend", *options, "--exclude-from", self._rules, self._source)
        wait_until(lambda: watch.events("done") or watch.events("error"), "the first pass", pause=0.1)
        self._nearsend = watch

    # Judging

    def _differences(self) -> list[str]:
        """What rsync would change in the copy, apart from owners."""
        skipped = [".nearby-trash", ".nearby-partial", *self._excluded]
        skipped += ["/restless"] * ("a file never rests" in self._mends)
        words = ["rsync", "-naHAXci", "--delete", "--no-owner", "--no-group"]
        words += [f"--exclude={name}" for name in skipped]
        # A change that is left out moves its folder's time.
        words += ["--omit-dir-times"] * bool(self._excluded)
        # Each end has to see its own mounts.
        words += ["--rsh=nsenter --mount --target", f"{self._source}/", f"{self._receiver.pid}:{self._copy}/"]
        run = subprocess.run(
            list(map(str, self._sender.command(*words))), capture_output=True, text=True, check=False
        )
        # rsync says that of a folder which stays for something excluded in it.
        lines = (run.stdout + run.stderr).splitlines()
        return [line for line in lines if not line.startswith("cannot delete non-empty directory")]

    def _state_of_watch(self) -> object:
        assert self._nearsend and self._nearsend.status is None, "the watch has ended"
        (watch,) = self._sender.run("nearpeer", "status", "--json").events("watch")
        return watch["state"]

    def _check_status(self) -> None:
        if not self._nearsend:
            return
        state = self._state_of_watch()
        self.tally[f"a settled watch is {state}"] += 1
        if state == "current" and (faults := self._differences()):
            raise AssertionError(f"it says that it is current: {'; '.join(faults[:5])}")

    def _await_convergence(self) -> None:
        deadline = time.monotonic() + CONVERGENCE
        while True:
            time.sleep(1)
            faults = self._differences()
            if not faults and (state := self._state_of_watch()) == "current":
                return
            assert time.monotonic() < deadline, f"after a minute: {'; '.join(faults[:5]) or state}"
