"""How each tool is run. A receiver that can wait for a sender is started before the clock is."""

import os
import shlex
import shutil
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lab import Process, wait_until

from .heat import ESTABLISHED, Heat, HeatError
from .payloads import size_of


@dataclass(frozen=True)
class Tool:
    name: str
    run: Callable[[Heat], None]
    needs: Sequence[str] = ()

    @property
    def is_ours(self) -> bool:
        return self.name.startswith("Nearby")

    @property
    def is_installed(self) -> bool:
        return all(shutil.which(command) for command in self.needs)


def _start_nearrecv(heat: Heat, *options: str) -> Process:
    process = heat.start(heat.track.receiver, "nearrecv", "--yes", "--once", *options, heat.destination)
    heat.await_port(heat.track.receiver, 24816)
    return process


def nearby(name: str, send: Sequence[str] = (), receive: Sequence[str] = (), by_name: bool = False) -> Tool:
    def run(heat: Heat) -> None:
        track = heat.track
        receiver = _start_nearrecv(heat, *receive)
        if by_name:
            # A receiver that has just started announces itself; one that has long been running must be asked.
            time.sleep(1.5)
        peer = track.receiver.name if by_name else track.address
        with heat.clock():
            heat.finish(heat.start(track.sender, "nearsend", "--to", peer, *send, heat.source), receiver)

    return Tool(name, run)


def _first_contact(heat: Heat) -> None:
    """The sender has an identity, but has never met the receiver."""
    sender = heat.track.sender
    sender.run("nearpeer", "forget", heat.track.receiver.name, status=None)
    NEARBY_KNOWN.run(heat)


def _resume(heat: Heat) -> None:
    """Kills both ends half way, then times the same commands again."""
    track = heat.track
    receiver = _start_nearrecv(heat)
    start, half = track.wire_bytes, size_of(heat.source) // 2
    sender = heat.start(track.sender, "nearsend", "--to", track.address, heat.source)
    wait_until(lambda: track.wire_bytes - start >= half, "half of the file")
    heat.kill(sender)
    heat.kill(receiver)
    heat.earlier_bytes = track.wire_bytes - start
    NEARBY.run(heat)


@contextmanager
def _share(heat: Heat) -> Iterator[list[str]]:
    """Yields the start of a command line that reaches the share."""
    sharer = heat.start(heat.track.sender, "nearsend", "--share", "--yes", heat.source)
    heat.await_port(heat.track.sender, 24818)
    yield ["nearget", "--from", heat.track.sender.address]
    # GNU time ignores this signal, and so lives to report.
    os.killpg(sharer.pid, signal.SIGINT)
    sharer.wait()


def _fetch(heat: Heat) -> None:
    with _share(heat) as nearget, heat.clock():
        heat.finish(heat.start(heat.track.receiver, *nearget, "--dir", heat.destination, heat.source.name))


def _list(heat: Heat) -> None:
    listing = heat.destination / "listing"
    words = ["sh", "-c", 'exec "$@" >"$0"', str(listing)]
    with _share(heat) as nearget, heat.clock():
        heat.finish(heat.start(heat.track.receiver, *words, *nearget, "--list", heat.source.name))
    if len(listing.read_text().splitlines()) != len(os.listdir(heat.source)):
        raise HeatError("the listing is not whole")


def _netcat(heat: Heat) -> None:
    track, source = heat.track, heat.source
    receiver = heat.start(track.receiver, "sh", "-c", 'nc -l 7000 | tar -x -C "$0"', heat.destination)
    heat.await_port(track.receiver, 7000)
    script = 'tar -c -C "$0" "$1" | nc -N "$2" 7000'
    with heat.clock():
        heat.finish(heat.start(track.sender, "sh", "-c", script, source.parent, source.name, track.address))
        heat.finish(receiver)


