"""An ordinary user who is logged in to a host, with a real `systemd --user`."""

import os
import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

from .accounts import account_of
from .host import Host
from .needs import lacking
from .process import Argument, Process, wait_until

MANAGER: Path = Path("/usr/lib/systemd/systemd")


def _new_cgroup() -> Path:
    """Makes a cgroup below the caller's."""
    mounts = subprocess.run(
        ["findmnt", "--noheadings", "--list", "--types=cgroup2", "--output=TARGET"],
        capture_output=True,
        text=True,
        check=False,
    ).stdout.splitlines()
    own = [line[3:] for line in Path("/proc/self/cgroup").read_text().splitlines() if line.startswith("0::")]
    try:
        return Path(tempfile.mkdtemp(prefix="nearby-lab-", dir=mounts[0] + own[0]))
    except (IndexError, OSError) as error:
        raise lacking(f"a user's systemd needs a cgroup2 that can be written to: {error}") from error


class Login:
    """Lasts until `close`. The user's units run in a cgroup of their own, on the host's network.

    with Login(alice) as login:
        login.run("systemctl", "--user", "start", "nearrecv")
    """

    def __init__(self, host: Host, user: str = "nobody") -> None:
        if not MANAGER.exists() or not shutil.which("systemctl"):
            raise lacking("systemd is not installed")
        account = account_of(user)
        self.host: Host = host
        self.user: str = user
        self.home: Path = host.home_of(user)
        self._owner: tuple[int, int] = (account.pw_uid, account.pw_gid)
        self._runtime: str = f"/run/user/{account.pw_uid}"
        # Give these to whatever is to run in the session.
        self.env: dict[str, str] = {"XDG_RUNTIME_DIR": self._runtime}
        self._running: tuple[Process, Path] | None = None

    @property
    def manager(self) -> Process:
        """The user's systemd, whose output holds that of the units."""
        assert self._running
        return self._running[0]

    def run(self, *words: Argument, status: int | None = 0, cwd: Path | None = None) -> Process:
        return self.host.run(*words, status=status, cwd=cwd, user=self.user, env=self.env)

    def process_ids(self) -> set[int]:
        """Every process that the user's systemd has started, or that descends from one."""
        assert self._running
        found: set[int] = set()
        for folder, _, _ in os.walk(self._running[1]):
            with suppress(OSError):  # A unit's cgroup goes with the unit.
                found.update(map(int, Path(folder, "cgroup.procs").read_text().split()))
        return found

    def start(self) -> None:
        """Logs in, and returns when the units that start with the session have been started."""
        cgroup = _new_cgroup()
        uid, gid = self._owner
        for path in [cgroup, *cgroup.iterdir()]:
            os.chown(path, uid, gid)
        # A user's manager runs only where a system's seems to.
        self.host.shell(f"mkdir -p /run/systemd/system; install -d -m 700 -o {uid} -g {gid} {self._runtime}")
        # There is no journal.
        settings = r"'[Manager]\nDefaultStandardOutput=inherit\n'"
        self.host.shell(f"printf {settings} | install -D -m 644 /dev/stdin /run/systemd/user.conf.d/lab.conf")
        inner = [
            "mount -t cgroup2 cgroup2 /sys/fs/cgroup",
            # Hides the units that this machine starts for every user.
            "test ! -d /etc/systemd/user || mount -t tmpfs tmpfs /etc/systemd/user",
            # Were it started on demand, it would take the place of a desktop's own notifications.
            "test ! -d /etc/systemd/user || ln -s /dev/null /etc/systemd/user/dunst.service",
            f"exec setpriv --reuid={uid} --regid={gid} --clear-groups {MANAGER} --user --log-target=console",
        ]
        outer = [
            f"echo 0 >{shlex.quote(str(cgroup / 'cgroup.procs'))}",
            f"exec unshare --cgroup --mount sh -ec {shlex.quote('; '.join(inner))}",
        ]
        manager = self.host.start("sh", "-ec", "; ".join(outer), env={**self.env, "HOME": str(self.home)})
        self._running = (manager, cgroup)

        def is_up() -> bool:
            if manager.status is not None:
                raise AssertionError(f"the user's systemd has ended: {manager}")
            return self.run("systemctl", "--user", "is-active", "default.target", status=None).status == 0

        wait_until(is_up, "the user's systemd", pause=0.1)

    def stop(self) -> None:
        """Logs out in good order."""
        if self._running:
            self._running[0].stop()
        self.close()

    def close(self) -> None:
        """Ends all of the session at once, as a power cut would."""
        if not self._running:
            return
        (manager, cgroup), self._running = self._running, None
        (cgroup / "cgroup.kill").write_text("1")
        manager.kill()
        wait_until(lambda: "populated 0" in (cgroup / "cgroup.events").read_text(), "the session's end")
        for folder, _, _ in os.walk(cgroup, topdown=False):
            Path(folder).rmdir()
        self.host.run("rm", "-rf", self._runtime)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
