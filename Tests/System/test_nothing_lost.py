"""What is replaced goes to the trash, by any protocol or policy, and --update keeps the receiver's work."""

import os
import time
from collections import namedtuple

import pytest
from lab import wait_until
from lab.disks import KINDS, mount_disk
from support import require, require_disks, start_receiver
from support.commands import let_the_clock_tick, trust, write_tree
from support.localsend import run_script
from support.sharing import start_share
from support.terminal import ENTER
from support.trash import in_place, trashed
from support.web import collect

OLD, SENT, NEW = 1_500_000_000, 1_600_000_000, 1_700_000_000
TODO = "notes/todo.md"

Way = namedtuple("Way", "policy options")
SPARING = {"update": Way("rename", ["--update"]), "update to overwrite": Way("overwrite", ["--update"])}
FORCING = {
    "force": Way("rename", ["--update", "--force"]),
    "mirror": Way("rename", ["--mirror"]),
    "overwrite": Way("overwrite", []),
}
WAYS = SPARING | FORCING


def save(folder, text, modified, name=TODO):
    os.utime(write_tree(folder, {name: text}) / name, (modified, modified))


class Route:
    """Brings `notes` from a sender's home to bob's `in`, by nearsend or by nearget."""

    def __init__(self, command, alice, bob):
        self.command, self.alice, self.bob = command, alice, bob
        self.source, self.inbox = alice.home, bob.home / "in"
        self._receiver, self._policy, self._sharers = None, None, {}

    def run(self, way, *more, status=0, sender=None):
        sender = sender or self.alice
        if self.command == "nearget":
            if sender not in self._sharers:
                self._sharers[sender] = start_share(sender, "--yes", "notes")
            words = ["--from", f"{sender.address}:24818", "--dir", "in", "--on-conflict", way.policy]
            return self.bob.run("nearget", *words, *way.options, *more, "notes", status=status)
        if way.policy != self._policy:
            self.stop()
            self._receiver = start_receiver(self.bob, "--allow-mirror", "--on-conflict", way.policy)
            self._policy = way.policy
        return sender.run("nearsend", "--to", self.bob.address, *way.options, *more, "notes", status=status)

    def stop(self):
        if self._receiver:
            self._receiver.stop()
        self._receiver = self._policy = None


@pytest.fixture(params=["nearsend", "nearget"])
def route(request, alice, bob):
    trust(bob, alice)
    return Route(request.param, alice, bob)


@pytest.fixture
def push(alice, bob):
    trust(bob, alice)
    return Route("nearsend", alice, bob)


def changed_since(route):
    """The edit is dated before what comes, so only the record can tell."""
    save(route.source, "first", OLD)
    route.run(WAYS["update"])
    save(route.inbox, "the work", OLD + 100)


def newer_and_unrecorded(route):
    save(route.inbox, "the work", NEW)


def moved_there(route):
    save(route.source, "the work", OLD)
    mover = Route("nearsend", route.alice, route.bob)
    mover.run(Way("rename", ["--remove-source"]))
    mover.stop()
    assert not (route.source / TODO).exists()


WORK = [changed_since, newer_and_unrecorded, moved_there]


@pytest.mark.parametrize("way", WAYS)
def test_the_senders_own_copy_is_replaced_and_becomes_a_version(route, way):
    """Even by an older file, as when the sender goes back to a backup."""
    save(route.source, "first", NEW)
    route.run(WAYS[way])
    save(route.source, "second", SENT)
    route.run(WAYS[way])
    assert (in_place(route.inbox), trashed(route.inbox)) == ({TODO: "second"}, {TODO: ["first"]})


@pytest.mark.parametrize("way", WAYS)
def test_an_older_file_with_no_record_is_replaced_and_goes_to_the_trash(route, way):
    save(route.inbox, "older", OLD)
    save(route.source, "sent", SENT)
    route.run(WAYS[way])
    assert (in_place(route.inbox), trashed(route.inbox)) == ({TODO: "sent"}, {TODO: ["older"]})


@pytest.mark.parametrize("way", SPARING)
@pytest.mark.parametrize("make_work", WORK)
def test_an_update_keeps_and_names_the_receivers_work(route, make_work, way):
    make_work(route)
    save(route.source, "sent", SENT)
    save(route.source, "more", SENT, "notes/other")
    for _ in "at first", "and again":
        assert "todo.md" in route.run(WAYS[way], status=5).stderr
        assert in_place(route.inbox) == {TODO: "the work", "notes/other": "more"}
    assert trashed(route.inbox) == {}


