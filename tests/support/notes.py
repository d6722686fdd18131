"""A manifest and two templates for the small application in notes_app.py."""

import shutil
from pathlib import Path

import yaml

MANIFEST = {
    "name": "notes",
    "setup": '"$PYTHON" notes_app.py setup',
    "start": '"$PYTHON" notes_app.py serve',
    "database": "notes.db",
    "restart": False,
    "login": {"path": "/login", "username": "ann", "password": 1234},
}
TEMPLATES = {
    "add": """
goals: Add a note called "{title}".
values: {title: title}
steps: [{type: Title, text: "{title}"}, {click: Add}]
checks: [{added: note, values: {title: "{title}"}}]
""",
    "remove": """
split: test
goals: Remove the note "{note.title}".
rows: {note: {table: note}}
steps: [{click: Remove, beside: "{note.title}"}]
checks: [{removed: note, where: {id: "{note.id}"}}]
""",
}


def write_notes(folder, **changes):
    """The path of a manifest with these keys changed."""
    (folder / "templates").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("notes_app.py"), folder)
    for name, text in TEMPLATES.items():
        (folder / "templates" / f"{name}.yaml").write_text(text)
    (folder / "app.yaml").write_text(yaml.safe_dump(MANIFEST | changes))
    return folder / "app.yaml"
