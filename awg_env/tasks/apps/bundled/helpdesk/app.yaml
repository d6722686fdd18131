# The sandbox's site on django-helpdesk. Needs the extra `sandbox`.
name: helpdesk
setup: '"$PYTHON" -m awg_env.tasks.sandbox.project --build "$STATE/db.sqlite"'
start: 'exec "$PYTHON" -m awg_env.tasks.sandbox.project --serve "$STATE/db.sqlite" --port "$PORT"'
database: db.sqlite
restart: false
home: /dashboard/
login: {path: /accounts/login/, username: sasha_wrenfield, password: sandbox-demo}
