"""Fixtures for tests on a real GNOME Shell, which all share one login. See `make desktop-test`."""

import shutil

import pytest
from lab import Lab, lacking, why_unavailable
from lab.desktop import Gnome
from support import PROGRAMS, REPOSITORY

SCREENSHOTS = REPOSITORY / ".build/screenshots"
# All of the home folder that outlasts a test: the desktop's own files, and what was installed.
KEPT = {".cache": None, ".config": {"dconf", "ibus"}, ".local": {"bin", "etc", "libexec", "share"}}


@pytest.fixture(scope="session")
def lab():
    if reason := why_unavailable():
        raise lacking(reason)
    assert PROGRAMS.is_dir(), f"{PROGRAMS} does not exist: build first, or set NEARBY_BIN"
    with Lab(programs=PROGRAMS) as lab:
        yield lab


@pytest.fixture(scope="session")
def gnome(lab):
    """The login on the host `anna`, with Nearby installed in ~/.local."""
    desktop = Gnome(lab.host("anna"))
    prefix = desktop.home / ".local"
    desktop.host.run(REPOSITORY / "Tools/packaging/files.sh", "install", "", prefix, PROGRAMS, timeout=120)
    desktop.host.run("chown", "-R", f"{desktop.login.user}:", prefix)
    with desktop:
        yield desktop


@pytest.fixture
def desktop(gnome):
    """The shared login, as if Nearby had never run there: no window, unit, notification or file."""
    yield gnome
    gnome.reset()
    for entry in gnome.home.iterdir():
        if entry.name not in KEPT:
            remove(entry)
        elif kept := KEPT[entry.name]:
            for each in entry.iterdir():
                if each.name not in kept:
                    remove(each)
    gnome.run("systemctl", "--user", "daemon-reload")


@pytest.fixture
def neighbour(lab):
    """Makes further hosts on the LAN, by name, which end with the test."""
    made = []

    def make(name):
        made.append(lab.host(name))
        return made[-1]

    yield make
    for host in made:
        lab.remove(host)


@pytest.fixture
def bob(neighbour):
    return neighbour("bob")


@pytest.fixture
def screenshot(desktop):
    """Saves the screen, or an element, as .build/screenshots/NAME.png."""
    return lambda name, of=None: desktop.screenshot(SCREENSHOTS / f"{name}.png", of)


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Adds the output of the lab's processes, and a screenshot, to the report of a failed test."""
    report = (yield).get_result()
    fixtures = getattr(item, "funcargs", None) or {}
    if report.failed and (lab := fixtures.get("lab")):
        output = "\n".join(repr(process) for host in lab.hosts for process in host.processes)
        report.sections.append(("Processes", output.encode(errors="backslashreplace").decode()))
    if report.failed and (gnome := fixtures.get("gnome")):
        file = SCREENSHOTS / f"failed-{item.name}.png"
        gnome.screenshot(file)
        report.sections.append(("Screen", str(file)))
