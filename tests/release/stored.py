"""The files that release 0.1.0 left. Their README says what is in them."""

import json
from pathlib import Path

FOLDER = Path(__file__).with_name("0.1.0")
RECORDS = ["record.json", "record-with-receipts.json"]


def stored(name):
    return json.loads((FOLDER / name).read_bytes())
