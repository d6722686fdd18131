# Needs Debian's packages redmine-sqlite and puma. It sends no mail, and reaches no LDAP or repository.
name: redmine
install: |
  dpkg-query --show redmine | grep -q '5\.0\.' || { echo "Run: apt install redmine-sqlite puma"; exit 1; }
  tar -C /usr/share/redmine -ch --exclude=./instances --exclude=database.yml . | tar -C "$APP" -x
  cd "$APP" && echo 'gem "puma"; gem "sqlite3"' > Gemfile.local && sed -i '/^Dir\[/s/\[.*\]/[]/' Gemfile
  echo 'module Redmine; class MultiTenancy; end; def self.tenant? = true
    def self.root = Pathname(ENV["STATE"]); end' > lib/redmine/multi_tenancy.rb
  sed -i '/^ *def self.check_cache/a return clear_cache' app/models/setting.rb
  sed -i '/menu.push :ldap_authentication/,+2d' lib/redmine/preparation.rb
  sed -i '/resources :auth_sources/,+7d' config/routes.rb && bundle lock --local
setup: |
  mkdir "$STATE/config" "$STATE/files" "$STATE/log" "$STATE/tmp" && cd "$APP"
  echo "production: {adapter: sqlite3, database: $STATE/redmine.db}" > "$STATE/config/database.yml"
  ruby -rsecurerandom -e 'puts SecureRandom.hex(64)' > "$STATE/config/secret_key.txt"
  SCHEMA=/dev/null bundle exec rake db:migrate >/dev/null
  ruby -e 'require "./config/environment"; Redmine::DefaultData::Loader.load("en")
    User.update_all(must_change_passwd: false); User.anonymous; Setting.enabled_scm = []'
start: |
  cd "$APP" && exec bundle exec puma --environment production --bind "tcp://127.0.0.1:$PORT"
database: redmine.db
restart: false
login: {path: /login, username: admin, password: admin}
