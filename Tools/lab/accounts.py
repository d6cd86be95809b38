"""The system's accounts, of which a user namespace may hold root's alone."""

import pwd
from pathlib import Path

from .needs import lacking


def account_of(user: str) -> pwd.struct_passwd:
    """The test cannot run if no process here can become `user`."""
    account = pwd.getpwnam(user)
    for line in Path("/proc/self/uid_map").read_text().splitlines():
        first, _, count = map(int, line.split())
        if first <= account.pw_uid < first + count:
            return account
    raise lacking("a second user needs root, or the package uidmap and a range in /etc/subuid")
