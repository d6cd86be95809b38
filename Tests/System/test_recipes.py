"""Every command line of the README and the recipes, as it stands there.

A test is named after a heading, and must take all the lines below it, in their order.
"""

import os
import re
import shlex
import subprocess

import pytest
from lab import wait_until
from support import REPOSITORY, assert_same, make_file, require, start_receiver
from support.commands import read_tree, trust, write_tree
from support.desktop import Desktop
from support.localsend import start_app
from support.mirrors import becomes_same
from support.terminal import CONTROL_C, ENTER
from support.trash import trashed

PAGES = "README.md", "docs/recipes.md"
# Its code names the tools that Nearby is raced against.
NO_COMMANDS = "speed"
ADDRESS = r"https://\S+/\w{26}/"


def command_lines(text):
    """The lines of shell listings, and any code in a table or a sentence that is a word with arguments."""
    for language, listing, span in re.findall(r"```(\w*)\n(.*?)```|`([^`]+)`", text, re.S):
        if re.match(r"[a-z]+\s|nearget$", span):
            yield " ".join(span.replace(r"\|", "|").split())
        elif listing and language != "swift":
            lines = listing.replace("\\\n", "").splitlines()
            yield from filter(None, (line.split("#")[0].strip() for line in lines))


def sections():
    for page in PAGES:
        for part in re.split(r"\n\n(?=##+ )", (REPOSITORY / page).read_text()):
            name = "_".join(re.findall(r"\w+", part.splitlines()[0].lower()))
            if name != NO_COMMANDS and (lines := list(command_lines(part))):
                yield name, lines


class Page:
    """The lines below one heading. Each step names a `part` of the line that it expects next."""

    def __init__(self, lines, terminal):
        self.lines, self._terminal = lines, terminal

    def take(self, part):
        assert part in self.lines[0]
        return self.lines.pop(0)

    def start(self, host, part, **how):
        return self.start_on_each([host], part, **how)[0]

    def start_on_each(self, hosts, part, **how):
        words = "bash", "-o", "pipefail", "-c", self.take(part)
        return [self._terminal(host, *words, columns=160, rows=80, **how) for host in hosts]

    def run(self, host, part, status=0, **how):
        return ended(self.start(host, part, **how), status)


def ended(screen, status=0):
    assert screen.wait() == status, screen.text
    return screen.text


def agree(screen, question=r"Accept\?"):
    screen.shows(question + r".*█")
    screen.type("y" + ENTER)
    screen.drops(question + r".*█")


def pick(screen, name):
    screen.shows(f"❯.* {name}")
    screen.type(ENTER)


def pair(terminal, caller, called):
    screens = terminal(called, "nearpeer", "pair"), terminal(caller, "nearpeer", "pair", called.name)
    for screen in screens:
        agree(screen, r"same code\?")
    for screen in screens:
        ended(screen)


def stop(screen):
    screen.type(CONTROL_C)
    ended(screen, 130)


def planned(*targets):
    """What `make` would run for these."""
    make = ["make", "--dry-run", "--no-print-directory", "BUILT=", *targets]
    return subprocess.run(make, cwd=REPOSITORY, check=True, capture_output=True, text=True).stdout


def assert_run_by_ci(line):
    """For the targets that are too long to run here, or that run this very test."""
    checks = re.search(r"^make (.*)", (REPOSITORY / ".ci/run").read_text(), re.M)[1].split()
    command, *targets = shlex.split(line)
    assert command == "make"
    assert set() < set(planned(*targets).splitlines()) <= set(planned(*checks).splitlines())


@pytest.fixture
def page(request, terminal):
    page = Page(dict(sections())[request.function.__name__.removeprefix("test_")], terminal)
    yield page
    assert not page.lines, "these lines were not run"


@pytest.fixture
def laptop(lab):
    host = lab.host("laptop")
    for seed, name in enumerate(["photos/a.jpg", "photos/trip/b.jpg", "film.mkv"]):
        make_file(host.home / name, 300_000, seed)
    write_tree(host.home / "project", {"main.c": "1", "docs/notes": "2"})
    return host


@pytest.fixture
def attic(lab):
    host = lab.host("attic")
    write_tree(host.home / "films", {"heat.mkv": "1", "old/m.mkv": "2"})
    return host


def test_each_heading_with_a_command_line_has_its_test():
    names = [name for name, _ in sections()]
    assert len(names) == len(set(names))
    tests = {name: test for name, test in globals().items() if name.startswith("test_")}
    with_page = {name for name, test in tests.items() if "page" in test.__code__.co_varnames}
    assert with_page == {f"test_{name}" for name in names}


