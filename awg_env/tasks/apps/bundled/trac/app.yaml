name: trac
install: |
  "$PYTHON" -m venv "$APP"
  "$APP/bin/pip" install --quiet --disable-pip-version-check Trac==1.6 'setuptools<80'
  # Its cache of ticket fields would outlast a change of world, and so need a restart.
  sed -i 's/_local.meta = self._local.cache = None/&; self._cache = {}/' "$APP"/lib/*/*/trac/cache.py
setup: |
  "$APP/bin/trac-admin" "$STATE" initenv Tracker sqlite:db/trac.db
  "$APP/bin/trac-admin" "$STATE" <<END
  permission add anonymous TICKET_ADMIN MILESTONE_ADMIN REPORT_ADMIN ROADMAP_ADMIN WIKI_ADMIN
  permission add anonymous PERMISSION_ADMIN
  config set trac auto_preview_timeout 0
  config set header_logo src ""
  config set components trac.versioncontrol.* disabled
  config set notification smtp_enabled false
  END
start: |
  exec "$APP/bin/tracd" --hostname 127.0.0.1 --port "$PORT" --single-env "$STATE"
database: db/trac.db
restart: false
