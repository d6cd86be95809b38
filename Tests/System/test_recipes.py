"""Every command line of the README and the guides, as it stands there.

A test is named after a guide or a heading of the README, and must take all its lines, in their order.
"""

import os
import re
import shlex
import subprocess

import pytest
from lab import Login, wait_until
from support import REPOSITORY, assert_same, make_file, require, start_receiver
from support.commands import read_tree, trust, write_tree
from support.control import await_watch, listed
from support.desktop import Desktop
from support.localsend import start_app
from support.mirrors import becomes_same
from support.quickshare import start_phone
from support.terminal import CONTROL_C, ENTER
from support.trash import trashed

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
    guides = [guide.read_text() for guide in REPOSITORY.glob("docs/guides/*.md")]
    for part in re.split(r"\n\n(?=##+ )", (REPOSITORY / "README.md").read_text()) + guides:
        name = "_".join(re.findall(r"\w+", part.splitlines()[0].lower()))
        if name != NO_COMMANDS and (lines := list(command_lines(part))):
            yield name, lines


class Page:
    """The lines of a guide or a section. Each step names a `part` of the line that it expects next."""

    def __init__(self, lines, terminal):
        self.lines, self._terminal = lines, terminal

    def take(self, part):
        assert part in self.lines[0]
        return self.lines.pop(0)

    def start(self, host, part, **how):
        return self.start_on_each([host], part, **how)[0]

    def start_on_each(self, hosts, part, number=None, **how):
        """Each host is a machine, or a user's login to one."""
        words = "bash", "-o", "pipefail", "-c", self.take(part).replace("NUMBER", str(number))
        return [self._open(host, *words, columns=160, rows=80, **how) for host in hosts]

    def _open(self, host, *words, **how):
        if isinstance(host, Login):
            return self._terminal(host.host, *words, user=host.user, env=host.env, **how)
        return self._terminal(host, *words, **how)

    def run(self, host, part, status=0, **how):
        return ended(self.start(host, part, **how), status)


def ended(screen, status=0):
    assert screen.wait() == status, screen.text
    return screen.text


def agree(screen, question=r"Accept\?", answer="y"):
    screen.shows(question + r".*█")
    screen.type(answer + ENTER)
    screen.drops(question + r".*█")


def pick(screen, name):
    screen.shows(f"❯.* {name}")
    screen.type(ENTER)


def confirm_codes(caller, called):
    for screen in caller, called:
        agree(screen, r"same code\?")
    ended(caller)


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
    assert_run_by_ci(page.take("make deb"))
    package = page.take("apt").removeprefix("sudo apt install ./")
    assert f"NEARBY_DEB=$(echo {package})" in planned("check-install")
    built = {"MAKEFLAGS": "BUILT= BIN=/run/programs", "TMPDIR": str(laptop.home)}
    demo = laptop.run("sh", "-c", page.take("make demo"), cwd=REPOSITORY, env=built)
    assert "The copy is identical." in demo.stdout
    assert_run_by_ci(page.take("make test"))

    receiver = page.start(attic, "nearrecv")
    sender = page.start(laptop, "nearsend")
    pick(sender, "attic")
    agree(receiver)
    ended(sender)
    for name in "photos", "film.mkv":
        assert_same(laptop.home / name, attic.home / "in" / name)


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
    receiver.event("done", removed=1)
    assert_same(laptop.home / "project", attic.home / "in/project")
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


def test_your_first_transfer(page, laptop, attic):
    receiver = page.start(attic, "nearrecv")
    sender = page.start(laptop, "photos")
    pick(sender, "attic")
    agree(receiver)
    ended(sender)
    assert_same(laptop.home / "photos", attic.home / "in/photos")

    confirm_codes(page.start(laptop, "pair"), receiver)
    page.run(laptop, "project")
    assert_same(laptop.home / "project", attic.home / "in/project")
    page.run(laptop, "--text")
    receiver.shows("dinner at six")
    desktop = Desktop(laptop)
    desktop.start_display()
    desktop.copy(b"bring bread")
    page.run(laptop, "--clipboard", env=desktop.env)
    receiver.shows("bring bread")
    assert re.search("(?s)photos.*bring bread", page.run(laptop, "history"))

    page.start(attic, "--share")
    assert "heat.mkv" in page.run(laptop, "--list")
    page.run(laptop, "heat.mkv")
    assert_same(attic.home / "films/heat.mkv", laptop.home / "heat.mkv")
    write_tree(laptop.home / "films", {"heat.mkv": "an older cut"})
    os.utime(laptop.home / "films/heat.mkv", (0, 0))
    page.run(laptop, "--update")
    assert_same(attic.home / "films", laptop.home / "films")

    assert "attic" in page.run(laptop, "doctor")


