# The sandbox's site on django-oscar's storefront. Needs the extra `sandbox`.
name: shop
setup: '"$PYTHON" -m awg_env.tasks.sandbox.project --build "$STATE/db.sqlite"'
start: 'exec "$PYTHON" -m awg_env.tasks.sandbox.project --serve "$STATE/db.sqlite" --port "$PORT"'
database: db.sqlite
restart: false
home: /catalogue/
login: {path: /accounts/login/, username: robin.ashgrove@example.com, password: sandbox-demo}
