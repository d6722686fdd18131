name: shelf
setup: '"$PYTHON" shelf.py "$STATE/shelf.db"'
start: 'exec "$PYTHON" shelf.py "$STATE/shelf.db" "$PORT"'
database: shelf.db
restart: false
