"""Fixtures for tests that run inside Tools/radio-lab, with three hosts. See `make radio-test`."""

import shutil
import tempfile
from pathlib import Path

import pytest
from radio.bluetooth import disconnect
from radio.host import RadioHost
from support import PROGRAMS


@pytest.fixture(scope="session")
def programs():
    """A copy of the commands that any user can reach."""
    folder = Path("/tmp/programs")
    folder.mkdir(exist_ok=True)
    for program in PROGRAMS.glob("near*"):
        if program.is_file() and not program.suffix:
            shutil.copy(program, folder)
    return folder


@pytest.fixture
def hosts(programs):
    """The machines outlast a test. Their users' homes, processes and Bluetooth connections do not."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        made = [RadioHost(number, Path(folder), programs) for number in (1, 2, 3)]
        yield made
        for host in made:
            host.close()
        for host in made:
            disconnect(host)


@pytest.fixture
def alice(hosts):
    return hosts[0]


@pytest.fixture
def bob(hosts):
    return hosts[1]


@pytest.fixture
def carol(hosts):
    return hosts[2]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Adds the output of the hosts' processes to the report of a failed test."""
    report = (yield).get_result()
    if report.failed and (hosts := getattr(item, "funcargs", {}).get("hosts")):
        output = "\n".join(repr(process) for host in hosts for process in host.processes)
        report.sections.append(("Processes", output.encode(errors="backslashreplace").decode()))
