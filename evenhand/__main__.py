"""The entry point. The apps have names such as `core`, so only this process and its server see them."""

import sys
from pathlib import Path

# A wheel keeps them in `_apps`, and a checkout beside this package.
_package = Path(__file__).parent
sys.path.insert(0, str(_package / "_apps" if (_package / "_apps").is_dir() else _package.parent))


def main() -> None:
    from evenhand.cli import main

    main.main()


if __name__ == "__main__":
    main()
