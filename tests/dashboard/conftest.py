"""One browser and one server. Pages read their settings at every draw, so a test rewrites the server's `.env`."""

import os
from urllib.parse import urlsplit

import pytest

from tests.dashboard import site as real


@pytest.fixture(scope="package")
def server(new_database, tmp_path_factory):
    if not real.CHROMIUM:
        pytest.skip("needs chromium on PATH")
    folder = tmp_path_factory.mktemp("server")
    (folder / ".env").write_text(f"DATABASE_URL='{new_database()}'")
    with real.served(dict(os.environ), folder) as address, real.browser() as browser:
        yield address, folder / ".env", browser


@pytest.fixture
def visit(server):
    """Opens a path of the dashboard on a database, in a new browser profile. Upper-case arguments are settings."""
    address, settings_file, browser = server
    contexts, faults = [], []

    def opened(url, path="", **options):
        settings = {"DATABASE_URL": url} | {name: options.pop(name) for name in list(options) if name.isupper()}
        settings_file.write_text("".join(f"{name}='{value}'\n" for name, value in settings.items()))
        contexts.append(browser.new_context(**{"viewport": real.DESKTOP, "timezone_id": "UTC"} | options))
        contexts[-1].add_init_script(real.NO_ANIMATION)
        page = contexts[-1].new_page()
        page.set_default_timeout(real.PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request", lambda asked: urlsplit(asked.url).hostname in ("127.0.0.1", None) or faults.append(asked.url)
        )
        page.goto(f"{address}/{path}")
        real.drawn(page)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == [], "a script failed in the browser, or the page asked another host for something"
