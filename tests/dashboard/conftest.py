"""One browser and one server. Pages read their settings at every draw, so a test rewrites the server's `.env`."""

import os
from contextlib import ExitStack, contextmanager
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
        yield address, folder / ".env", browser, new_tab(browser)


def new_tab(browser, **options):
    context = browser.new_context(**{"viewport": real.DESKTOP, "timezone_id": "UTC"} | options)
    context.add_init_script(real.NO_ANIMATION)
    context.set_default_timeout(real.PATIENCE_MS)
    return context.new_page()


@contextmanager
def as_new(tab, viewport=real.DESKTOP, color_scheme="light"):
    """A tab that has run the app's scripts before loads them in half the time. It keeps nothing else."""
    tab.set_viewport_size(viewport)
    tab.emulate_media(color_scheme=color_scheme)
    yield tab
    for other in set(tab.context.pages) - {tab}:
        other.close()
    tab.evaluate("if (location.host) { localStorage.clear(); sessionStorage.clear() }")
    tab.goto("about:blank")
    tab.context.clear_cookies()


@pytest.fixture
def visit(server):
    """Opens a path of the dashboard on a database, as a new visitor. Upper-case arguments are settings."""
    address, settings_file, browser, used_tab = server
    pages, faults = [], []
    listeners = {
        "pageerror": lambda error: faults.append(str(error)),
        "request": lambda asked: urlsplit(asked.url).hostname in ("127.0.0.1", None) or faults.append(asked.url),
    }

    def opened(url, path="", **options):
        settings = {"DATABASE_URL": url} | {name: options.pop(name) for name in list(options) if name.isupper()}
        settings_file.write_text("".join(f"{name}='{value}'\n" for name, value in settings.items()))
        if pages or "timezone_id" in options:
            page = new_tab(browser, **options)
            afterwards.callback(page.context.close)
        else:
            page = afterwards.enter_context(as_new(used_tab, **options))
        pages.append(page)
        for event, listener in listeners.items():
            page.on(event, listener)
            afterwards.callback(page.remove_listener, event, listener)
        page.goto(f"{address}/{path}")
        real.drawn(page)
        return page

    with ExitStack() as afterwards:
        yield opened
    assert faults == [], "a script failed in the browser, or the page asked another host for something"
