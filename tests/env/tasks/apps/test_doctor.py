import pytest

from awg_env import ConfigError
from awg_env.browser import run
from awg_env.tasks.apps.doctor import check_app
from awg_env.tasks.apps.manifest import load_manifest


def examine(manifest):
    findings = {}
    run(check_app(load_manifest(manifest), findings.__setitem__))
    return findings


def test_a_clean_application_passes_after_its_forms_were_used(notes):
    findings = examine(notes())
    assert findings["login"] == "ann"
    assert "changed 2 rows and 1 files" in findings["reset"]


def test_what_is_kept_in_memory_needs_a_restart(notes):
    manifest = notes(start='"$PYTHON" notes_app.py serve memory')
    with pytest.raises(ConfigError, match="keeps that in memory: remove `restart: false`"):
        examine(manifest)
    manifest.write_text(manifest.read_text().replace("restart: false", ""))
    assert "reset" in examine(manifest)


def test_a_file_outside_the_state_is_found(notes):
    with pytest.raises(ConfigError, match=r"writes outside \$STATE"):
        examine(notes(start='"$PYTHON" notes_app.py serve outside'))