def test_nearby(page, laptop, attic):
    receiver = page.start(attic, "nearrecv")
    sender = page.start(laptop, "nearsend")
    pick(sender, "attic")
    agree(receiver)
    ended(sender)
    for name in "photos", "film.mkv":
        assert_same(laptop.home / name, attic.home / "in" / name)

    built = {"MAKEFLAGS": "BUILT= BIN=/run/programs", "TMPDIR": str(laptop.home)}
    demo = laptop.run("sh", "-c", page.take("make demo"), cwd=REPOSITORY, env=built)
    assert "The copy is identical." in demo.stdout
    assert_run_by_ci(page.take("make test"))
    assert_run_by_ci(page.take("make deb"))
    package = page.take("apt").removeprefix("sudo apt install ./")
    assert f"NEARBY_DEB=$(echo {package})" in planned("check-install")


def test_what_it_is_for(lab, page, laptop, attic):
    photos, phone = laptop.home / "photos", lab.host("phone")
    trust(attic, laptop)
    receiver = start_receiver(attic, "--allow-mirror")
    page.run(laptop, "--to attic")
    assert_same(photos, attic.home / "in/photos")

    start_receiver(phone, "--yes", "--once")
    sender = page.start(laptop, "--all")
    agree(sender, r"Send to 2 receivers\?")
    ended(sender)
    assert_same(photos, phone.home / "in/photos")

    sender = page.start(laptop, "nearsend --web")
    phone.run("curl", "-kfO", sender.shows(ADDRESS)[0] + "files/photos/a.jpg")
    assert_same(photos / "a.jpg", phone.home / "a.jpg")
    stop(sender)

    uploads = page.start(laptop, "nearrecv --web")
    upload = phone.start("curl", "-kfT", "a.jpg", uploads.shows(ADDRESS)[0])
    agree(uploads)
    assert upload.wait() == 0
    assert_same(photos / "a.jpg", laptop.home / "Downloads/Nearby/a.jpg")
    stop(uploads)

    watch = page.start(laptop, "--watch")
    becomes_same(laptop.home / "project", attic.home / "in/project")
    (laptop.home / "project/main.c").unlink()
    becomes_same(laptop.home / "project", attic.home / "in/project")
    stop(watch)

    page.run(laptop, "restore")
    assert_same(next(attic.home.glob("in/.nearby-trash/*/project/main.c")), laptop.home / "main.c")

    sharer = page.start(attic, "--share")
    browser = page.start(laptop, "nearget")
    pick(browser, "attic")
    agree(sharer, r"Let it in\?")
    browser.shows("films/ +folder")
    browser.type(" " + ENTER)
    ended(browser)
    assert_same(attic.home / "films", laptop.home / "films")

    receiver.stop()
    page.start(attic, "nearrecv --radio").shows("Receiving")
    sender = page.start(laptop, "nearsend --radio")
    pick(sender, "attic")
    ended(sender)
    assert_same(photos, attic.home / "Downloads/Nearby/photos")


def test_the_libraries(page):
    assert_run_by_ci(page.take("make check-docs"))


def test_laptop_to_laptop(page, laptop, attic):
    receiver = page.start(attic, "nearrecv")
    caller = page.start(laptop, "pair")
    for screen in caller, receiver:
        agree(screen, r"same code\?")
    ended(caller)
    page.run(laptop, "photos")
    assert_same(laptop.home / "photos", attic.home / "in/photos")

    desktop = Desktop(laptop)
    desktop.start_display()
    desktop.copy(b"see you at six")
    page.run(laptop, "--clipboard", env=desktop.env)
    receiver.shows("see you at six")
    assert re.search("(?s)photos.*see you at six", page.run(laptop, "history"))
    stop(receiver)

    receiver = page.start(attic, "--stdout")
    page.run(laptop, "tar c")
    ended(receiver)
    assert_same(laptop.home / "project", attic.home / "project")


def test_a_phone(lab, page, laptop):
    require("unzip")
    phone, inbox = lab.host("phone"), laptop.home / "Downloads/Nearby"
    sender = page.start(laptop, "nearsend --web")
    address = sender.shows(ADDRESS)[0]
    receiver = page.start(laptop, "--keep-address")
    bookmark = receiver.shows(ADDRESS)[0]
    phone.shell(f"curl -kfO {address}all.zip && unzip all.zip")
    ended(sender)
    assert_same(laptop.home / "photos", phone.home / "photos")

    upload = phone.start("curl", "-fkT", "photos/a.jpg", bookmark)
    agree(receiver)
    assert upload.wait() == 0
    assert_same(phone.home / "photos/a.jpg", inbox / "a.jpg")
    stop(receiver)

    app = start_app(phone, "--alias", "Nice Orange")
    page.run(laptop, "Nice Orange")
    assert_same(laptop.home / "photos", phone.home / "phone/photos")
    app.stop()

    receiver = page.start(laptop, "--localsend")
    receiver.shows("LocalSend")
    sender = phone.start("nearsend", "--protocol", "localsend", "--to", "laptop", "all.zip")
    agree(receiver)
    assert sender.wait() == 0
    assert_same(phone.home / "all.zip", inbox / "all.zip")


