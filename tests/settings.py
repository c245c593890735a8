"""The product's settings, on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["EVENHAND_HOME"] = _home = tempfile.mkdtemp(prefix="evenhand-tests-")
os.environ.pop("EVENHAND_URL", None)
os.environ.pop("EMAIL_URL", None)
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from evenhand.settings import *  # noqa: E402, F403
from evenhand.settings import DATABASES, HOME  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory: threads must lock as they do in a real server.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"

# Or each of the thousands of test clients lists every static file first.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
