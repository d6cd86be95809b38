"""Starts Quick Share peers: our strict stand-in for a phone, and pyquickshare."""

import json
import os
import sys
import textwrap
from pathlib import Path

from lab import Host, Process

from . import REPOSITORY

SUPPORT = Path(__file__).parent
PEER = Path(os.environ.get("NEARBY_QUICKSHARE_PEER", REPOSITORY / ".build/quickshare-peer"))
ENVIRONMENT = {"PYTHONPATH": str(SUPPORT), "PYTHONDONTWRITEBYTECODE": "1"}


def start_phone(host: Host, *options, role: str = "receive") -> Process:
    """Starts the stand-in, which is called Pixel and saves in ~/phone. Its port is the process's `port`."""
    script = SUPPORT / "quickshare_phone.py"
    phone = host.start(sys.executable, script, role, "--address", host.address, *options, env=ENVIRONMENT)
    phone.port = phone.event("ready").get("port")
    return phone


def start_script(host: Host, target: Host, code: str, **how) -> Process:
    """Runs `code` with all of `quickshare_wire`, and `host`, the address of `target`."""
    prelude = f"from quickshare_wire import *\nhost = {json.dumps(target.address)}\n"
    return host.start(sys.executable, "-c", prelude + textwrap.dedent(code), env=ENVIRONMENT, **how)


def run_script(host: Host, target: Host, code: str) -> Process:
    script = start_script(host, target, code)
    assert script.wait() == 0, script.stderr
    return script


def start_pyquickshare(host: Host, *words) -> Process:
    """It saves in ~/downloads."""
    assert (PEER / "installed").exists(), (
        "pyquickshare is not installed; run Tools/install-quickshare-peer.sh"
    )
    (host.home / "downloads").mkdir(exist_ok=True)
    script = SUPPORT / "pyquickshare_peer.py"
    return host.start(PEER / "bin/python", script, *words, env={"QUICKSHARE_IP": host.address})
