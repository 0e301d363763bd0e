"""The process in which the rfiscope programs run networks, with a Python of the user's choice.

Requests and replies are lines of JSON on the standard input, which is a socket.
"""

import importlib.util
import json
import os
import socket
import sys
from pathlib import Path
from typing import Any

OLDEST_PYTHON = (3, 11)


def obstacle() -> str:
    """Says why this Python cannot import the package; empty if it can."""
    if sys.version_info < OLDEST_PYTHON:
        return (
            f"Networks need Python 3.11 or later, and {sys.executable} is "
            f"{sys.version_info[0]}.{sys.version_info[1]}; choose another Python."
        )
    if importlib.util.find_spec("numpy") is None:
        return (
            f"Networks need PyTorch and NumPy; run '{sys.executable} -m pip install torch numpy', "
            "or choose another Python."
        )
    return ""


def import_own_package() -> None:
    """Imports the programs' own `rfiscope`, whatever other version this Python may have.

    It lies beside this file, or in a pip or conda installation around it. The directory is not
    added to the path, since it may hold another Python's NumPy.
    """
    places = (above / "rfiscope/__init__.py" for above in Path(__file__).parents)
    spec = importlib.util.spec_from_file_location("rfiscope", next(filter(Path.exists, places)))
    assert spec and spec.loader
    sys.modules["rfiscope"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["rfiscope"])


def main() -> None:
    # An inherited descriptor would keep the parent's lock on a data file.
    os.closerange(4, os.sysconf("SC_OPEN_MAX"))
    connection = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def send(message: "dict[str, Any]") -> None:
        text = json.dumps(message, ensure_ascii=False) + "\n"
        connection.sendall(text.encode(errors="replace"))

    requests = map(json.loads, connection.makefile("rb"))
    if obstacle():
        for _ in requests:
            send({"error": obstacle()})
        return
    import_own_package()
    from rfiscope._server import Server

    server = Server(send)
    for request in requests:
        send(server.answer(request))


main()
