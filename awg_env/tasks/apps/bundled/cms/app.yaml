# The sandbox's site on Wagtail. Needs the extra `sandbox`.
name: cms
setup: '"$PYTHON" -m awg_env.tasks.sandbox.project --build "$STATE/db.sqlite"'
start: 'exec "$PYTHON" -m awg_env.tasks.sandbox.project --serve "$STATE/db.sqlite" --port "$PORT"'
database: db.sqlite
restart: false
home: /admin/
login: {path: /admin/login/, username: wren_calloway, password: sandbox-demo}
