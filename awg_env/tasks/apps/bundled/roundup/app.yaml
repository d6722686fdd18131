# Its mail goes to a file.
name: roundup
install: |
  "$PYTHON" -m venv "$APP"
  "$APP/bin/pip" install --quiet --disable-pip-version-check roundup==2.6.0 waitress
setup: |
  "$APP/bin/roundup-admin" -i "$STATE" install classic sqlite \
    "tracker_web=$URL,mail_domain=example.org,mail_host=localhost,mail_debug=mail.log"
  "$APP/bin/roundup-admin" -i "$STATE" initialise admin
start: |
  exec "$APP/bin/python" -c 'import os, waitress
  from roundup.cgi.wsgi_handler import RequestDispatcher
  waitress.serve(RequestDispatcher(os.environ["STATE"]), listen="127.0.0.1:" + os.environ["PORT"])'
database: db/db
restart: false
login: {path: /, username: admin, password: admin}
