#!/usr/bin/env python3
"""Runs the tests. See ./test-xv6.py --help and docs/testing.md."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent / "tools"))
    import runner

    sys.exit(runner.main())
