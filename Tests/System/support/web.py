"""Visitors of the web pages: a real Chromium, and bare HTTP requests, each from a host of the lab."""

import ctypes
import http.client
import json
import os
import shlex
import shutil
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from lab import Host, Process, wait_until

from . import require, start_receiver

CLONE_NEWNET = 0x40000000
PHONE = {"width": 390, "height": 760, "pixelRatio": 2}
HELD_BACK = """
    const item = document.querySelector("downloads-manager")?.shadowRoot?.querySelector("downloads-item");
    return item?.data?.isInsecure && item;
"""


def offer(host: Host, *arguments, **how) -> tuple[Process, str]:
    """Starts `nearsend --web`, and returns it with its address."""
    sender = host.start("nearsend", "--json", "--web", *arguments, **how)
    return sender, sender.event("web")["url"]


def collect(host: Host, *options, **how) -> tuple[Process, str]:
    """Starts `nearrecv --web`, and returns it with its address."""
    receiver = start_receiver(host, "--web", *options, **how)
    return receiver, receiver.event("web")["url"]


def inside(host: Host, make) -> socket.socket:
    """A socket of `host`. It stays in the namespace of the thread that made it."""

    def enter_and_make():
        with open(f"/proc/{host.pid}/ns/net") as namespace:
            assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
        return make()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(enter_and_make).result()


def connect(host: Host, url: str) -> socket.socket:
    return inside(
        host, lambda: socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), timeout=30)
    )


def secure(connection: socket.socket) -> ssl.SSLSocket:
    """Starts TLS, with whatever certificate the page has."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context.wrap_socket(connection)


class Client:
    """Sends requests exactly as given, to paths relative to `url`."""

    def __init__(self, host: Host, url: str):
        self.host = host
        self.url = url

    def begin(self, method, path="", body=None, headers=None) -> http.client.HTTPConnection:
        """Sends a request, or with a larger Content-Length only its start."""
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc)
        connection.sock = connect(self.host, self.url)
        if self.url.startswith("https:"):
            connection.sock = secure(connection.sock)
        target = path if path.startswith("/") else urlsplit(self.url).path + path
        connection.request(method, target, body, headers or {})
        return connection

    def request(self, method, path="", body=None, headers=None) -> http.client.HTTPResponse:
        """The response, with its contents as `body`."""
        connection = self.begin(method, path, body, headers)
        try:
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def get(self, path="", **headers):
        return self.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})

    def call(self, method, path, body=None) -> tuple[int, dict]:
        """A request of the upload page."""
        response = self.request(method, "uploads/" + path, json.dumps(body) if type(body) is dict else body)
        return response.status, json.loads(response.body)

    def announce(self, key, files: dict, **more) -> tuple[int, dict]:
        """Offers paths with their sizes, as the upload page does."""
        return self.call("POST", key, {"items": [{"path": p, "size": s} for p, s in files.items()], **more})


class Browser:
    """A Chromium tab. What it downloads goes to `downloads`."""

    def __init__(self, driver, downloads: Path):
        self.driver = driver
        self.downloads = downloads

    def open(self, url):
        """Goes there, and on past the warning about a certificate, by its buttons."""
        with suppress(Exception):
            self.driver.get(url)
        if self.find("#details-button, body:not(#body) main").tag_name == "button":
            self.find("#details-button").click()
            self.find("#proceed-link").click()
        self.find("body:not(#body) main")

    def find(self, selector):
        return wait_until(lambda: self.all(selector), selector)[0]

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return Array.from(document.querySelectorAll(arguments[0]), (each) => each.textContent)"
        return self.driver.execute_script(script, selector)

    def wait_for(self, selector, text):
        wait_until(lambda: any(text in each for each in self.texts(selector)[:1]), f"{text!r} in {selector}")

    def choose(self, selector, *paths):
        """Picks files, or a folder, as the system's dialog would."""
        found = self.driver.execute_cdp_cmd(
            "Runtime.evaluate", {"expression": f"document.querySelector('{selector}')"}
        )
        self.driver.execute_cdp_cmd(
            "DOM.setFileInputFiles", {"objectId": found["result"]["objectId"], "files": list(map(str, paths))}
        )

    def drop(self, *paths):
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ["dragEnter", "dragOver", "drop"]:
            self.driver.execute_cdp_cmd(
                "Input.dispatchDragEvent", {"type": step, "x": 100, "y": 100, "data": data}
            )

    def keep(self):
        """Does as the page advises: chooses "Download insecure file" for the newest download."""
        page = self.driver.current_window_handle
        self.driver.switch_to.new_window("tab")
        self.driver.get("chrome://downloads")
        item = wait_until(lambda: self.driver.execute_script(HELD_BACK), "a download that is held back")
        for button in ["#more-actions", "#save-dangerous"]:
            item.shadow_root.find_element("css selector", button).send_keys("\n")
        self.driver.switch_to.window(page)

    def download(self, link, is_held_back=False) -> Path:
        """Clicks a link, and returns the file once it is whole."""
        before = set(self.downloads.iterdir())
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)
        link.click()
        if is_held_back:
            self.keep()

        def finished():
            new = set(self.downloads.iterdir()) - before
            is_busy = any(
                each.suffix == ".crdownload" or each.name.startswith(".org.chromium") for each in new
            )
            return None if is_busy else new

        return wait_until(finished, "the download").pop()

    def check_page(self):
        """The page fits the screen, nothing on it has failed, and all that can be used has a name."""
        assert self.driver.execute_script("return document.documentElement.scrollWidth") <= PHONE["width"]
        errors = [each["message"] for each in self.driver.get_log("browser") if each["level"] == "SEVERE"]
        errors = [each for each in errors if not each.startswith("chrome://")]
        # Chromium logs this for every download over plain HTTP.
        assert all("This file should be served over HTTPS" in each for each in errors), errors
        for node in self.driver.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]:
            if node.get("role", {}).get("value") in ("link", "button", "textbox", "progressbar"):
                assert node["name"]["value"], node

    def photograph(self, name):
        """Saves the page in light and in dark, if $NEARBY_SCREENSHOTS names a folder."""
        if folder := os.environ.get("NEARBY_SCREENSHOTS"):
            for scheme in ["dark", "light"]:
                feature = {"name": "prefers-color-scheme", "value": scheme}
                self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})
                self.driver.save_screenshot(f"{folder}/{name}-{scheme}.png")


@contextmanager
def chromium(host: Host, *switches: str):
    """Runs headless Chromium on `host`, at a phone's size, with its default download settings."""
    require("chromium", "chromedriver")
    webdriver = pytest.importorskip("selenium.webdriver")
    launcher = host.home / "chromium"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, host.command("chromium")))} "$@"\n')
    launcher.chmod(0o755)
    downloads = host.home / "Downloads"
    downloads.mkdir()
    options = webdriver.ChromeOptions()
    options.binary_location = str(launcher)
    # The driver stays outside the host's network, so they talk through a pipe.
    for switch in [
        "headless=new",
        "no-sandbox",
        "disable-gpu",
        "disable-dev-shm-usage",
        "remote-debugging-pipe",
        *switches,
    ]:
        options.add_argument(f"--{switch}")
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": PHONE})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"), env=host.env)
    driver = webdriver.Chrome(options=options, service=service)
    try:
        yield Browser(driver, downloads)
    finally:
        driver.quit()


def peak_memory(process: Process) -> int:
    """The most memory that the process has had resident, in bytes."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) << 10
