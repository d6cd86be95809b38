"""The commands as the tests of the radios run them, with time for an emulated processor."""

from lab import PATIENCE, Process

from .host import RadioHost


def send(host: RadioHost, *words, **how) -> Process:
    """Starts `nearsend --radio --json WORDS`."""
    options = "--radio", "--json", "--protocol", "nearby", "--wait", int(PATIENCE)
    return host.start("nearsend", *options, *words, **how)


def await_listing(host: RadioHost, text: str, *options) -> Process:
    """Lists the receivers, for ever longer, until `text` is in the list."""
    for wait in 6, 24, 60:
        lister = host.run("nearsend", "--radio", "--list", "--protocol", "nearby", "--wait", wait, *options)
        if text in lister.stdout:
            return lister
    raise AssertionError(f"no list had {text!r}: {lister}")
