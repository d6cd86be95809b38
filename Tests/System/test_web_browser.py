"""Both web pages in a real Chromium, at a phone's size. Bob runs the commands; Alice has the browser."""

import os
import re
import zipfile

import pytest
from lab import wait_until
from PIL import Image
from support import assert_same, make_file
from support.web import chromium, collect, offer

AWKWARD = ["caf\u00e9 \U0001f600.txt", "100% #1 & a+b;.txt", "-rf.txt", "it's (1).tar.gz"]
HOSTILE = ['<img src=x onerror="alert(1)">.txt', "line\nbreak\x1b[31m", "back\\slash ", "photo\u202egnp.exe"]


@pytest.fixture
def browser(alice):
    with chromium(alice) as browser:
        yield browser


def make_png(path, top, bottom):
    """A gradient between two colours."""
    shade = Image.linear_gradient("L")
    Image.composite(Image.new("RGB", shade.size, bottom), Image.new("RGB", shade.size, top), shade).save(
        path, "PNG"
    )
    return path


def make_folder(path):
    for seed, name in enumerate(["notes.txt", "day 1/a.bin", "day 1/deep/er/b.bin", *AWKWARD]):
        make_file(path / name, 70_000 * seed, seed)
    return path


def test_files_and_a_folder_are_downloaded_over_plain_http(bob, browser):
    folder = make_folder(bob.home / "Holiday")
    files = [
        make_png(bob.home / "beach.png", (90, 170, 240), (250, 225, 170)),
        make_file(bob.home / "Boarding pass.pdf", 412_000),
        make_png(bob.home / "sunset.png", (80, 50, 140), (255, 150, 70)),
        make_file(bob.home / "Talk.mp4", 18_400_000),
    ]
    sender, url = offer(bob, "--no-https", folder, *files)
    browser.open(url)
    assert browser.texts(".name") == ["Holiday", *(file.name for file in files)]
    assert browser.texts(".detail")[2] == "412 kB"
    wait_until(
        lambda: [each.get_property("naturalWidth") for each in browser.all(".thumb img")] == [192, 192],
        "previews",
    )
    browser.check_page()
    browser.photograph("download")
    assert "choose Keep" in browser.find("#keep").text
    assert sender.events("offer") == []

    for file, link in zip(files, browser.all("a.row")[1:], strict=True):
        saved = browser.download(link, is_held_back=file.suffix == ".pdf")
        assert (saved.name, saved.read_bytes()) == (file.name, file.read_bytes())
        sender.event("file", path=file.name, status="saved")
    archive = browser.download(browser.find("a.zip"), is_held_back=True)
    assert archive.name == "Holiday.zip"
    zipfile.ZipFile(archive).extractall(browser.downloads)
    assert_same(folder, browser.downloads / "Holiday")

    browser.find("a.row").click()
    browser.wait_for("h1", "Holiday")
    browser.check_page()
    for name in AWKWARD:
        link = browser.all("a.row")[browser.texts(".name").index(name)]
        saved = browser.download(link, is_held_back=not name.endswith(".txt"))
        assert (saved.name, saved.read_bytes()) == (name, (folder / name).read_bytes())
    browser.find("a.back").click()
    browser.wait_for("h1", "From bob")


def test_a_pdf_is_saved_over_https(bob, browser):
    paper = make_file(bob.home / "Boarding pass.pdf", 412_000)
    sender, url = offer(bob, "--once", paper)
    browser.open(url)
    assert browser.all("#keep") == []
    assert "without encryption" not in browser.texts("footer")[0]
    assert_same(paper, browser.download(browser.find("#all")))
    assert sender.wait() == 0


def test_several_files_are_chosen_for_one_download(bob, browser):
    names = ["IMG_2.png", "img_9.png", "IMG_10.png", "line\nbreak %41+\u00e9", "notes.txt"]
    for seed, name in enumerate(names):
        make_png(make_file(bob.home / "Trip" / name, 0), (60 * seed, 120, 240), (250, 225, 50 * seed))
    make_file(bob.home / "Trip/Zoo/a", 10)
    sender, url = offer(bob, "Trip")
    browser.open(url + "files/Trip/")
    assert browser.texts(".name")[:4] == ["Zoo", *names[:3]]
    assert not browser.find("#chosen").is_displayed()
    for row in [0, 1, 4]:
        browser.all(".pick")[row].click()
    browser.wait_for("#chosen .primary", "Download 3 as ZIP")
    browser.check_page()
    browser.photograph("chosen")
    archive = zipfile.ZipFile(browser.download(browser.find("#chosen .primary")))
    assert sorted(archive.namelist()) == [names[0], "Zoo/", "Zoo/a", names[3]]
    assert archive.read(names[3]) == (bob.home / "Trip" / names[3]).read_bytes()
    sender.event("done", files=3)


