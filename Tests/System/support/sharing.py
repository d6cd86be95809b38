"""Steps that the tests of nearsend --share and nearget share."""

from lab import Host, Process


def start_share(host: Host, *words) -> Process:
    """Starts `nearsend --share --json WORDS` and waits until it can be found."""
    sharer = host.start("nearsend", "--share", "--json", *words)
    sharer.event("ready")
    return sharer


def fetch(host: Host, *words, status: int | None = 0) -> Process:
    """Runs `nearget --json --from bob --dir ~/in WORDS`."""
    return host.run("nearget", "--json", "--from", "bob", "--dir", "in", *words, status=status)


def listed(host: Host, *path) -> list[str]:
    return [entry["path"] for entry in fetch(host, "--list", *path).events("entry")]
