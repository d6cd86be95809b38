"""What all kinds of round share: the machines, the receiver, and the ways to interrupt a transfer."""

import random
import shutil
import signal
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from lab import Host, Process, wait_until
from lab.process import Argument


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


@dataclass(frozen=True)
class Machines:
    """The receiver trusts each sender."""

    senders: list[Host]
    receiver: Host
    # Where the receiver has exFAT, which ignores letter case and has no links.
    stick: Path

    @property
    def all(self) -> list[Host]:
        return [*self.senders, self.receiver]


class Round(ABC):
    """The seed fixes the files, the steps and their moments; the scheduler adds the rest."""

    USES_EXFAT: bool = True
    ROUNDS: int = 1000
    # How many run at once, each on machines of its own.
    SIDE_BY_SIDE: int = 1

    def __init__(self, seed: int, machines: Machines) -> None:
        self._generator: random.Random = random.Random(seed)
        self._machines: Machines = machines
        self._sender: Host = machines.senders[0]
        self._receiver: Host = machines.receiver
        self._state: Path = machines.receiver.home / ".local/state/nearby"
        self._earlier: list[Process] = [process for host in machines.all for process in host.processes]
        self._nearrecv: Process | None = None
        # The folders that go with the round.
        self._scratch: list[Path] = [self._state]
        # How often each thing that is worth trying has really happened.
        self.tally: Counter[str] = Counter()
        self.story: list[str] = []

    @abstractmethod
    def play(self) -> None:
        """Raises AssertionError, TimeoutError or EOFError for a fault."""

    @property
    def processes(self) -> list[Process]:
        """Those that the round has started."""
        return [each for host in self._machines.all for each in host.processes if each not in self._earlier]

    def clean_up(self) -> None:
        for host in self._machines.all:
            while host.processes and host.processes[-1] not in self._earlier:
                host.processes.pop().kill()
        for folder in self._scratch:
            shutil.rmtree(folder, ignore_errors=True)

    def _from_outside(self, path: Path) -> Path:
        """The way to a path of the receiver's, which may lie on a disk that only it has mounted."""
        return Path(f"/proc/{self._receiver.pid}/root{path}")

    def _start_receiver(self, *arguments: Argument) -> None:
        """Does nothing while one runs."""
        if not self._nearrecv:
            self._nearrecv = self._receiver.start("nearrecv", "--json", *arguments)
            self._nearrecv.event("ready")
        assert self._nearrecv.status is None, f"the receiver has ended: {self._nearrecv}"

    def _stop_receiver(self, number: int = signal.SIGTERM) -> None:
        if receiver := self._nearrecv:
            self._nearrecv = None
            assert receiver.stop(number) in (-number, 128 + number), f"the receiver ended oddly: {receiver}"

    def _kill(self, kill: Interruption, sender: Process) -> None:
        self.tally[kill.value] += sender.status is None
        if kill is Interruption.KILL_SENDER:
            sender.signal(signal.SIGKILL)
        else:
            self._stop_receiver(signal.SIGKILL)

    def _await_rest(self) -> None:
        """Waits until the receiver has ended every transfer that it has begun."""
        if receiver := self._nearrecv:

            def transfers(*names: str) -> set[object]:
                return {event.get("transfer") for event in receiver.events() if event["event"] in names}

            wait_until(
                lambda: transfers("offer") <= transfers("done", "error"), "the receiver to end", pause=0.002
            )
            assert receiver.status is None, f"the receiver has ended: {receiver}"

    def _record_files(self) -> list[Path]:
        """Where the receiver remembers whose each file is. It is stopped, so that they hold it all."""
        self._stop_receiver()
        return [*self._state.glob("stamps-*"), *self._state.glob("record-*")]
