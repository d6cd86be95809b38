"""Steps that the tests of mirrors share."""

from pathlib import Path

from lab import Host, Process, wait_until
from lab.trees import differences

from . import start_receiver
from .commands import read_tree, trust


def start_mirror_receiver(host: Host, sender: Host, *options) -> Process:
    trust(host, sender)
    return start_receiver(host, "--allow-mirror", *options)


def mirror(sender: Host, receiver: Host, *options, **how) -> Process:
    """Mirrors the sender's folder `p`."""
    return sender.run("nearsend", "--json", "--to", receiver.address, "--mirror", *options, "p", **how)


def becomes_same(source: Path, copy: Path) -> None:
    def is_same() -> bool:
        try:
            return not differences(source, copy)
        except OSError:
            return False

    wait_until(is_same, f"{copy} to catch up")


def statuses(run: Process) -> dict[str, str]:
    """By path, all that was not identical."""
    return {file["path"]: file["status"] for file in run.events("file") if file["status"] != "identical"}


def trash(host: Host) -> dict[str, str]:
    """The files in the trash by their former paths: the latest of each."""
    times = sorted(host.home.glob("in/.nearby-trash/[0-9]*"))
    return {name: text for time in times for name, text in read_tree(time).items()}
