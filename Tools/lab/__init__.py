"""A private LAN of network namespaces, for the system tests, the benchmark and the soak test.

    with Lab(programs=Path(".build/debug")) as lab:
        alice, bob = lab.host("alice"), lab.host("bob")
        receiver = bob.start("nearrecv", "--json", "--yes", "--once", bob.home / "in")
        receiver.event("ready")
        alice.run("nearsend", "--to", "bob", "README.md")

It needs iproute2, util-linux and root (see Tools/as-lab-root.sh), and has no route to any real network.
"""

from .cable import Cable
from .host import Host
from .lab import Lab, why_unavailable
from .login import Login
from .needs import lacking
from .network import Network
from .process import PATIENCE, Process, wait_until
from .trees import differences

__all__ = [
    "PATIENCE",
    "Cable",
    "Host",
    "Lab",
    "Login",
    "Network",
    "Process",
    "differences",
    "lacking",
    "wait_until",
    "why_unavailable",
]