def test_a_download_in_parallel_pieces_is_one_transfer(alice, bob):
    film = make_file(bob.home / "film.mp4", 30_000_000)
    sender, url = offer(bob, film)
    bob.cable.limit("40mbit")
    # Left to itself, Chromium splits a download only if the first bytes happen to come slowly enough.
    splitting = "enable-features=ParallelDownloading:parallel_request_remaining_time/-1"
    requests = alice.home / "requests.json"
    with chromium(alice, splitting, f"log-net-log={requests}") as browser:
        browser.open(url)
        assert_same(film, browser.download(browser.find("#all")))
    assert len(set(re.findall(r"Range: bytes=([1-9]\d*)-", requests.read_text()))) > 1
    sender.event("done", bytes=30_000_000, reused_bytes=0)
    sender.stop()
    assert [len(sender.events(name)) for name in ("offer", "done", "error")] == [1, 1, 0]


def test_names_stay_text_and_offered_pages_never_run(bob, browser):
    script = "<script>localStorage.ran = 1</script>"
    (bob.home / "page.html").write_text(script)
    (bob.home / "drawing.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg">{script}</svg>')
    files = [make_file(bob.home / name, 10) for name in [*HOSTILE, "w" * 255]]
    _, url = offer(bob, "--name", "<b>{{main}}", "page.html", "drawing.svg", *files)
    browser.open(url)
    assert browser.texts("h1") == ["From <b>{{main}}"]
    assert {HOSTILE[0], "line\\u{A}break\\u{1B}[31m", "photo\\u{202E}gnp.exe"} < set(browser.texts(".name"))
    assert browser.all("main img") == []
    browser.check_page()
    for name in ["page.html", "drawing.svg"]:
        assert browser.download(browser.find(f'a[href$="{name}"]')).name == name
    assert browser.driver.current_url == url
    assert browser.driver.execute_script("return localStorage.ran") is None


def test_a_text_is_shown_and_copied(bob, browser):
    text = "\n<b>Wi-Fi</b> & more\r\n  line (http://192.168.1.1/a_(b)?c=1&d='2). javascript:alert(1)"
    _, url = offer(bob, "--text", text)
    browser.open(url)
    assert browser.texts("#message") == [text]
    links = [link.get_dom_attribute("href") for link in browser.all("#message a")]
    assert links == browser.texts("#message a") == ["http://192.168.1.1/a_(b)?c=1&d='2"]
    browser.photograph("message")
    browser.find("#copy").click()
    browser.wait_for("#copy", "Copied")
    browser.check_page()


def test_a_stale_link_gets_a_page_that_discloses_nothing(bob, browser):
    _, url = offer(bob, "--text", "hi")
    browser.open(url[:-2] + "_/")
    browser.wait_for("h1", "This link is wrong, or from an earlier run")
    assert browser.find("main").value_of_css_property("text-align") == "center"
    assert not any(word in browser.driver.page_source for word in ["bob", "Nearby", url[-27:-2]])
    browser.photograph("stale")


def test_files_folders_and_text_are_uploaded(alice, bob, browser):
    receiver, url = collect(bob, "--yes")
    inbox = bob.home / "in"
    browser.open(url)
    browser.check_page()
    browser.photograph("upload")
    browser.driver.switch_to.active_element.send_keys("\t")
    browser.driver.switch_to.active_element.send_keys("Anna's <phone>")

    names = [*AWKWARD, *HOSTILE, "cafe\u0301 \U0001f600.txt"]
    files = [make_file(alice.home / "loose" / name, 1000 * seed, seed) for seed, name in enumerate(names)]
    os.utime(files[1], (0, 1_600_000_000.25))
    browser.choose("#files-input", *files)
    assert receiver.event("offer", files=len(files))["peer"] == {"name": "Anna's <phone>", "id": None}
    browser.wait_for(".status", "Sent to bob")
    receiver.event("done", files=len(files))
    assert_same(alice.home / "loose", inbox)
    assert (inbox / names[1]).stat().st_mtime == 1_600_000_000.25
    assert HOSTILE[0] in browser.texts(".name")

    browser.choose("#folder-input", make_folder(alice.home / "picked"))
    receiver.event("done")
    assert_same(alice.home / "picked", inbox / "picked")

    (make_folder(alice.home / "dropped") / "empty/nested").mkdir(parents=True)
    browser.drop(alice.home / "dropped", make_file(alice.home / "again" / names[1], 9_000_000))
    receiver.event("done")
    assert_same(alice.home / "dropped", inbox / "dropped")
    assert_same(alice.home / "again" / names[1], inbox / "100% #1 & a+b; (2).txt")
    wait_until(
        lambda: "9.00 MB · saved as 100% #1 & a+b; (2).txt" in browser.texts(".detail"), "the new name"
    )

    browser.find("#words").send_keys("two\nlines \u00e9\t\n")
    receiver.event("text", text="two\nlines \u00e9")
    wait_until(lambda: browser.texts(".status") == ["Sent to bob"] * 4, "four cards")
    browser.check_page()
    browser.photograph("uploaded")


def test_a_name_that_cannot_be_used_fails_alone(alice, bob, browser):
    receiver, url = collect(bob, "--yes", "--once")
    files = [make_file(alice.home / name, 10) for name in ["fine", ".Nearby-Partial"]]
    browser.open(url)
    browser.choose("#files-input", *files)
    browser.wait_for(".status", "1 file did not arrive")
    browser.wait_for("li.failed .detail", "cannot name a file")
    assert receiver.wait() == 5
    assert os.listdir(bob.home / "in") == ["fine"]


def test_an_upload_goes_on_after_a_dropped_connection(alice, bob, browser):
    receiver, url = collect(bob, "--yes", "--once")
    film = make_file(alice.home / "Birthday.mp4", 24_000_000)
    browser.open(url)
    browser.find("#name").send_keys("Anna")
    alice.cable.limit("8mbit")
    browser.choose("#files-input", make_file(alice.home / "IMG_2041.jpg", 1_240_000), film)
    receiver.event("file", path="IMG_2041.jpg")
    receiver.event("progress", where=lambda event: event["done_bytes"] > 4_000_000)
    browser.check_page()
    browser.photograph("uploading")

    bob.firewall("tcp dport 24817 reject with tcp reset")
    browser.wait_for(".status", "Connection lost")
    assert not (bob.home / "in" / film.name).exists()
    alice.cable.limit("10gbit")
    bob.firewall()
    assert receiver.wait() == 0
    browser.wait_for(".status", "Sent to bob")
    assert_same(film, bob.home / "in" / film.name)
    assert receiver.event("done")["wire_bytes"] < 25_240_000 + 1_000_000


def test_cancelling_leaves_nothing_and_can_be_undone(alice, bob, browser):
    receiver, url = collect(bob, "--yes")
    film = make_file(alice.home / "film", 20_000_000)
    browser.open(url)
    alice.cable.limit("4mbit")
    browser.choose("#files-input", film)
    receiver.event("progress", where=lambda event: event["done_bytes"] > 0)
    browser.find(".transfer button").click()
    receiver.event("error", code="cancelled_by_peer")
    browser.wait_for(".status", "Cancelled")
    assert os.listdir(bob.home / "in") == []

    alice.cable.limit("10gbit")
    browser.find(".transfer button").click()
    receiver.event("done")
    assert_same(film, bob.home / "in/film")


def test_the_page_says_what_went_wrong(alice, bob, browser):
    disk = bob.mount(bob.home / "in", "10m")
    receiver, url = collect(bob, "--yes", "--max-size", "15M")
    browser.open(url)
    browser.choose("#files-input", make_file(alice.home / "huge", 16_000_000))
    browser.wait_for(".head .detail", "The receiver declined: it takes at most 15.0 MB.")
    browser.choose("#files-input", make_file(alice.home / "large", 12_000_000))
    browser.wait_for(".head .detail", "There is no space")
    browser.photograph("errors")

    alice.cable.limit("4mbit")
    shrinking = make_file(alice.home / "shrinking", 9_000_000)
    browser.choose("#files-input", shrinking)
    receiver.event("progress", where=lambda event: event["done_bytes"] > 0)
    os.truncate(shrinking, 5)
    alice.cable.limit("10gbit")
    receiver.event("file", path="shrinking", status="failed")
    browser.wait_for(".status", "1 file did not arrive")
    receiver.event("error", code="incomplete")
    assert os.listdir(disk) == []


@pytest.mark.parametrize("options", [[], ["--no-https"]])
def test_the_screen_stays_on_while_the_page_sends_or_else_it_says_to_keep_it_on(alice, bob, browser, options):
    receiver = bob.start("nearrecv", "--json", "--web", "--ask", *options, "in")
    browser.open(receiver.event("web")["url"])
    browser.driver.execute_script(
        """window.locks = [];
        const request = navigator.wakeLock?.request.bind(navigator.wakeLock);
        if (request) navigator.wakeLock.request = async (kind) =>
            locks[locks.push(await request(kind)) - 1];"""
    )

    def state():
        held = browser.driver.execute_script("return locks.filter((lock) => !lock.released).length")
        return held, browser.find("#stay").is_displayed()

    browser.choose("#files-input", make_file(alice.home / "a", 1000))
    wait_until(lambda: state() == ((0, True) if options else (1, False)), "the lock or the warning")
    receiver.event("offer")
    bob.run("nearpeer", "accept", bob.run("nearpeer", "status", "--json").event("transfer")["number"])
    browser.wait_for(".status", "Sent to bob")
    wait_until(lambda: state() == (0, False), "the end of either")
