"""Open a page in headless Chromium, and read what a person would see there."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

PHONE, DESKTOP = 390, 1280
# The width between the margins of an A4 page, in CSS pixels.
A4 = 703
HOSTILE_LABELS = [
    "<script>document.title='run'</script>",
    "\"><img src=x onerror=document.title='run'>",
    "</table></style><!--",
    "W" * 120,
    "{{ 7 * 7 }} &amp; $x$",
    "中文 עברית",
]

# Text that is off the page, outside its cell, or under something else.
_HIDDEN_TEXT = """() => {
  const found = [];
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode, parent = text.parentElement;
    if (!text.data.trim() || !parent.checkVisibility()) continue;
    const range = document.createRange();
    range.selectNode(text);
    const frames = [document.documentElement, parent.closest("td, th"), parent.closest(".table")];
    for (const box of range.getClientRects())
      for (const frame of frames.filter(Boolean).map((each) => each.getBoundingClientRect()))
        if (box.width && (box.left < frame.left - 1 || box.right > frame.right + 1))
          found.push(text.data);
  }
  return [...new Set(found)];
}"""

# The lowest contrast ratio, as WCAG defines it, between any text and what is behind it.
_LOWEST_CONTRAST = """() => {
  const light = (colour) => {
    const linear = (c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
    const [r, g, b] = colour.match(/[\\d.]+/g).map((c) => linear(c / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const ratios = [...document.querySelectorAll("main *:not(details *)")].map((element) =>
    light(getComputedStyle(element).color) / light(behind(element)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


# Not for the session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=program,
            chromium_sandbox=os.geteuid() != 0,  # Chromium cannot sandbox itself as root
            args=["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"],
        )
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """Gives Playwright's page. The test fails if a script does, or if another file is fetched."""
    contexts, problems = [], []

    def open_file(path, width=DESKTOP, *, dark=False, printed=False):
        address = Path(path).resolve().as_uri()
        context = chromium.new_context(
            viewport={"width": width, "height": 800},
            color_scheme="dark" if dark else "light",
            offline=True,
        )
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: sent.url == address or problems.append(sent.url))
        page.goto(address)
        if printed:
            page.emulate_media(media="print")
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert problems == []


def hidden_text(page):
    return page.evaluate(_HIDDEN_TEXT)


def lowest_contrast(page):
    return page.evaluate(_LOWEST_CONTRAST)


def broken_links(page):
    """The links within the page that lead nowhere."""
    return page.evaluate("""() => [...document.querySelectorAll('a[href^="#"]')]
        .map((link) => link.getAttribute("href").slice(1))
        .filter((id) => !document.getElementById(id))""")


def printed_text(page):
    """The text that is on the paper when the page is printed to A4."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on the PATH")
    command = ["pdftotext", "-layout", "-", "-"]
    return subprocess.check_output(command, input=page.pdf(format="A4")).decode()
