from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from stack.local_airflow import USER
from stack.servers import program
from tests.production.conftest import installed


@contextmanager
def new_page(width=1280):
    with installed():
        chromium = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": width, "height": 800}, locale="en-US")
        page.set_default_timeout(60_000)
        yield page
        browser.close()


@contextmanager
def logged_in(url, password):
    with new_page() as page:
        page.goto(url)
        page.locator("input[name=username]").fill(USER)
        page.locator("input[name=password]").fill(password)
        page.locator("button[type=submit]").click()
        page.get_by_role("link", name="Dags").first.wait_for()
        yield page
