"""A small application to mine. It starts empty, counts page views, and stamps what it saves."""

import os
import secrets
import sqlite3
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

HEADER = "<h1>Shelf</h1><a href=/>Home</a> <a href=http://elsewhere.test/>Maker</a>"
REMEMBERED = set()
SCHEMA = """
CREATE TABLE books (
    id INTEGER PRIMARY KEY, title, pages INT, lent INT DEFAULT 0, token,
    saves DEFAULT 0, lock_version DEFAULT 0);
CREATE TABLE history (id INTEGER PRIMARY KEY, book_id REFERENCES books, field);
CREATE TABLE reviews (id INTEGER PRIMARY KEY, book_id REFERENCES books, body);
CREATE TABLE visits (id INTEGER PRIMARY KEY, path);
"""


def form(action, heading, fields):
    inputs = "".join(
        f'<p><label>{name.title()} <input name="{name}" value="{escape(str(value))}"></label>'
        for name, value in fields.items()
    )
    return f"<h2>{heading}</h2>{button(action, 'Save', inputs)}"


def button(action, label, inputs=""):
    return f'<form method=post action="{action}">{inputs}<button>{label}</button></form>'


def page(db, path):
    if path == "/new":
        return form("/new", "New book", {"title": "", "pages": ""}).replace(
            '"pages"', '"pages" type=number'
        )
    if path.startswith("/book/"):
        number = int(path.split("/")[2])
        title, pages = db.execute("SELECT title, pages FROM books WHERE id=?", [number]).fetchone()
        if path.endswith("/edit"):
            return form(path, "Edit book", {"title": title})
        return (
            f"<h2>{escape(title)}</h2><p>Pages: {pages}</p><a href={path}/edit>Edit</a>"
            f"{button(path + '/lend', 'Mark as lent')}"
            f"{form(path + '/review', 'Add a review', {'body': ''})}"
        )
    rows = "".join(
        f"<tr><td><a href=/book/{number}>{escape(title)}</a>"
        f"<td>{button(f'/book/{number}/delete', 'Delete')}"
        for number, title in db.execute("SELECT id, title FROM books ORDER BY title")
    )
    return f"<h2>Books</h2><a href=/new>New book</a><table>{rows}</table>"


def save(db, path, fields):
    number, verb = (["", *path.split("/")])[-2:]
    statement = {
        "new": "INSERT INTO books (title, pages, token) VALUES (:title, :pages, :token)",
        "edit": "UPDATE books SET title=:title, token=:token, saves=saves + 1 WHERE id=:id",
        "lend": "UPDATE books SET lent=1, token=:token, lock_version=1 WHERE id=:id",
        "review": "INSERT INTO reviews (book_id, body) VALUES (:id + 0, :body)",
        "delete": "DELETE FROM books WHERE id=:id",
    }[verb]
    db.execute(statement, fields | {"id": number, "token": secrets.token_hex(4)})
    if verb == "edit":
        db.execute("INSERT INTO history (book_id, field) VALUES (?, 'title')", [int(number)])
    if verb == "delete":
        db.execute("DELETE FROM reviews WHERE book_id=?", [int(number)])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with sqlite3.connect(sys.argv[1]) as db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute("INSERT INTO visits (path) VALUES (?)", [self.path])
            body = HEADER + page(db, self.path)
            if "SHELF_REMEMBERS" in os.environ:
                REMEMBERED.update(title for (title,) in db.execute("SELECT title FROM books"))
                body += f"<p>{escape(', '.join(sorted(REMEMBERED)))}"
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        with sqlite3.connect(sys.argv[1]) as db:
            db.execute("PRAGMA synchronous = OFF")
            save(db, self.path, dict(parse_qsl(text, keep_blank_values=True)))
        self.send_response(303)
        self.send_header("Location", "/")
        self.end_headers()

    def log_message(self, *_):
        pass


if sys.argv[2:]:
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
else:
    sqlite3.connect(sys.argv[1]).executescript(SCHEMA)
