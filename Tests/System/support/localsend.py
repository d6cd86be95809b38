"""Starts LocalSend peers: our strict stand-in for the app, and two programs that others wrote."""

import json
import os
import sys
import textwrap
from pathlib import Path

import pytest
from lab import Host, Process

from . import REPOSITORY, require

SUPPORT = Path(__file__).parent
PEERS = Path(os.environ.get("NEARBY_LOCALSEND_PEERS", REPOSITORY / ".build/localsend-peers"))


def start_app(host: Host, *options, role: str = "receive") -> Process:
    """Starts the stand-in, which saves in ~/phone. Its fingerprint is the process's `fingerprint`."""
    require("openssl")
    script = SUPPORT / "localsend_app.py"
    app = host.start(sys.executable, script, role, host.home / "phone", "--address", host.address, *options)
    app.fingerprint = app.event("ready")["fingerprint"]
    return app


def start_script(host: Host, target: Host, code: str, **how) -> Process:
    """Runs `code` with `app`, the stand-in's `Identity`, and `host`, the address of `target`."""
    require("openssl")
    prelude = f"from localsend_app import *\napp, host = Identity('keys'), {json.dumps(target.address)}\n"
    environment = {"PYTHONPATH": str(SUPPORT), "PYTHONDONTWRITEBYTECODE": "1"}
    return host.start(sys.executable, "-c", prelude + textwrap.dedent(code), env=environment, **how)


def run_script(host: Host, target: Host, code: str, timeout: float = 60) -> Process:
    script = start_script(host, target, code)
    assert script.wait(timeout) == 0, script.stderr
    return script


def peer_program(package: str, program: str) -> Path:
    """A command of an independent implementation. The test is skipped where that is not installed."""
    path = PEERS / package / "bin" / program
    if not path.exists():
        pytest.skip(f"{package} is not installed; run Tools/install-localsend-peers.sh")
    return path
