"""Fixtures for tests of the real commands, which are taken from $NEARBY_BIN or .build/debug."""

from collections import Counter

import pytest
from lab import Lab, lacking, why_unavailable
from support import PROGRAMS
from support.terminal import Terminal


@pytest.fixture(scope="session")
def namespaces():
    if reason := why_unavailable():
        raise lacking(reason)


@pytest.fixture
def lab(namespaces):
    """An empty LAN. Its hosts, their processes and their files end with the test."""
    assert PROGRAMS.is_dir(), f"{PROGRAMS} does not exist: build first, or set NEARBY_BIN"
    with Lab(programs=PROGRAMS) as lab:
        yield lab


@pytest.fixture
def alice(lab):
    """A host on the LAN, without Avahi."""
    return lab.host("alice")


@pytest.fixture
def bob(lab):
    """Another host on the LAN, without Avahi."""
    return lab.host("bob")


@pytest.fixture
def terminal(lab):
    """Starts commands on terminals, which are closed when the test ends."""
    opened = []

    def start(*arguments, **options):
        opened.append(Terminal(*arguments, **options))
        return opened[-1]

    yield start
    for each in opened:
        each.close()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Adds the output of the lab's processes to the report of a failed test."""
    report = (yield).get_result()
    if report.failed and (lab := getattr(item, "funcargs", {}).get("lab")):
        output = "\n".join(repr(process) for host in lab.hosts for process in host.processes)
        report.sections.append(("Processes", output.encode(errors="backslashreplace").decode()))


def pytest_terminal_summary(terminalreporter):
    """Ends the run with a line for each reason why tests were skipped."""
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"{count} skipped: {reason.removeprefix('Skipped: ')}", yellow=True)
