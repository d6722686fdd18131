#!/usr/bin/env bash
# Installs what pip cannot: `system.sh browser`, `ocr`, `apps` or `node`. Run it through make.
set -euo pipefail
bin=${VENV:-.venv}/bin

# Usage: apt_install REASON PACKAGE...
apt_install() {
  local reason=$1 sudo=""
  shift
  if ! command -v apt-get >/dev/null; then
    echo "$reason Install with your system's package manager: $*" >&2
    return 1
  fi
  if [ "$(id -u)" != 0 ]; then
    echo "$reason Installing $* with apt needs root, so sudo may ask for your password." >&2
    sudo=sudo
  fi
  $sudo apt-get update -qq &&
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

has_browser() { report=$("$bin/awg" doctor --browser-only 2>&1); }

browser() {
  # A browser that the user has named is theirs to fix.
  if ! has_browser && [ -z "${AWG_BROWSER:-}" ]; then
    echo "No Chromium starts yet. Trying Playwright's download."
    local reason="Playwright's Chromium could not be downloaded or started."
    { "$bin/playwright" install --only-shell chromium && has_browser; } ||
      apt_install "$reason" chromium-headless-shell fonts-liberation ||
      apt_install "$reason" chromium fonts-liberation || true
  fi
  [[ $report == *"ok       browser"* ]] || has_browser || { echo "$report" >&2; return 1; }
  # All but screenshots works without them.
  [[ $report == *"ok       fonts"* ]] ||
    apt_install "Screenshots need fonts for Chinese, Japanese, Korean and emoji." \
      fontconfig fonts-wqy-microhei fonts-noto-color-emoji || true
}

ocr() {
  [[ $(tesseract --list-langs 2>/dev/null) == *chi_sim* ]] ||
    apt_install "The OCR tests need Tesseract." tesseract-ocr tesseract-ocr-chi-sim
}

apps() {
  command -v faketime >/dev/null ||
    apt_install "Applications need libfaketime to replay." faketime
  command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null ||
    apt_install "The tests of applications start a PostgreSQL server." postgresql
}

node() {
  command -v npm >/dev/null || apt_install "Linting the JavaScript needs Node.js." nodejs npm
}

"$1"
