"""The real dashboard in a real browser. The benchmark drives it the same way."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# The first is the same engine without a browser's windows, and loads a page in a third of the time.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
QUIET = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--js-flags=--max-lazy --max-opt=1",  # a page is gone before optimised code would pay
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
PATIENCE_MS = 120_000

# Without a graphics card, a spinner costs a core for as long as a test waits.
NO_ANIMATION = """const sheet = new CSSStyleSheet();
    sheet.replaceSync('*, ::before, ::after { animation: none !important; transition: none !important }');
    document.adoptedStyleSheets = [sheet];"""
# The footer is drawn last, and a chart is drawn by the browser after the script has ended.
IS_DRAWN = """() => document.querySelector('[data-test-script-state="notRunning"]')
    && document.querySelector('.arena footer, [data-testid="stException"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
    && [...document.querySelectorAll('[data-testid="stVegaLiteChart"]')].every(c => c.querySelector('.marks'))"""


@contextmanager
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        try:
            yield chromium
        finally:
            chromium.close()


@contextmanager
def served(environment, folder=None):
    """The address of `arena serve --no-scheduler`, with these settings and the folder's `.env`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "arena", "serve", "--no-scheduler"]
    server = subprocess.Popen(command, env=environment | {"PORT": str(port)}, cwd=folder)
    try:
        address, deadline = f"http://127.0.0.1:{port}", time.monotonic() + PATIENCE_MS / 1000
        while not _answers(f"{address}/healthz"):
            assert server.poll() is None and time.monotonic() < deadline, "the dashboard did not start"
            time.sleep(0.2)
        yield address
    finally:
        server.terminate()
        server.wait(60)


def _answers(url):
    try:
        urllib.request.urlopen(url, timeout=5).close()
    except OSError:
        return False
    return True


def drawn(page):
    """Wait until the page is whole, and give its text."""
    page.wait_for_function(IS_DRAWN, timeout=PATIENCE_MS)
    assert not page.get_by_test_id("stException").count(), f"{page.url} failed; the server's output says why"
    return page.get_by_test_id("stMain").inner_text()


def follow(page, path):
    """Go to another page as a click on a link does, without loading the app again, and give its text."""
    page.wait_for_function(IS_DRAWN, timeout=PATIENCE_MS)  # or the end of the last draw would pass for the next's start
    page.evaluate(
        """path => new Promise(started => {
            const app = document.querySelector('[data-test-script-state]');
            new MutationObserver(started).observe(app, {attributeFilter: ['data-test-script-state']});
            const link = Object.assign(document.createElement('a'), {href: path, className: 'inside'});
            document.body.append(link);
            link.click();
            link.remove();
        }).then(() => null)""",
        path,
    )
    return drawn(page)
