"""A small application: `notes_app.py setup` or `notes_app.py serve [memory | outside]`.

It keeps notes in SQLite or PostgreSQL, a file for each, and its sessions in the database. As many
applications do, it writes where those are into its settings when it is set up.
"""

import json
import os
import secrets
import sqlite3
import sys
import time
from contextlib import closing
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

SETTINGS = Path(os.environ["STATE"], "settings.json")
remembered = []


def query(sql, *values):
    settings = json.loads(SETTINGS.read_text())
    if settings["postgresql"]:
        import psycopg

        connection = psycopg.connect(settings["postgresql"], autocommit=True)
        sql = sql.replace("?", "%s").replace("INTEGER PRIMARY", "SERIAL PRIMARY")
    else:
        connection = sqlite3.connect(Path(settings["folder"], "notes.db"), isolation_level=None)
    with closing(connection):
        cursor = connection.execute(sql, values)
        return cursor.fetchall() if cursor.description else []


def files():
    return Path(json.loads(SETTINGS.read_text())["folder"], "files")


class Pages(BaseHTTPRequestHandler):
    def answer(self, body="", status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def logged_in(self):
        return query("SELECT 1 FROM session WHERE token = ?", self.headers.get("Cookie", ""))

    def do_GET(self):
        if self.path == "/login":
            self.answer("<form method=post><input name=u><input name=p type=password><button>In")
        elif not self.logged_in():
            self.answer(status=302, Location="/login")
        elif self.path == "/crash":
            os._exit(3)
        elif self.path == "/hang-up":
            self.close_connection = True
        elif self.path == "/logout":
            query("DELETE FROM session")
            self.answer(status=302, Location="/login")
        elif self.path == "/cached":
            count = query("SELECT count(*) FROM note")[0][0]
            self.answer(f"{count} notes", Cache_Control="max-age=9999999")
        else:
            time.sleep(0.001)
            outside = Path("outside.txt").read_text() if Path("outside.txt").exists() else ""
            notes = "".join(
                f"<form method=post action=/remove><p>{escape(title)} at {made} "
                f"<button name=id value={number}>Remove</button></form>"
                for number, title, made in query("SELECT * FROM note ORDER BY id")
            )
            self.answer(
                "<form method=post action=/add><label>Title <input name=title></label>"
                f"<button>Add</button></form>{notes}<p>{len([*files().iterdir()])} files"
                f"<p>{escape(' '.join(remembered) + outside)}"
            )

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/login":
            if form != {"u": "ann", "p": "1234"}:
                print("A wrong password was tried.")
                return self.answer(status=302, Location="/login")
            query("INSERT INTO session VALUES (?)", cookie := f"s={secrets.token_hex()}")
            return self.answer(status=302, Location="/", Set_Cookie=cookie)
        if self.path == "/remove":
            query("DELETE FROM note WHERE id = ?", int(form["id"]))
        else:
            query("INSERT INTO note (title, made) VALUES (?, ?)", form["title"], time.ctime())
            files().joinpath(secrets.token_hex()).touch()
            if "memory" in sys.argv:
                remembered.append(form["title"])
            if "outside" in sys.argv:
                Path("outside.txt").write_text(form["title"])
        return self.answer(status=302, Location="/")


if sys.argv[1] == "setup":
    settings = {"folder": os.environ["STATE"], "postgresql": os.getenv("DATABASE_URL")}
    SETTINGS.write_text(json.dumps(settings))
    files().mkdir()
    query("CREATE TABLE note (id INTEGER PRIMARY KEY, title TEXT, made TEXT)")
    query("CREATE TABLE session (token TEXT)")
    query("INSERT INTO note (title, made) VALUES ('Milk', 'noon'), ('Bread', 'noon')")
else:
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Pages).serve_forever()
