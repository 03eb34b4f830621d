"""typist.py SHELL FOLDER TEXT: types TEXT and a tab at a terminal, and prints the line."""

import os
import pty
import re
import signal
import sys

shell, folder, text = sys.argv[1:]
SETUP = {
    "bash": f". /usr/share/bash-completion/bash_completion; . {folder}/hwcount.bash",
    "zsh": f"fpath=({folder} $fpath); autoload compinit; compinit -uD; bindkey -e",
}


def read_until(pattern):
    seen = ""
    while not (found := re.search(pattern, seen)):
        seen += os.read(terminal, 4096).decode(errors="replace")
    return found


pid, terminal = pty.fork()
if not pid:
    os.execvpe(shell, [shell, "--norc" if shell == "bash" else "-f"], os.environ | {"TERM": "dumb"})
signal.alarm(60)
os.write(terminal, f"{SETUP[shell]}; PS1=$((6 * 7))'ready>'\n".encode())
read_until("42ready>")
os.write(terminal, f"{text}\t\x01echo $((6 * 7)): \n".encode())
print(read_until(r"42: (.*?)\r\n")[1])
os.kill(pid, signal.SIGKILL)
