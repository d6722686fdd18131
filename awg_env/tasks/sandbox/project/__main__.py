"""The server process. Its arguments name the applications.

It reads JSON lines `[NUMBER, COMMAND, ARGUMENT...]`, and answers each with `[NUMBER, RESULT]`,
in any order. It exits when its standard input ends, which also happens when its parent is killed.
"""

import json
import os
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import django
import waitress
from django.conf import settings
from whitenoise import WhiteNoise

from awg_env.tasks.sandbox.project import clock

# Building a world holds up every episode that waits for it, and must leave threads for the rest.
_MAX_COMMANDS = 256


def main() -> None:
    # Standard output carries the replies, so nothing else may print to it.
    replies, sys.stdout = sys.stdout, sys.stderr
    os.environ["DJANGO_SETTINGS_MODULE"] = f"{__package__}.settings"
    clock.install()
    django.setup()

    from awg_env.tasks.sandbox.project.episodes import Episodes

    episodes = Episodes()
    application = WhiteNoise(episodes, max_age=24 * 3600)
    for folder in settings.STATIC_DIRS:
        application.add_files(folder, prefix="static")
    server = waitress.create_server(
        application, host="127.0.0.1", port=0, connection_limit=2000, asyncore_use_poll=True
    )
    threading.Thread(target=server.run, daemon=True).start()

    commands: dict[str, Any] = {
        "port": lambda: server.effective_port,
        "open": episodes.open,
        "difference": lambda key: list(map(vars, episodes.difference(key))),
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
