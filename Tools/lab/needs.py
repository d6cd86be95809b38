"""What happens to a test that this machine cannot run."""

import os
from unittest import SkipTest


def lacking(reason: str) -> Exception:
    """The error to raise: a skip, or a failure where LAB_REQUIRED is set, as .ci/run does for root."""
    return RuntimeError(reason) if os.environ.get("LAB_REQUIRED") else SkipTest(reason)
