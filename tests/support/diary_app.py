"""An application with each kind of state that a page load leaves behind. It logs its requests."""

import os
import sqlite3
import sys
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

STATE = Path(os.environ["STATE"])
LINKS = "".join(f"<a href=/{name}>{name}</a> " for name in ("home", "visits", "ping", "cached"))
CONTROLS = f"""<title>Diary</title>{LINKS}<a href=/home target=_blank>tab</a>
<form method=post action=/add><button>add</button><button formaction=/drop>drop</button>
<button formaction=/check>check</button></form>
<button onclick="history.back()">back</button>
<button onclick="out.append(JSON.stringify(sessionStorage), document.referrer)">show</button>
<button onclick="sessionStorage.mark = '!'">mark</button><p id=out></p>"""
SCRIPTS = {
    "/visits": "out.append(localStorage.visits = Number(localStorage.visits ?? 0) + 1)",
    "/ping": "fetch('/add', {method: 'POST', redirect: 'manual'})",
}


def query(sql):
    with closing(sqlite3.connect(STATE / "diary.db", isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


class Pages(BaseHTTPRequestHandler):
    def answer(self, status, body="", **headers):
        with Path("requests.log").open("a") as log:
            print(self.command, self.path, file=log)
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self):
        saved = "Saved." * ("flash=1" in self.headers.get("Cookie", ""))
        entries = query("SELECT id FROM entry")
        files = sorted(path.name for path in (STATE / "files").iterdir())
        page = f"{CONTROLS}{saved} {entries} {files}<script>{SCRIPTS.get(self.path, '')}</script>"
        caching = "max-age=999" if self.path == "/cached" else "no-cache"
        self.answer(200, page, Set_Cookie="flash=0", Cache_Control=caching)

    def do_POST(self):
        if self.path == "/check":
            return self.answer(200, f"{CONTROLS}Checked.")
        if self.path == "/add":
            [(number,)] = query("INSERT INTO entry DEFAULT VALUES RETURNING id")
            (STATE / "files" / str(number)).touch()
        else:
            for (number,) in query("DELETE FROM entry RETURNING id"):
                (STATE / "files" / str(number)).unlink()
        return self.answer(302, Location="/home", Set_Cookie="flash=1")


if sys.argv[1] == "setup":
    (STATE / "files").mkdir()
    (STATE / "files" / "1").touch()
    query("PRAGMA journal_mode = WAL")
    query("CREATE TABLE entry (id INTEGER PRIMARY KEY AUTOINCREMENT)")
    query("INSERT INTO entry DEFAULT VALUES")
else:
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Pages).serve_forever()