def test_a_phone(lab, page, laptop):
    require("unzip")
    phone, inbox = lab.host("phone"), laptop.home / "Downloads/Nearby"
    sender = page.start(laptop, "--qr")
    android = start_phone(phone, "--folder", "quick", "--scan", sender.shows(r"^https://\S{76}$")[0])
    agree(sender, r"same code\?")
    ended(sender)
    android.event("done")
    assert_same(laptop.home / "photos", phone.home / "quick/photos")
    android.stop()

    receiver = page.start(laptop, "--quickshare")
    receiver.shows("Quick Share")
    sender = phone.start("nearsend", "--protocol", "quickshare", "--to", "laptop", "quick/photos/trip/b.jpg")
    agree(receiver)
    assert sender.wait() == 0
    assert_same(laptop.home / "photos/trip/b.jpg", inbox / "b.jpg")
    stop(receiver)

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


@pytest.fixture
def logins(laptop, attic):
    """A user on each machine, with the packaged unit on attic and some work on laptop."""
    with Login(laptop) as sender, Login(attic) as receiver:
        unit = (REPOSITORY / "Tools/packaging/nearrecv.service").read_text()
        receiver.run("mkdir", "-p", ".config/systemd/user")
        write_tree(
            receiver.home,
            {".config/systemd/user/nearrecv.service": unit.replace("/usr/bin/", "/run/programs/")},
        )
        edit(
            sender, "mkdir -p work/letters work/scans; echo good >work/thesis.txt; echo dear >work/letters/a"
        )
        edit(sender, "seq 120 | split -l 1 - work/scans/")
        yield sender, receiver


def edit(login, script):
    login.run("sh", "-ec", script)


def mirror_is(login, state):
    return await_watch(login.host, state, user=login.user, env=login.env)


def set_up_the_backup(page, laptop, attic):
    page.run(attic, "systemctl")
    wait_until(lambda: listed(attic.host, "receiver", user=attic.user, env=attic.env), "the receiver")
    waiting = page.start(attic, "nearpeer pair")
    waiting.shows("Waiting")
    confirm_codes(page.start(laptop, "pair attic"), waiting)
    ended(waiting)
    trusting = page.start(attic, "--allow-mirror")
    agree(trusting, r"\?")
    ended(trusting)
    page.run(laptop, "--background")
    assert_same(laptop.home / "work", attic.home / "backup/work")
    return mirror_is(laptop, "current")["number"]


def test_a_backup_that_runs_by_itself(page, logins):
    laptop, attic = logins
    work, copy = laptop.home / "work", attic.home / "backup/work"
    number = set_up_the_backup(page, laptop, attic)
    assert re.search(rf"^{number} +\w+ +work to attic", page.run(laptop, "status"), re.M)

    def lose_the_scans(to):
        edit(laptop, f"mv work/scans {to}")
        wait_until(lambda: mirror_is(laptop, "behind")["held_removals"] == 120, "the removals to be held")

    lose_the_scans("gone")
    page.run(laptop, "restore")
    assert read_tree(work / "scans") == read_tree(laptop.home / "gone")
    mirror_is(laptop, "current")
    lose_the_scans("unwanted")
    page.run(laptop, "accept", number=number)
    becomes_same(work, copy)

    page.run(laptop, "cancel", number=number)
    laptop.run("nearpeer", "status", status=3)
    assert_same(work, copy)


def test_getting_a_file_back(page, terminal, logins):
    laptop, attic = logins
    work, copy = laptop.home / "work", attic.home / "backup/work"
    set_up_the_backup(Page(dict(sections())["a_backup_that_runs_by_itself"], terminal), laptop, attic)
    wanted = read_tree(work)

    edit(laptop, ": >work/thesis.txt; mv work/letters gone")
    becomes_same(work, copy)
    mirror_is(laptop, "current")
    assert "--from PEER" in laptop.run("nearpeer", "restore", "work/thesis.txt", status=1).stderr
    assert re.search(r"replaced +5 B +work/thesis.txt", page.run(laptop, "trash"))
    page.run(laptop, "thesis.txt")
    edit(laptop, "mkdir taken; : >taken/thesis.txt")
    beside = laptop.run("nearpeer", "restore", "--from", "attic", "work/thesis.txt", "--dir", "taken")
    assert "both versions are kept" in beside.stderr and "--update" not in beside.stderr
    page.run(laptop, "mv")
    page.run(laptop, "letters")
    assert read_tree(work) == wanted
    becomes_same(work, copy)
    mirror_is(laptop, "current")

    page.run(laptop, "--at")
    assert read_tree(laptop.home / "rescued/work") == wanted

    assert f"nearpeer trash {attic.home}/backup" in attic.run("nearpeer", "trash").stderr
    assert "letters/a" in page.run(attic, "trash")
    page.run(attic, "restore")
    assert read_tree(attic.home / "rescued") == {"thesis.txt": ""}


