"""The review page in a real browser, used as a person would."""

import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

QUIET = "--disable-background-networking --disable-component-update --disable-sync --no-first-run"
STATE = """
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const rows = all("#lines li").map((row) => [row.dataset.line.slice(0, 16), row]);
const name = (row) => row.matches(".rejected") ? "" : row.querySelector(".chip").textContent;
return [
  all("article[data-sense]").map((card) => [
    card.dataset.sense, card.querySelector("h3").textContent, card.querySelector(".gloss")?.textContent ?? "",
  ]),
  rows.filter(([, row]) => row.matches(".decided")).map(([id, row]) => [id, name(row)]),
  rows.filter(([, row]) => row.querySelector(".star[aria-pressed=true]")).map(([id]) => id),
];
"""  # noqa: E501


def program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"needs {names[0]} on PATH")
    return found


def start_browser(name, downloads):
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        for argument in ("--headless", *QUIET.split(), *as_root):
            options.add_argument(argument)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def open(self, address, word="grad"):
        self.driver.get("about:blank")
        self.driver.get(f"{address}#{word}")
        return self.ready()

    def reload(self):
        self.driver.refresh()
        return self.ready()

    def ready(self):
        self.until(lambda: not self.texts("body.loading"))
        self.driver.execute_script(
            "window.faults = [];"
            "for (const kind of ['error', 'unhandledrejection'])"
            "  addEventListener(kind, (e) => faults.push(String(e.message ?? e.reason)));"
        )
        return self

    @property
    def faults(self):
        return self.driver.execute_script("return window.faults ?? []")

    def until(self, test):
        return WebDriverWait(self.driver, 20, 0.02).until(lambda _: test())

    def press(self, *keys):
        """Press each key, or type each text, and wait for the server's answer to it."""
        for key in keys:
            ActionChains(self.driver, duration=0).send_keys(key).perform()
            self.until(lambda: self.text("#saved") != "Saving…")

    def enter(self, *texts):
        """Answer dialogs, one after another."""
        self.press(*(part for text in texts for part in (text, Keys.ENTER) if part))

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((x) => x.textContent)"
        return self.driver.execute_script(script, selector)

    def text(self, selector):
        return "".join(self.texts(selector))

    def choose(self, name, option):
        Select(self.find(f"#{name}")).select_by_visible_text(option)
        self.driver.execute_script("document.activeElement.blur()")

    def state(self):
        """What the concordance shows, in the shape of `reviewing.decisions`."""
        self.press("c")
        senses, labels, stars = self.driver.execute_script(STATE)
        return list(map(tuple, senses)), dict(labels), set(stars)

    def save(self, name, button="#save"):
        self.find(button).click()
        file = self.downloads / "review.jsonl"
        self.until(lambda: [*self.downloads.iterdir()] == [file] and file.stat().st_size)
        return Path(shutil.move(file, name))
