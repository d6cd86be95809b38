"""One round: a transfer that is interrupted a few times and then run to its end."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lab import Process, wait_until
from lab.traffic import traffic

from .round import STATUSES, Interruption, Machines, Round
from .scenario import PARTIALS, Scenario, read, write


def _is_stopped(thread: Path) -> bool:
    try:
        return "\nState:\tT" in (thread / "status").read_text()
    except OSError:
        return True


class TransferRound(Round):
    def __init__(self, seed: int, machines: Machines) -> None:
        super().__init__(seed, machines)
        self._scenario: Scenario = Scenario.generate(self._generator)
        self._source: Path = self._sender.home / "out"
        self._inbox: Path = (machines.stick if self._scenario.folds_case else self._receiver.home) / "in"
        self._destination: Path = self._from_outside(self._inbox)
        self._scratch += [self._source, self._destination]
        self.story += [f"--on-conflict {self._scenario.policy}", *self._scenario.options]
        self.story += ["to exFAT"] * self._scenario.folds_case

    def play(self) -> None:
        write(self._scenario.sent, self._source)
        write(self._scenario.before, self._destination)
        count = self._generator.randint(1, 3)
        for _ in range(count):
            if self._unsent:
                self._interrupt(self._generator.choice(list(Interruption)), 1.5 / count)
        self.story.append("run to the end")
        if self._unsent:
            self._check(self._send(redials=False).wait(), set())
            wait_until(lambda: not (self._destination / PARTIALS).exists(), "the partials to go", 10)
        self._stop_receiver()
        self._check(0, set())
        left = {} if self._scenario.removes_source else self._scenario.sent
        assert read(self._source) == left, "the source is not as it should be"

    @property
    def _unsent(self) -> list[str]:
        """The top-level names that `--remove-source` has left."""
        return sorted(path.name for path in self._source.iterdir())

    def _send(self, redials: bool) -> Process:
        self._start_receiver("--yes", "--on-conflict", self._scenario.policy, self._inbox)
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
        self.tally[interruption.value] += sender.status is None
        self._strike(interruption, sender)
        self._check(sender.wait(), STATUSES[interruption])

    def _strike(self, interruption: Interruption, sender: Process) -> None:
        match interruption:
            case Interruption.KILL_SENDER:
                sender.signal(signal.SIGKILL)
            case Interruption.CANCEL_SENDER:
                sender.signal(signal.SIGINT)
            case Interruption.KILL_RECEIVER:
                self._stop_receiver(signal.SIGKILL)
            case Interruption.CANCEL_RECEIVER:
                self._stop_receiver(signal.SIGINT)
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
