import os
import shutil
from pathlib import Path

import pytest
lazy from selenium import webdriver

lazy from apriori_lab.cluster.runtime.conda import local_java


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Lets `make check` leave out the tests that need a JVM or a browser."""
    for item in items:
        for need in {"java", "browser"} & set(item.fixturenames):
            item.add_marker(need)


@pytest.fixture(scope="session")
def java():
    """Point JAVA_HOME at the pinned Java, which is fetched on first use."""
    home = local_java()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_HOME", str(home))
        yield home


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets, which are too big to keep in the repository."""
    folder = Path(os.environ.get("DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"the public data sets are not in {folder}. Set DATA to their folder")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, which can resolve no name."""
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update"]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND", "window-size=1100,900"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium
