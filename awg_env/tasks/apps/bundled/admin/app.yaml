# The sandbox's site on django-oscar's dashboard. Needs the extra `sandbox`.
name: admin
setup: '"$PYTHON" -m awg_env.tasks.sandbox.project --build "$STATE/db.sqlite"'
start: 'exec "$PYTHON" -m awg_env.tasks.sandbox.project --serve "$STATE/db.sqlite" --port "$PORT"'
database: db.sqlite
restart: false
home: /dashboard/
login: {path: /dashboard/login/, username: morgan.tallowby@example.com, password: sandbox-demo}
