"""The `evenhand` command."""

import os

USERS_VARIABLES = dict(os.environ)
"""For the user's own code, which must not get what the command sets for Django and pydantic."""
