"""Joins the page, its style and its scripts into one C string: embed.py OUTPUT PAGE."""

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
    Path(sys.argv[1]).write_text(f"const char profile_page[] = {{{numbers}, 0}};\n")


main()
