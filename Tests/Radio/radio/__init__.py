"""What the tests of the radios share, beside the fixtures in conftest.py."""