def test_a_drop_folder(page, laptop, attic):
    attic.start("bash", "-c", page.take("--ask"))
    first = laptop.start("nearsend", "--to", "attic", "film.mkv")
    wait_until(lambda: attic.run("nearpeer", "status", "--json", status=None).events("transfer"), "the offer")
    assert re.search(r"\b1\b.*laptop", page.run(attic, "status"))
    page.run(attic, "accept")
    assert first.wait() == 0

    photo = (laptop.home / "photos/trip/b.jpg").read_bytes()
    page.run(laptop, "--remove-source")
    assert (attic.home / "drop/2026/photos/trip/b.jpg").read_bytes() == photo
    assert not (laptop.home / "photos").exists()


def test_a_mirror(terminal, page, laptop, attic):
    project, copy = laptop.home / "project", write_tree(attic.home / "in/project", {"stale": "0"})
    wanted = read_tree(write_tree(project, {".gitignore": "*.o\n"}))
    write_tree(project, {"main.o": "3"})
    pair(terminal, laptop, attic)
    page.start(attic, "--allow-mirror")
    assert "stale" in page.run(laptop, "--check", status=5)
    assert read_tree(copy) == {"stale": "0"}

    watch = page.start(laptop, "--watch")
    wait_until(lambda: not (copy / "stale").exists(), "the first pass")
    write_tree(project, {"new": "4"})
    wait_until((copy / "new").exists, "the next pass")
    stop(watch)
    assert read_tree(copy) == wanted | {"new": "4"}
    assert list(attic.home.glob("in/.nearby-trash/*/project/stale"))


def test_a_new_machine(page, laptop, attic):
    write_tree(laptop.home, {".profile": "mine", ".cache/junk": "1", ".ssh/id_ed25519": "laptop's"})
    write_tree(attic.home, {".profile": "the default", ".ssh/id_ed25519": "attic's"})
    (laptop.home / "twin.mkv").hardlink_to(laptop.home / "film.mkv")
    trust(laptop, attic)
    identity = (attic.home / ".config/nearby/identity").read_bytes()
    receiver = page.start(attic, "nearrecv")
    sender = page.start(laptop, "--archive")
    agree(receiver)
    agree(sender, r"same code\?")
    ended(sender)
    ended(receiver)
    assert_same(laptop.home / "photos", attic.home / "photos", metadata=True)
    assert (attic.home / ".profile").read_text() == "mine"
    assert trashed(attic.home) == {".profile": ["the default"], ".ssh/id_ed25519": ["attic's"]}
    assert (attic.home / "twin.mkv").samefile(attic.home / "film.mkv")
    assert (attic.home / ".config/nearby/identity").read_bytes() == identity
    assert not (attic.home / ".cache").exists()


def test_fetching(terminal, page, laptop, attic):
    pair(terminal, laptop, attic)
    page.start(attic, "--share")
    assert "heat.mkv" in page.run(laptop, "--list")
    page.run(laptop, "heat.mkv")
    assert_same(attic.home / "films/heat.mkv", laptop.home / "heat.mkv")
    write_tree(laptop.home / "films", {"heat.mkv": "an older cut"})
    os.utime(laptop.home / "films/heat.mkv", (0, 0))
    page.run(laptop, "--update")
    assert_same(attic.home / "films", laptop.home / "films")


def test_a_classroom(lab, page):
    teacher, pupils = lab.host("teacher"), [lab.host("lab-1"), lab.host("lab-2")]
    course = write_tree(teacher.home / "course", {"slides": "1"})
    receivers = page.start_on_each(pupils, "nearrecv")
    for receiver in receivers:
        receiver.shows("Receiving")
    sender = page.start(teacher, "lab-*")
    agree(sender, r"Send to 2 receivers\?")
    ended(sender)
    for pupil, receiver in zip(pupils, receivers, strict=True):
        ended(receiver)
        assert_same(course, pupil.home / "in/course")
        write_tree(pupil.home, {"essay.pdf": pupil.name})

    page.start(teacher, "--by-sender")
    for sender in page.start_on_each(pupils, "essay.pdf"):
        ended(sender)
    essays = teacher.home.glob("homework/*/essay.pdf")
    assert {essay.parent.name[:5]: essay.read_text() for essay in essays} == {p.name: p.name for p in pupils}


def test_no_network(lab, page):
    """With no adapter, the lines go on over the bare cable. Tests/Radio has `--radio` on the air."""
    laptop, attic = (lab.host(name, connected=False) for name in ("laptop", "attic"))
    for host in laptop, attic:
        lab.lan.connect(host, ipv4=False)
    photos = write_tree(laptop.home / "photos", {"a.jpg": "1"})
    receiver = page.start(attic, "nearrecv --radio")
    sender = page.start(laptop, "nearsend --radio")
    agree(receiver)
    assert "Bluetooth" in ended(sender)
    assert_same(photos, attic.home / "in/photos")
