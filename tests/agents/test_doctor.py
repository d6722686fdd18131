import os
import shutil
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("fc-match"), reason="fontconfig")
def test_it_names_the_scripts_that_would_be_boxes_and_the_fix(tmp_path):
    latin = subprocess.check_output(["fc-list", "--format=%{file}\n", ":lang=en"], text=True)
    wide = subprocess.check_output(["fc-list", "--format=%{file}\n", ":charset=4eec"], text=True)
    shutil.copy(min(set(latin.splitlines()) - set(wide.splitlines())), tmp_path)
    config = f"<fontconfig><dir>{tmp_path}</dir><cachedir>{tmp_path}/cache</cachedir></fontconfig>"
    (tmp_path / "fonts.conf").write_text(config)
    command = [sys.executable, "-m", "awg_agents.cli", "doctor", "--browser-only"]
    variables = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    report = " ".join(subprocess.check_output(command, env=variables, text=True).split())
    assert "missing fonts: Screenshots show boxes for Chinese" in report
    assert "apt-get install fonts-wqy-microhei" in report