@contextmanager
def _sshd(heat: Heat) -> Iterator[list[str]]:
    """Yields the client's options, which choose ssh's fastest cipher and skip all configuration files."""
    host = heat.track.receiver
    key, pid_file = host.home / "key", host.home / "sshd.pid"
    if not key.exists():
        host.shell("mkdir /run/sshd; ssh-keygen -q -t ed25519 -N '' -f key")
    settings = [f"AuthorizedKeysFile={key}.pub", f"PidFile={pid_file}", "StrictModes=no"]
    settings += [f"SetEnv=HOME={host.home}", "Subsystem=sftp internal-sftp"]
    options = [f"-o{setting}" for setting in settings]
    server = heat.start(host, "/usr/sbin/sshd", "-D", "-e", "-f", "/dev/null", "-h", key, *options)
    heat.await_port(host, 22)
    yield [
        *("-F", "/dev/null", "-i", str(key), "-c", "aes128-gcm@openssh.com"),
        *("-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null"),
    ]
    # The session's use of processor and memory counts only once the server has collected it.
    pid = int(pid_file.read_text())
    wait_until(lambda: not host.run("pgrep", "--parent", pid, status=None).stdout, "the session to end")
    os.kill(pid, signal.SIGTERM)
    server.wait()


def _scp(heat: Heat) -> None:
    target = f"{heat.track.address}:{heat.destination}"
    with _sshd(heat) as options, heat.clock():
        heat.finish(heat.start(heat.track.sender, "scp", "-r", *options, heat.source, target))


def rsync(*flags: str) -> Tool:
    def run(heat: Heat) -> None:
        target = f"{heat.track.address}:{heat.destination}"
        with _sshd(heat) as options, heat.clock():
            shell = shlex.join(["ssh", *options])
            heat.finish(
                heat.start(heat.track.sender, "rsync", "-a", *flags, "-e", shell, heat.source, target)
            )

    return Tool(" ".join(["rsync", *flags]), run, ["rsync", "ssh"])


def _croc(heat: Heat) -> None:
    track, secret = heat.track, {"CROC_SECRET": "bench-phrase"}
    croc = ["croc", "--local", "--ignore-stdin", "--disable-clipboard"]
    receive = [*croc, "--yes", "--ip", f"{track.sender.address}:9009", "--out", str(heat.destination)]
    with heat.clock():
        sender = heat.start(track.sender, *croc, "send", heat.source, env=secret)
        # The sender must be the first to join its own relay, which it does after hashing its files.
        heat.await_port(track.sender, 9009, ESTABLISHED)
        heat.finish(heat.start(track.receiver, *receive, env=secret), sender)


def _wormhole(heat: Heat) -> None:
    track = heat.track
    mailbox = track.sender.start("twist", "wormhole-mailbox", "--port", "tcp:4000")
    heat.await_port(track.sender, 4000)
    wormhole = ["wormhole", f"--relay-url=ws://{track.sender.address}:4000/v1", "--transit-helper="]
    output: Path = heat.destination / heat.source.name
    try:
        with heat.clock():
            code = "7-bench-phrase"
            sender = heat.start(
                track.sender, *wormhole, "send", "--hide-progress", "--code", code, heat.source
            )
            receive = ["receive", "--hide-progress", "--accept-file", "-o", str(output), code]
            heat.finish(heat.start(track.receiver, *wormhole, *receive), sender)
    finally:
        mailbox.stop()


NEARBY: Tool = nearby("Nearby")
NEARBY_PLAIN: Tool = nearby("Nearby --compress off", send=["--compress", "off"])
NEARBY_ZSTD: Tool = nearby("Nearby --compress zstd", send=["--compress", "zstd"])
NEARBY_NO_SYNC: Tool = nearby("Nearby --no-sync", receive=["--no-sync"])
NEARBY_OVERWRITE: Tool = nearby("Nearby", receive=["--on-conflict", "overwrite"])
NEARBY_KNOWN: Tool = nearby("Nearby, to a name that it knows", by_name=True)
NEARBY_FIRST: Tool = Tool("Nearby, to a name that is new to it", _first_contact)
NEARBY_RESUME: Tool = Tool("Nearby", _resume)
NEARGET: Tool = Tool("Nearby, fetched from a share", _fetch)
NEARGET_LIST: Tool = Tool("Nearby, listed", _list)
NETCAT: Tool = Tool("tar | nc", _netcat, ["nc"])
SCP: Tool = Tool("scp", _scp, ["scp"])
RSYNC: Tool = rsync()
RSYNC_Z: Tool = rsync("-z")
RSYNC_FSYNC: Tool = rsync("--fsync")
CROC: Tool = Tool("croc", _croc, ["croc"])
WORMHOLE: Tool = Tool("magic-wormhole", _wormhole, ["wormhole", "twist"])