def test_a_new_machine(page, laptop, attic):
    write_tree(laptop.home, {".profile": "mine", ".cache/junk": "1", ".ssh/id_ed25519": "laptop's"})
    write_tree(attic.home, {".profile": "the default", ".ssh/id_ed25519": "attic's"})
    (laptop.home / "twin.mkv").hardlink_to(laptop.home / "film.mkv")
    trust(laptop, attic)
    start_receiver(attic, "--yes", "--known-networks")
    laptop.run("nearsend", "--to", "attic", "--text", "so that its address is remembered")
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
    assert read_tree(attic.home / "in") == {}

    assert ".profile" in page.run(attic, "trash")
    page.run(attic, "restore")
    assert read_tree(attic.home / "rescued") == {"id_ed25519": "attic's"}


def test_a_second_receiver_with_another_folder_takes_another_name(laptop, attic):
    start_receiver(attic, "--yes")
    second = attic.start("nearrecv", "--json", "--yes", "other")
    assert second.event("ready")["name"] == "attic-2"
    assert "reach this one as 'attic-2'" in second.event("notice")["message"]
    laptop.run("nearsend", "--to", "attic-2", "project")
    laptop.run("nearsend", "--to", "attic", "photos")
    assert [os.listdir(attic.home / folder) for folder in ("in", "other")] == [["photos"], ["project"]]
    # Once it has ended, no group misses it.
    second.stop()
    laptop.run("nearsend", "--all", "film.mkv")


def test_a_classroom(lab, page):
    teacher, pupils = lab.host("teacher"), [lab.host("lab-1"), lab.host("lab-2")]
    course = write_tree(teacher.home / "course", {"slides": "1"})
    receivers = page.start_on_each(pupils, "nearrecv")
    for receiver in receivers:
        receiver.shows("Receiving")
    sender = page.start(teacher, "lab-*")
    agree(sender, r"Send to 2 receivers\?")
    for receiver in receivers:
        agree(receiver, answer="a")
    ended(sender)

    write_tree(course, {"slides": "corrected", "exercise": "2"})
    sender = page.start(teacher, "--update")
    agree(sender, r"Send to 2 receivers\?")
    ended(sender)
    for pupil in pupils:
        assert_same(course, pupil.home / "in/course")
        write_tree(pupil.home, {"essay.pdf": pupil.name})

    page.start(teacher, "--by-sender")
    for sender in page.start_on_each(pupils, "essay.pdf"):
        ended(sender)
    write_tree(pupils[0].home, {"essay.pdf": "much better"})
    page.run(pupils[0], "essay.pdf")
    essays = {essay.parent.name[:5]: essay.read_text() for essay in teacher.home.glob("homework/lab*/*")}
    assert essays == {"lab-1": "much better", "lab-2": "lab-2"}
    assert re.search(r"replaced +5 B .*lab-1", page.run(teacher, "trash"))


def test_an_update_is_suggested_only_between_devices_that_trust_each_other(laptop, attic):
    receiver = start_receiver(attic, "--yes")
    write_tree(attic.home / "in", {"film.mkv": "another", "project/main.c": "another"})
    hint = laptop.run("nearsend", "--to", "attic", "film.mkv").stderr
    assert "both versions are kept" in hint and "--update" not in hint
    assert "--on-conflict overwrite" in receiver.event("notice")["message"]
    trust(attic, laptop)
    trust(laptop, attic)
    assert "'nearsend --update'" in laptop.run("nearsend", "--to", "attic", "project").stderr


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
    assert "Bluetooth" in page.run(laptop, "doctor", status=1)


def test_coming_from_rsync_or_scp(lab, page, laptop, attic):
    inbox, project = attic.home / "in", laptop.home / "project"
    trust(attic, laptop)
    receiver = page.start(attic, "--allow-mirror")
    page.run(laptop, "film.mkv")
    assert_same(laptop.home / "film.mkv", inbox / "film.mkv")
    page.run(laptop, "--into")
    assert_same(laptop.home / "photos", inbox / "2026/photos")
    page.run(laptop, "--update")
    assert_same(project, inbox / "project")
    page.run(laptop, "--contents")
    assert_same(project / "docs", inbox / "docs")
    (project / "main.c").unlink()
    assert "main.c" in page.run(laptop, "--check", status=5)
    assert (inbox / "project/main.c").exists()
    page.run(laptop, "--mirror")
    assert_same(project, inbox / "project")
    page.run(laptop, "--remove-source")
    assert_same(inbox / "2026/photos/trip/b.jpg", inbox / "old/photos/trip/b.jpg")
    assert not (laptop.home / "photos").exists()
    stop(receiver)

    receiver = page.start(attic, "--stdout")
    page.run(laptop, "tar c")
    ended(receiver)
    assert_same(project, attic.home / "project")

    start_receiver(attic, "--ask")
    stranger = lab.host("stranger")
    first = stranger.start("nearsend", "--to", "attic", "--text", "may I?")
    (offer,) = wait_until(lambda: listed(attic, "transfer"), "the offer")
    assert re.search(rf"\b{offer['number']}\b.*stranger", page.run(attic, "status"))
    page.run(attic, "accept", number=offer["number"])
    assert first.wait() == 0
    stranger.run("nearsend", "--to", "attic", "--text", "unasked")