@pytest.mark.parametrize("way", FORCING)
@pytest.mark.parametrize("make_work", WORK)
def test_the_other_ways_replace_and_name_the_receivers_work_and_the_trash_has_it(route, make_work, way):
    make_work(route)
    save(route.source, "sent", SENT)
    assert "todo.md" in route.run(WAYS[way]).stderr
    assert (in_place(route.inbox), trashed(route.inbox)) == ({TODO: "sent"}, {TODO: ["the work"]})


@pytest.mark.parametrize("options", [[], ["--update"], ["--update", "--force"], ["--mirror"]])
def test_skip_replaces_nothing(route, options):
    save(route.inbox, "older", OLD)
    save(route.source, "sent", SENT)
    route.run(Way("skip", options), status=None)
    assert (in_place(route.inbox), trashed(route.inbox)) == ({TODO: "older"}, {})


def test_keep_newer_does_not_give_up_an_edit_because_the_senders_is_later_still(route):
    changed_since(route)
    save(route.source, "later still", NEW)
    assert "todo.md" in route.run(WAYS["update"], "--keep-newer", status=5).stderr
    assert in_place(route.inbox) == {TODO: "the work"}


def test_keep_newer_holds_against_a_mirror(route):
    newer_and_unrecorded(route)
    save(route.source, "sent", SENT)
    assert "todo.md" in route.run(WAYS["mirror"], "--keep-newer", status=5).stderr
    assert in_place(route.inbox) == {TODO: "the work"}


def test_a_file_found_identical_becomes_the_senders(route):
    save(route.inbox, "same", NEW)
    save(route.source, "same", NEW)
    route.run(WAYS["update"])
    save(route.source, "rolled back", OLD)
    route.run(WAYS["update"])
    assert (in_place(route.inbox), trashed(route.inbox)) == ({TODO: "rolled back"}, {TODO: ["same"]})


def test_one_senders_newer_copy_is_not_anothers_to_replace(lab, route, bob):
    carol = lab.host("carol")
    trust(bob, carol)
    save(route.source, "alice's", SENT)
    route.run(WAYS["update"])
    save(carol.home, "carol's older", OLD)
    route.run(WAYS["update"], sender=carol, status=5)
    assert in_place(route.inbox) == {TODO: "alice's"}
    save(carol.home, "carol's newer", NEW)
    route.run(WAYS["update"], sender=carol)
    assert (in_place(route.inbox), trashed(route.inbox)) == ({TODO: "carol's newer"}, {TODO: ["alice's"]})


def test_what_another_sender_has_saved_is_not_taken_for_an_edit(lab, route, bob):
    carol = lab.host("carol")
    trust(bob, carol)
    save(route.source, "alice's", SENT)
    let_the_clock_tick()
    route.run(WAYS["update"])
    save(carol.home, "carol's older", OLD)
    route.run(WAYS["mirror"], sender=carol)
    route.run(WAYS["update"])
    assert in_place(route.inbox) == {TODO: "alice's"}


@pytest.mark.parametrize("kind", ["exfat", "bindfs"])
def test_the_record_is_kept_on_a_file_system_without_stamps(push, bob, kind):
    require(*KINDS[kind][0])
    require_disks()
    push.inbox = mount_disk(bob, kind, bob.home / "in")
    save(push.source, "first", NEW)
    push.run(WAYS["update"])
    save(push.source, "second", SENT)
    push.run(WAYS["update"])
    save(push.inbox, "the work", OLD)
    push.run(WAYS["update"], status=5)
    assert (in_place(push.inbox), trashed(push.inbox)) == ({TODO: "the work"}, {TODO: ["first"]})


def test_without_its_record_the_receiver_errs_towards_keeping(push, bob):
    save(push.source, "first", NEW)
    push.run(WAYS["update"])
    push.stop()
    for pattern in "stamps-*", "record-*":
        for path in (bob.home / ".local/state/nearby").glob(pattern):
            path.unlink()
    save(push.source, "second", SENT)
    push.run(WAYS["update"], status=5)
    assert in_place(push.inbox) == {TODO: "first"}


def test_a_source_stays_whose_update_was_kept_out(push):
    newer_and_unrecorded(push)
    save(push.source, "sent", SENT)
    push.run(WAYS["update"], "--remove-source", status=5)
    assert (push.source / TODO).read_text() == "sent"


@pytest.mark.parametrize(("answer", "status", "text"), [("y", 0, "sent"), ("n", 5, "the work")])
def test_on_a_terminal_an_update_asks_before_it_replaces_work(terminal, push, bob, answer, status, text):
    newer_and_unrecorded(push)
    save(push.source, "sent", SENT)
    start_receiver(bob)
    screen = terminal(push.alice, "nearsend", "--to", bob.address, "--update", "notes")
    screen.shows(r"(?s)todo\.md.*\?.*█")
    screen.type(answer + ENTER)
    assert screen.wait() == status
    assert in_place(push.inbox) == {TODO: text}


