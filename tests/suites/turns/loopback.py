"""loopback.py server | client PORT | both: a slow echo server, and a client with a timeout."""

import os
import socket
import sys
import time

MESSAGE = b"x" * 30_000


def serve(listener):
    connection, _ = listener.accept()
    while message := connection.recv(len(MESSAGE)):
        time.sleep(0.001)
        connection.sendall(message)


def ask(port):
    with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
        answers = connection.makefile("rb")
        for _ in range(20):
            connection.sendall(MESSAGE)
            assert answers.read(len(MESSAGE)) == MESSAGE
        answers.close()
    print("20 answers")


if sys.argv[1] == "client":
    ask(int(sys.argv[2]))
    sys.exit()
server = socket.create_server(("127.0.0.1", 0))
if sys.argv[1] == "server":
    print(server.getsockname()[1], flush=True)
    serve(server)
elif os.fork():
    serve(server)
    os.wait()
else:
    ask(server.getsockname()[1])
