"""embed.py NAME.c FILE: makes the C string NAME of a file, with its styles and scripts in it."""

import re
import sys
from pathlib import Path


def inline(page: Path) -> str:
    def read(match: "re.Match[str]") -> str:
        return (page.parent / match[1]).read_text(encoding="utf-8")

    text = page.read_text(encoding="utf-8")
    text = re.sub(r'<link rel="stylesheet" href="(.*?)">',
                  lambda match: f"<style>\n{read(match)}</style>", text)
    return re.sub(r'<script src="(.*?)"></script>',
                  lambda match: f"<script>\n{read(match)}</script>", text)


def main() -> None:
    numbers = ",".join(f"'\\{byte:o}'" for byte in inline(Path(sys.argv[2])).encode())
    output = Path(sys.argv[1])
    output.write_text(f"const char {output.stem}[] = {{{numbers}, 0}};\n")


main()