def test_a_replaced_link_goes_to_the_trash(route):
    for folder, target in (route.inbox, "old"), (route.source, "new"):
        (folder / "notes").mkdir(parents=True)
        (folder / "notes/link").symlink_to(target)
    route.run(WAYS["force"])
    assert os.readlink(route.inbox / "notes/link") == "new"
    assert [os.readlink(time / "notes/link") for time in route.inbox.glob(".nearby-trash/*/")] == ["old"]


def by_the_localsend_app(alice, bob, *options):
    start_receiver(bob, "--localsend", *options)
    code = f"""
        _, permit = app.offer(host, [{{"fileName": "{TODO}", "size": 4}}])
        assert app.upload(host, permit, 0, [b"sent"]) == 200
    """
    run_script(alice, bob, code)


def by_the_page(alice, bob, *options):
    _, url = collect(bob, *options)
    alice.run("curl", "-ksf", "-T", write_tree(alice.home, {"f": "sent"}) / "f", url + TODO)


@pytest.mark.parametrize("send", [by_the_localsend_app, by_the_page])
@pytest.mark.parametrize(
    ("policy", "files", "trash"),
    [
        ("overwrite", {TODO: "sent"}, {TODO: ["the work"]}),
        ("rename", {TODO: "the work", "notes/todo (2).md": "sent"}, {}),
    ],
)
def test_the_other_protocols_lose_nothing(alice, bob, send, policy, files, trash):
    write_tree(bob.home / "in", {TODO: "the work"})
    send(alice, bob, "--yes", "--on-conflict", policy)
    assert (in_place(bob.home / "in"), trashed(bob.home / "in")) == (files, trash)


def test_a_stream_that_overwrites_loses_nothing(alice, bob):
    write_tree(bob.home / "in", {"log": "the work"})
    start_receiver(bob, "--yes", "--on-conflict", "overwrite")
    alice.shell(f"printf sent | nearsend --to {bob.address} --as log -")
    assert (in_place(bob.home / "in"), trashed(bob.home / "in")) == ({"log": "sent"}, {"log": ["the work"]})


def test_a_thesis_that_was_emptied_by_mistake_is_in_the_trash(route):
    write_tree(route.source, {"notes/thesis": "three years"})
    route.run(WAYS["mirror"])
    (route.source / "notes/thesis").write_text("")
    route.run(WAYS["mirror"])
    assert (in_place(route.inbox), trashed(route.inbox)) == (
        {"notes/thesis": ""},
        {"notes/thesis": ["three years"]},
    )


def test_so_is_one_that_was_emptied_under_a_watch(alice, bob):
    trust(bob, alice)
    start_receiver(bob, "--allow-mirror")
    write_tree(alice.home, {"notes/thesis": "three years"})
    watch = alice.start("nearsend", "--json", "--to", bob.address, "--mirror", "--watch", "notes")
    watch.event("done")
    (alice.home / "notes/thesis").write_text("")
    watch.event("done", replaced=1)
    assert trashed(bob.home / "in") == {"notes/thesis": ["three years"]}


def test_versions_are_thinned_but_not_the_last_three_nor_the_receivers_work(push):
    save(push.inbox, "the work", OLD)
    for number in range(30):
        save(push.source, f"{number:02}", SENT + number)
        push.run(WAYS["mirror"])
    versions = trashed(push.inbox)[TODO]
    assert {"the work", "26", "27", "28"} <= set(versions) and len(versions) < 20


def test_backup_thins_nothing(push):
    for number in range(12):
        save(push.source, f"{number:02}", SENT + number)
        push.run(WAYS["mirror"], "--backup")
    assert trashed(push.inbox) == {TODO: [f"{number:02}" for number in range(11)]}


def test_two_watches_that_face_each_other_lose_no_line(alice, bob):
    logs = [write_tree(host.home / "in", {"notes/log": ""}) / "notes/log" for host in (alice, bob)]
    for host, other in (alice, bob), (bob, alice):
        trust(host, other)
        start_receiver(host)
    for host, other in (alice, bob), (bob, alice):
        host.start("nearsend", "--json", "--to", other.address, "--update", "--watch", "in/notes").event(
            "done"
        )
    lines = [f"line {number}\n" for number in range(80)]
    for number, line in enumerate(lines):
        with logs[0].open("a") as log:
            log.write(line)
        # The pace of typing, with pauses in which a pass starts and its echo comes back.
        time.sleep([0.02, 0.05, 0.3, 0.12][number % 4])
    assert logs[0].read_text() == "".join(lines)
    wait_until(lambda: logs[1].read_text() == "".join(lines), "the other end to have every line")
    assert logs[0].read_text() == "".join(lines)
