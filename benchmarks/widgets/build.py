"""Installing the libraries from npm, and bundling one page for each."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from awg_env.errors import ConfigError

HERE = Path(__file__).parent

# The policy keeps every library on loopback, whatever it would like to fetch.
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Widgets</title>
<meta http-equiv="Content-Security-Policy"
  content="default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:">
{style}<body style="padding: 24px"><h3>Order</h3><main></main><script src="{name}.js"></script>
"""
_INSTALL = (
    *("install", "--ignore-scripts", "--legacy-peer-deps", "--no-package-lock"),
    *("--no-audit", "--no-fund", "--no-update-notifier"),
)
_BUNDLE = (
    *("--bundle", "--jsx=automatic", "--loader:.ttf=dataurl", "--log-level=error"),
    '--define:process.env.NODE_ENV="production"',
    "--define:process.env={}",
)


def build(folder: Path, libraries: Iterable[str]) -> None:
    """Write `site/LIBRARY.html` under the folder. What is up to date is left alone."""
    _install(folder)
    site, modules = folder / "site", folder / "node_modules"
    shared = [*(HERE / "pages" / "shared").iterdir(), folder / "package.json"]
    for name in libraries:
        (source,) = (HERE / "pages").glob(f"{name}.js*")
        page = site / f"{name}.html"
        changed = max(path.stat().st_mtime for path in (source, *shared))
        if page.exists() and page.stat().st_mtime > changed:
            continue
        command = [str(modules / ".bin" / "esbuild"), str(source), f"--outdir={site}", *_BUNDLE]
        subprocess.run(command, check=True, env={**os.environ, "NODE_PATH": str(modules)})
        styled = (site / f"{name}.css").exists()
        style = f'<link rel="stylesheet" href="{name}.css">' if styled else ""
        page.write_text(_PAGE.format(style=style, name=name), encoding="utf-8")


def _install(folder: Path) -> None:
    wanted, stamp = (HERE / "package.json").read_bytes(), folder / "installed.json"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    if not (npm := shutil.which("npm")):
        raise ConfigError("The widget libraries come from npm. Install Node.js 20 or later.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "package.json").write_bytes(wanted)
    subprocess.run([npm, *_INSTALL], cwd=folder, check=True)
    stamp.write_bytes(wanted)
