# The sandbox's site on django-machina. Needs the extra `sandbox`.
name: forum
setup: '"$PYTHON" -m awg_env.tasks.sandbox.project --build "$STATE/db.sqlite"'
start: 'exec "$PYTHON" -m awg_env.tasks.sandbox.project --serve "$STATE/db.sqlite" --port "$PORT"'
database: db.sqlite
restart: false
login: {path: /accounts/login/, username: robin_ashgrove, password: sandbox-demo}
