"""One machine of the lab: its own network stack, host name, home folder and /run."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from .accounts import account_of
from .cable import Cable
from .process import PATIENCE, Argument, Process

# The programs are mounted here, where a user other than root can reach them too.
PROGRAMS: str = "/run/programs"


class Host:
    """Made by `Lab.host`. Hosts share the file system, apart from what `mount` adds."""

    def __init__(self, name: str, number: int, folder: Path, programs: Path | None) -> None:
        self.name: str = name
        self.number: int = number
        self.home: Path = folder / "home"
        self.cables: list[Cable] = []
        self.processes: list[Process] = []
        self.avahi: Process | None = None
        self.bus: Process | None = None
        # Every process on this host gets these variables, and none of the caller's settings.
        self.env: dict[str, str] = {
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "PATH": f"{PROGRAMS}:{os.environ['PATH']}:/usr/sbin:/sbin",
        }
        self._folder: Path = folder
        self.home.mkdir(parents=True)
        steps = [
            f"hostname {shlex.quote(name)}",
            "mount -t tmpfs tmpfs /run",
            f"mkdir {PROGRAMS} /run/dbus",
            f"mount --bind {shlex.quote(str(programs))} {PROGRAMS}" if programs else ":",
            "ip link set lo up",
            # Otherwise IPv6 addresses are unusable for their first second or two.
            "echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad",
            "echo ready",
            "exec cat",
        ]
        # The namespaces live as long as this `cat`, which ends when we do.
        self._holder: Process = Process(
            ["unshare", "--net", "--mount", "--uts", "sh", "-ec", "\n".join(steps)],
            env=self.env,
            stdin=subprocess.PIPE,
        )
        self._holder.line("^ready$")

    @property
    def pid(self) -> int:
        """A process in this host's namespaces."""
        return self._holder.pid

    @property
    def cable(self) -> Cable:
        return self.cables[0]

    @property
    def address(self) -> str:
        """The IPv4 address of the first cable."""
        return self.cable.ipv4

    def command(self, *words: Argument, user: str | None = None, cwd: Path | None = None) -> list[Argument]:
        """The command line that runs `words` here, for those who start it themselves with `env`."""
        enter: list[Argument] = ["nsenter", f"--target={self.pid}", "--net", "--mount", "--uts"]
        if user:
            account = account_of(user)
            enter += [f"--setuid={account.pw_uid}", f"--setgid={account.pw_gid}"]
        return [*enter, "env", f"--chdir={cwd or self.home}", *words]

    def start(
        self,
        *words: Argument,
        env: Mapping[str, str] | None = None,
        user: str | None = None,
        cwd: Path | None = None,
        stdin: int | IO[bytes] = subprocess.DEVNULL,
        stdout: int | IO[bytes] = subprocess.PIPE,
    ) -> Process:
        """Starts a command, by default in `home`. The lab kills it at the end."""
        home = self.home_of(user) if user else self.home
        process = Process(
            self.command(*words, user=user, cwd=cwd or home),
            env={**self.env, "HOME": str(home), **(env or {})},
            stdin=stdin,
            stdout=stdout,
            label=f"{self.name}$ {' '.join(map(str, words))}",
        )
        self.processes.append(process)
        return process

    def run(
        self,
        *words: Argument,
        status: int | None = 0,
        timeout: float = PATIENCE,
        env: Mapping[str, str] | None = None,
        user: str | None = None,
        cwd: Path | None = None,
        stdin: int | IO[bytes] = subprocess.DEVNULL,
    ) -> Process:
        """Runs a command to its end, which must come with `status` unless that is None."""
        process = self.start(*words, env=env, user=user, cwd=cwd, stdin=stdin)
        ended_with = process.wait(timeout)
        if status is not None and ended_with != status:
            raise AssertionError(f"expected status {status}: {process}")
        return process

    def shell(self, script: str) -> str:
        """Runs set-up commands, which must succeed, and returns their output."""
        process = self.run("sh", "-ec", script)
        self.processes.remove(process)
        return process.stdout

    def home_of(self, user: str) -> Path:
        """The home folder of a user other than root, such as `nobody`."""
        home = self._folder / user
        home.mkdir(exist_ok=True)
        account = account_of(user)
        os.chown(home, account.pw_uid, account.pw_gid)
        return home

    def mount(self, folder: Path, size: str) -> Path:
        """Gives this host a small disk at `folder`, and returns the way to it from outside."""
        folder.mkdir(parents=True, exist_ok=True)
        self.run("mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder)
        return Path(f"/proc/{self.pid}/root{folder}")

    def firewall(self, *rules: str, hook: str = "input") -> None:
        """Replaces the nftables rules, as in `firewall("udp dport 5353 drop")`. None lifts them."""
        chain = f"type filter hook {hook} priority 0; " + "".join(f"{rule}; " for rule in rules)
        self.run("nft", f"flush ruleset; table inet lab {{ chain rules {{ {chain} }}; }}")

    def start_bus(self) -> None:
        """Starts a system bus, unless there is one."""
        if not self.bus:
            self.bus = self.start(
                "dbus-daemon", "--system", "--nofork", "--nopidfile", "--nosyslog", "--print-address"
            )
            self.bus.line("^unix:")

    def start_avahi(self, settings: str = "") -> None:
        """Starts avahi-daemon, and a system bus for it. `settings` is its configuration file."""
        account_of("avahi")
        self.start_bus()
        file = self._folder / "avahi-daemon.conf"
        file.write_text(f"[server]\nuse-ipv6=yes\n{settings}\n")
        self.avahi = self.start("avahi-daemon", "--no-chroot", "--no-rlimits", "--file", file)
        self.avahi.line("Server startup complete")

    def close(self) -> None:
        for process in [*reversed(self.processes), self._holder]:
            process.kill()
