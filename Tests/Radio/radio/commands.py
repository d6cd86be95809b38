"""The commands as the tests of the radios run them, with time for an emulated processor."""

from lab import PATIENCE, Process, wait_until

from .host import RadioHost


def send(host: RadioHost, *words, **how) -> Process:
    """Starts `nearsend --radio --json WORDS`."""
    options = "--radio", "--json", "--protocol", "nearby", "--wait", int(PATIENCE)
    return host.start("nearsend", *options, *words, **how)


def await_listing(host: RadioHost, text: str, *options) -> Process:
    """Lists the receivers until `text` is in the list."""

    def listing():
        lister = host.run("nearsend", "--radio", "--list", "--protocol", "nearby", *options)
        return lister if text in lister.stdout else None

    return wait_until(listing, f"a list with {text!r}")
