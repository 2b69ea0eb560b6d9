import os
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ROOTBOUND, Project, launch

expect.set_options(timeout=20_000)

REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) => {
    throw new Error(`the page broke its ${event.violatedDirective}`);
})"""


@pytest.fixture(scope="session", autouse=True)
def compiled(tmp_path_factory):
    """Compiles the components once, before any page's clock runs."""
    os.environ.setdefault("ROOTBOUND_CACHE_DIR", str(tmp_path_factory.mktemp("compiled")))
    for part in ["files", "documents"]:
        subprocess.run([ROOTBOUND, "compile", part], check=True)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    made.close()


@pytest.fixture
def visit(browser, project):
    """Opens a review. Every test fails on a script's error, a broken policy, a cookie or a request to elsewhere."""
    context = browser.new_context(viewport={"width": 1280, "height": 800}, locale="en-US")
    context.add_init_script(REPORT_VIOLATIONS)
    errors, requests, addresses = [], [], []
    context.on("weberror", lambda error: errors.append(error.error.stack or error.error.message))
    context.on("request", lambda request: requests.append(request.url))

    def visit(review=None):
        addresses.append((review or project.review()).address)
        page = context.new_page()
        page.goto(addresses[-1])
        return page

    yield visit
    cookies = context.cookies()
    context.close()
    assert (errors, cookies) == ([], [])
    assert [url for url in requests if not url.startswith((*addresses, "data:image/"))] == []
