"""One machine of the radio lab."""

import os
import shutil
from pathlib import Path

from lab import Host


class RadioHost(Host):
    """Named h1, h2 or h3. Commands run as the user at its screen, unless they are given `user="root"`."""

    def __init__(self, number: int, folder: Path, programs: Path) -> None:
        self.name = f"h{number}"
        self.number = number
        self.adapter = f"hci{number - 1}"
        self._folder = folder / self.name
        self.home = self._folder / "home"
        self.home.mkdir(parents=True)
        shutil.chown(self.home, "desktop")
        self.processes = []
        self.env = {"LANG": "C.UTF-8", "PATH": f"{programs}:{os.environ['PATH']}"}

    @property
    def pid(self) -> int:
        return int(Path(f"/run/hosts/{self.name}/pid").read_text())

    def command(self, *words, user=None, cwd=None):
        home = self.home_of(user) if user else self.home
        becoming = [] if user == "root" else ["desktop"]
        return ["on", self.name, *becoming, "env", f"--chdir={cwd or home}", f"HOME={home}", *words]

    def close(self) -> None:
        for process in reversed(self.processes):
            process.kill()
