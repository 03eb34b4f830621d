"""Compile the event tables into C: compiler TABLES.c PRESETS.h TABLE..."""

import sys
from pathlib import Path

from check import check_references
from emit import emit, emit_presets
from reader import Reader
from source import SourceError, read_records


def main(output: str, presets: str, *tables: str) -> int:
    reader = Reader()
    try:
        for table in tables:
            reader.read_file(read_records(Path(table)))
        check_references(reader.db)
    except SourceError as error:
        print(error, file=sys.stderr)
        return 1
    Path(output).write_text(emit(reader.db), encoding="ascii")
    Path(presets).write_text(emit_presets(reader.db), encoding="ascii")
    return 0


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
