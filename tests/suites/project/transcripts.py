"""transcripts.py [--update]: runs the `console` blocks of the tutorial and the README.

They run in one shell, and each must print what its page shows. The numbers move a little with
each update of the C library, so they may differ by 5%. With --update, the pages get what the
commands print now.
"""

import math
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "docs/tutorial.md", ROOT / "README.md"]
# A command after its prompt, and the lines up to the next prompt or the end of the block.
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def outputs_of(commands):
    # The size of the environment changes the counts, so it is the same wherever this runs.
    program = shlex.quote(shutil.which("hwcount"))
    script = f'hwcount() {{ env -i PATH=/usr/bin:/bin LANG=C.UTF-8 {program} "$@"; }}\n'
    # The separator must not hide a status from a later `echo $?`.
    script += "".join(f"{line}\nstatus=$?; printf '\\0'; (exit $status)\n" for line in commands)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples/tutorial", folder, dirs_exist_ok=True)
        done = subprocess.run(["bash", "-c", script], cwd=folder, text=True, input="",
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    return [re.sub(r" +$", "", text.strip("\n") + "\n", flags=re.MULTILINE).lstrip("\n")
            for text in done.stdout.split("\0")[:-1]]


def words_of(text):
    """Without the numbers, and without the bars that draw them."""
    return re.sub("[█-▏]", "", NUMBER.sub("N", text)).split()


def is_close(shown, printed):
    """A number may also have been rounded the other way."""
    decimals = len(shown.partition(".")[2])
    return math.isclose(float(shown.replace(",", "")), float(printed.replace(",", "")),
                        rel_tol=0.05, abs_tol=1.5 * 10 ** -decimals if decimals else 0)


def agree(shown, printed):
    return (words_of(shown) == words_of(printed)
            and all(map(is_close, NUMBER.findall(shown), NUMBER.findall(printed))))


def main():
    texts = [page.read_text(encoding="utf-8") for page in PAGES]
    steps = [step for text in texts for step in COMMAND.findall(text)]
    outputs = outputs_of([command for command, _ in steps])
    assert steps and len(outputs) == len(steps)
    if sys.argv[1:] == ["--update"]:
        for page, text in zip(PAGES, texts):
            text = COMMAND.sub(lambda step: f"$ {step[1]}\n{outputs.pop(0)}", text)
            page.write_text(text, encoding="utf-8")
        return None
    faults = [f"$ {command}\n-- the page shows:\n{shown}-- it prints:\n{printed}"
              for (command, shown), printed in zip(steps, outputs) if not agree(shown, printed)]
    return "".join(faults) + "If that is meant, run ./dev update-docs." if faults else None


if __name__ == "__main__":
    sys.exit(main())
