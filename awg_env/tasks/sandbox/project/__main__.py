"""The server process.

It reads JSON lines `[NUMBER, COMMAND, ARGUMENT...]`, and answers each with `[NUMBER, RESULT]`,
in any order. It exits when its standard input ends, which also happens when its parent is killed.

With `--build FILE` it writes a world's database instead, and with `--serve FILE --port N` it serves
that one file as an ordinary application does.
"""

import argparse
import json
import os
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TextIO

import django
import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from whitenoise import WhiteNoise

from awg_env.tasks.sandbox.project import clock
from awg_env.tasks.sandbox.world import World

# Building a world holds up every episode that waits for it, and must leave threads for the rest.
_MAX_COMMANDS = 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, metavar="FILE")
    parser.add_argument("--world", type=int, default=5, help="its number, for --build")
    parser.add_argument("--serve", type=Path, metavar="FILE")
    parser.add_argument("--port", type=int, default=0)
    given = parser.parse_args()
    # Standard output carries the replies, so nothing else may print to it.
    replies, sys.stdout = sys.stdout, sys.stderr
    os.environ["DJANGO_SETTINGS_MODULE"] = f"{__package__}.settings"
    if given.serve:
        # A transaction that reads before it writes would fail at once if another is writing.
        file = {
            "NAME": given.serve.resolve(strict=True),
            "OPTIONS": {"transaction_mode": "IMMEDIATE"},
        }
        settings.DATABASES["default"] |= file
        _server(get_wsgi_application(), given.port).run()
        return
    clock.install()
    django.setup()

    from awg_env.tasks.sandbox.project.episodes import Dispatcher
    from awg_env.tasks.sandbox.project.pristine import pristine_of

    if given.build:
        pristine_of(World(given.world)).save(given.build)
    else:
        _obey(Dispatcher(), replies)


def _server(sites: Any, port: int = 0) -> Any:
    application = WhiteNoise(sites, max_age=24 * 3600)
    for folder in settings.STATIC_DIRS:
        application.add_files(folder, prefix="static")
    return waitress.create_server(
        application, host="127.0.0.1", port=port, connection_limit=2000, asyncore_use_poll=True
    )


def _obey(episodes: Any, replies: TextIO) -> None:
    server = _server(episodes)
    threading.Thread(target=server.run, daemon=True).start()

    commands: dict[str, Any] = {
        "port": lambda: server.effective_port,
        "open": episodes.open,
        "difference": lambda key: list(map(vars, episodes.difference(key))),
        "save": episodes.save,
        "load": episodes.load,
        "close": episodes.close,
    }
    replying = threading.Lock()

    def obey(number: int, command: str, *arguments: Any) -> None:
        try:
            reply = json.dumps([number, commands[command](*arguments)], default=str)
        except Exception:
            traceback.print_exc()
            os._exit(1)
        with replying:
            print(reply, file=replies, flush=True)

    workers = ThreadPoolExecutor(_MAX_COMMANDS)
    for line in sys.stdin:
        workers.submit(obey, *json.loads(line))
    # There is nothing to save, and a request in flight must not hold the process up.
    os._exit(0)


if __name__ == "__main__":
    main()
