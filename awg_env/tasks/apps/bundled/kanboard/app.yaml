# Needs git, and PHP 8 with its sqlite3, mbstring, xml and gd extensions.
name: kanboard
install: |
  git clone --quiet --depth 1 --branch v1.2.53 https://github.com/kanboard/kanboard "$APP"
  test "$(git -C "$APP" rev-parse HEAD)" = 3c88caa218c8b631e5d663552625a64b86f7f1d6
setup: |
  DATA_DIR="$STATE" php "$APP/cli" db:migrate
# No mail, no plugin directory, and no fetching of addresses.
# Under the held clock every file looks just written, and by default PHP does not cache such a file.
start: |
  export DATA_DIR="$STATE" MAIL_CONFIGURATION=false PLUGIN_API_URL=/dev/null
  exec php -d sendmail_path=/bin/true -d allow_url_fopen=0 -d opcache.enable_cli=1 \
    -d opcache.validate_timestamps=0 -d opcache.file_update_protection=0 \
    -d session.gc_probability=0 -S "127.0.0.1:$PORT" -t "$APP"
database: db.sqlite
restart: false
login: {path: "/?controller=AuthController&action=login", username: admin, password: admin}
