import os
from pathlib import Path

import pytest
from hypothesis import settings
from support.web import Servers

from awg_env.browser import run
from awg_env.browser.process import Lease

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("AWG_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("AWG_REFERENCE_DATA does not name a folder of reference data")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def warm_browser():
    """Once a test has started the browser, it stays for the others."""
    lease = Lease()
    yield
    run(lease.release())


@pytest.fixture
def serve():
    """`serve({path: html, Reply or function})` starts a loopback server and gives its address."""
    with Servers() as servers:
        yield servers.start
