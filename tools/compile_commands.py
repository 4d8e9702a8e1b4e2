"""Prints a compilation database. The arguments are pairs: clang's flags, then the sources."""

import json
import os
import sys

if __name__ == "__main__":
    entries = [{"directory": os.getcwd(), "file": source,
                "arguments": ["clang", *flags.split(), "-fno-caret-diagnostics", "-c", source]}
               for flags, sources in zip(sys.argv[1::2], sys.argv[2::2])
               for source in sources.split()]
    print(json.dumps(entries, indent=1))
