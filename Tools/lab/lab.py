"""The lab itself, which makes hosts and networks and cleans up after them."""

import itertools
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

from .host import Host
from .network import Network


def why_unavailable() -> str | None:
    """The reason why no lab can be built here, if there is one."""
    script = "mount -t tmpfs tmpfs /run && PATH=$PATH:/usr/sbin:/sbin ip link add type veth"
    try:
        trial = subprocess.run(
            ["unshare", "--net", "--mount", "--uts", "sh", "-c", script],
            capture_output=True,
            text=True,
            check=False,
        )
    except OSError as error:
        return f"cannot run unshare: {error}"
    return f"network namespaces are not allowed here: {trial.stderr.strip()}" if trial.returncode else None


class Lab:
    """Hosts and networks that last until `close`. Commands are looked up in `programs` first."""

    def __init__(self, programs: Path | None = None, scratch: Path | None = None) -> None:
        # Holds the hosts' homes, and whatever else should go when the lab does.
        self.folder: Path = Path(tempfile.mkdtemp(prefix="nearby-lab-", dir=scratch))
        self.folder.chmod(0o755)
        self.hosts: list[Host] = []
        self._programs: Path | None = programs.resolve() if programs else None
        self._networks: int = 0
        self._numbers: Iterator[int] = itertools.count(1)
        self._switch: Host = Host("switch", 0, self.folder / "switch", None)
        self.lan: Network = self.network()

    def network(self) -> Network:
        """Adds a network that is not joined to the others."""
        self._networks += 1
        return Network(self._switch, self._networks)

    def host(self, name: str, avahi: bool = False, connected: bool = True) -> Host:
        """Adds a host, by default with one cable to `lan`."""
        host = Host(name, next(self._numbers), self.folder / name, self._programs)
        self.hosts.append(host)
        if connected:
            self.lan.connect(host)
        if avahi:
            host.start_avahi()
        return host

    def remove(self, host: Host) -> None:
        """Ends a host before the lab ends, which frees its name. Its programs first get to say goodbye."""
        for process in host.processes:
            with suppress(TimeoutError):
                process.signal(signal.SIGTERM)
                process.wait(2)
        host.close()
        self.hosts.remove(host)
        shutil.rmtree(self.folder / host.name)

    def close(self) -> None:
        for host in [*self.hosts, self._switch]:
            host.close()
        shutil.rmtree(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
