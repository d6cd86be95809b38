"""One round: a transfer that is interrupted a few times and then run to its end."""

import random
import shutil
import signal
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path

from lab import Host, Process, wait_until
from lab.traffic import traffic

from .scenario import WORK_FOLDER_PREFIX, Scenario, read, write


class Interruption(Enum):
    KILL_SENDER = "kill the sender"
    KILL_RECEIVER = "kill the receiver"
    CANCEL_SENDER = "Ctrl-C at the sender"
    CANCEL_RECEIVER = "Ctrl-C at the receiver"
    CUT = "cut the link for good"
    CUT_BRIEFLY = "cut the link and let the sender redial"


# How a sender may end after each, beside succeeding. Status 3 is for a receiver that was gone too early.
STATUSES: dict[Interruption, set[int]] = {
    Interruption.KILL_SENDER: {-signal.SIGKILL},
    Interruption.KILL_RECEIVER: {3, 6},
    Interruption.CANCEL_SENDER: {-signal.SIGINT, 128 + signal.SIGINT},
    Interruption.CANCEL_RECEIVER: {1, 3, 4, 6},
    Interruption.CUT: {3, 6},
    Interruption.CUT_BRIEFLY: {3},
}


def _is_stopped(thread: Path) -> bool:
    try:
        return "\nState:\tT" in (thread / "status").read_text()
    except OSError:
        return True


class Round:
    """The seed fixes the files, the interruptions and their places; the scheduler adds the rest."""

    def __init__(self, seed: int, sender: Host, receiver: Host, folding_disk: Path) -> None:
        """`folding_disk` is where the receiver has a file system that ignores letter case."""
        self._generator: random.Random = random.Random(seed)
        self._scenario: Scenario = Scenario.generate(self._generator)
        self._sender: Host = sender
        self._receiver: Host = receiver
        self._source: Path = sender.home / "out"
        self._inbox: Path = (folding_disk if self._scenario.folds_case else receiver.home) / "in"
        # The same folder, from outside the receiver.
        self._destination: Path = Path(f"/proc/{receiver.pid}/root{self._inbox}")
        self._earlier: list[Process] = [*sender.processes, *receiver.processes]
        self._nearrecv: Process | None = None
        # The interruptions that came before the sender had finished.
        self.hits: Counter[Interruption] = Counter()
        self.story: list[str] = [f"--on-conflict {self._scenario.policy}", *self._scenario.options]
        self.story += ["to exFAT"] * self._scenario.folds_case

    def play(self) -> None:
        """Raises AssertionError, TimeoutError or EOFError for a fault."""
        write(self._scenario.sent, self._source)
        write(self._scenario.before, self._destination)
        count = self._generator.randint(1, 3)
        for _ in range(count):
            if self._unsent:
                self._interrupt(self._generator.choice(list(Interruption)), 1.5 / count)
        self.story.append("run to the end")
        if self._unsent:
            self._check(self._send(redials=False).wait(), set())
            wait_until(
                lambda: not list(self._destination.glob(f"{WORK_FOLDER_PREFIX}*")), "the partials to go", 10
            )
        if self._nearrecv:
            self._nearrecv.stop()
        self._check(0, set())
        left = {} if self._scenario.removes_source else self._scenario.sent
        assert read(self._source) == left, "the source is not as it should be"

    def clean_up(self) -> None:
        for host in (self._sender, self._receiver):
            while host.processes and host.processes[-1] not in self._earlier:
                host.processes.pop().kill()
        shutil.rmtree(self._source)
        shutil.rmtree(self._destination)

    @property
    def _unsent(self) -> list[str]:
        """The top-level names that `--remove-source` has left."""
        return sorted(path.name for path in self._source.iterdir())

    def _send(self, redials: bool) -> Process:
        if not self._nearrecv:
            options = ["--json", "--yes", "--on-conflict", self._scenario.policy]
            self._nearrecv = self._receiver.start("nearrecv", *options, self._inbox)
            self._nearrecv.event("ready")
        assert self._nearrecv.status is None, f"the receiver has ended: {self._nearrecv}"
        options = ["--to", self._receiver.address, "--wait", "1", "--retry", "20" if redials else "0.05"]
        return self._sender.start(
            "nearsend", *options, *self._scenario.options, *self._unsent, cwd=self._source
        )

    def _interrupt(self, interruption: Interruption, reach: float) -> None:
        """Strikes some milliseconds after a share of the data has passed, or else near the end."""
        share, delay = min(1, self._generator.uniform(0, reach)), self._generator.uniform(0, 0.004)
        self.story.append(f"{interruption.value} at {share:.0%} + {delay * 1000:.1f} ms")
        goal = traffic(self._sender).sent + share * self._scenario.new_bytes
        sender = self._send(redials=interruption is Interruption.CUT_BRIEFLY)
        deadline = time.monotonic() + 30
        while sender.status is None and traffic(self._sender).sent < goal and time.monotonic() < deadline:
            time.sleep(0.0005)
        time.sleep(delay)
        self.hits[interruption] += sender.status is None
        self._strike(interruption, sender)
        self._check(sender.wait(), STATUSES[interruption])

    def _strike(self, interruption: Interruption, sender: Process) -> None:
        assert self._nearrecv
        match interruption:
            case Interruption.KILL_SENDER:
                sender.signal(signal.SIGKILL)
            case Interruption.CANCEL_SENDER:
                sender.signal(signal.SIGINT)
            case Interruption.KILL_RECEIVER | Interruption.CANCEL_RECEIVER:
                number = signal.SIGKILL if interruption is Interruption.KILL_RECEIVER else signal.SIGINT
                status = self._nearrecv.stop(number)
                assert status in (-number, 128 + number), f"the receiver ended oddly: {self._nearrecv}"
                self._nearrecv = None
            case Interruption.CUT | Interruption.CUT_BRIEFLY:
                # Only the sender learns of the cut, by a reset; waiting for keep-alives would take seconds.
                self._receiver.firewall("meta l4proto tcp reject with tcp reset")
                try:
                    if interruption is Interruption.CUT:
                        sender.wait()
                    else:
                        time.sleep(0.05)
                finally:
                    self._receiver.firewall()

    @contextmanager
    def _receiver_paused(self) -> Iterator[None]:
        """It may still be publishing, and FUSE renames a file that is replaced while we read it."""
        receiver = self._nearrecv if self._scenario.folds_case else None
        if receiver:
            receiver.signal(signal.SIGSTOP)
            threads = Path(f"/proc/{receiver.pid}/task")
            wait_until(
                lambda: receiver.status is not None or all(map(_is_stopped, threads.iterdir())),
                "the receiver to stop",
            )
        try:
            yield
        finally:
            if receiver:
                receiver.signal(signal.SIGCONT)

    def _check(self, status: int, allowed: set[int]) -> None:
        with self._receiver_paused():
            faults = self._scenario.lost_from(self._source, self._destination)
            faults += self._scenario.faults_in(self._destination, is_complete=status == 0)
        assert not faults, "; ".join(faults[:5])
        assert status == 0 or status in allowed, f"the sender ended with status {status}"
