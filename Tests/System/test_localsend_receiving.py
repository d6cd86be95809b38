"""nearrecv --localsend, from the strict stand-in for the app, and from scripts that break its rules."""

import signal
import subprocess
from urllib.parse import quote

import pytest
from support import assert_same, make_file, require, start_receiver
from support.commands import MIB, await_bytes, device_id, peak_memory, read_tree, settings, trust, write_tree
from support.localsend import run_script, start_app, start_script

# Begins a 10 MB upload and leaves it open, until a line comes on standard input.
HALF_AN_UPLOAD = """
    _, permit = app.offer(host, [{"fileName": "film", "size": 10_000_000}])
    upload = app.connect(host)
    upload.request("POST", API + upload_route(permit, 0), bytes(5_000_000), {"Content-Length": 10_000_000})
    say("begun")
    input()
"""


@pytest.fixture
def receiver(bob):
    return start_receiver(bob, "--localsend", "--yes")


def test_the_app_finds_a_receiver_whichever_starts_first(lab, alice, bob):
    early = start_app(alice)
    receiver = start_receiver(bob, "--localsend")
    fingerprint = early.event("device", alias="bob", port=53317)["fingerprint"]
    receiver.stop()
    start_receiver(bob, "--localsend")
    start_app(lab.host("late"), role="find").event("device", alias="bob", fingerprint=fingerprint)
    assert (settings(bob) / "identity-localsend").stat().st_mode & 0o777 == 0o600


def test_a_link_that_comes_later_is_announced_on(lab, alice):
    app, late = start_app(alice), lab.host("late", connected=False)
    start_receiver(late, "--localsend")
    lab.lan.connect(late)
    app.event("device", alias="late")


def test_nothing_listens_unless_asked_and_a_hidden_receiver_is_silent(alice, bob):
    start_receiver(alice)
    assert "53317" not in alice.shell("ss -Htuln")
    start_receiver(bob, "--localsend", "--hidden")
    assert "53317" in bob.shell("ss -Htln") and "53317" not in bob.shell("ss -Huln")


def test_old_apps_can_scan_for_it(alice, bob, receiver):
    code = """
        for route in ("v1/info?fingerprint=x", "v2/info"):
            connection = app.connect(host)
            connection.request("GET", "/api/localsend/" + route)
            info = json.load(connection.getresponse())
            assert (info["alias"], info["version"]) == ("bob", "2.2")
            assert info["fingerprint"] == fingerprint(connection.sock.getpeercert(binary_form=True))
    """
    run_script(alice, bob, code)


def test_files_and_folders_arrive_in_chunks_with_their_times(alice, bob):
    receiver = start_receiver(bob, "--localsend", "--yes", "--once", "--exec", 'echo "$@" >ran')
    names = ["d/\U0001f600", "d/\u00e9", "d/e\u0301", "d/a\nb\x1b[2J\\%41 ", "d/e/-f"]
    tree = write_tree(alice.home, {name: name for name in names} | {"d/empty": ""}) / "d"
    for size in (256 * 1024 - 1, 256 * 1024, 256 * 1024 + 1, 3 * MIB):
        make_file(tree / str(size), size)
    code = """
        from concurrent.futures import ThreadPoolExecutor
        from hashlib import sha256
        files = {str(path): path.read_bytes() for path in Path("d").rglob("*") if path.is_file()}
        time = {"modified": "2001-09-09T03:46:40.123456789+02:00", "accessed": None}
        status, permit = app.offer(host, [
            {"fileName": name, "size": len(data), "sha256": sha256(data).hexdigest(), "metadata": time}
            for name, data in files.items()
        ])
        def upload(number, data):
            return app.upload(host, permit, number, [data[:7], data[7:]])
        assert set(ThreadPoolExecutor(2).map(upload, range(len(files)), files.values())) == {200}
    """
    run_script(alice, bob, code)
    assert receiver.wait() == 0
    assert receiver.event("done", files=10)["peer"] == {"name": "Nice Orange", "id": None}
    assert_same(tree, bob.home / "in/d")
    assert (bob.home / "in/d/empty").stat().st_mtime_ns == 1_000_000_000_123_456_789
    assert [path.name for path in (bob.home / "in").iterdir()] == ["d"]
    assert (bob.home / "ran").read_text() == f"{bob.home}/in/d\n"


def test_nothing_is_replaced_or_written_through(alice, bob, receiver):
    inbox, outside = write_tree(bob.home / "in", {"a.txt": "old", "d/old": "old"}), bob.home / "outside"
    outside.mkdir()
    (inbox / "link").symlink_to(outside)
    code = """
        names = ["a.txt", "d", "link/x", "same", "same"]
        _, permit = app.offer(host, [{"fileName": name, "size": 1} for name in names])
        assert {app.upload(host, permit, n, [b"%d" % n]) for n in range(5)} == {200}
    """
    run_script(alice, bob, code)
    receiver.event("done")
    expected = {"a (2).txt": "0", "d (2)": "1", "link (2)/x": "2", "same": "3", "same (2)": "4"}
    assert read_tree(inbox) == {"a.txt": "old", "d/old": "old", **expected}
    assert not list(outside.iterdir())


def test_text_stays_text(alice, bob):
    receiver = bob.start("nearrecv", "--localsend", "--yes", "--once", "in")
    receiver.line("LocalSend")
    code = r"""
        app.info["alias"], text = "\x1b[31m\0$(x)" + "y" * 500, "hi \x1b[2J\u202e"
        message = {"fileName": "1.txt", "fileType": "text/plain", "size": len(text.encode()), "preview": text}
        assert app.offer(host, [message]) == (204, None)
    """
    run_script(alice, bob, code)
    assert receiver.wait() == 0 and receiver.stdout.startswith("hi ")
    assert not set("\x1b\0\u202e") & set(receiver.stdout + receiver.stderr)
    assert read_tree(bob.home / "in") == {}


@pytest.mark.parametrize("options", [(), ("--trusted-only",), ("--from",)])
def test_no_claim_earns_trust(alice, bob, options):
    trust(bob, alice)
    identity = device_id(alice)
    start_receiver(bob, "--localsend", *options, *([identity] if "--from" in options else []))
    code = f"""
        app.info.update(alias="alice", fingerprint="{identity}", nearbyId="{identity}")
        assert app.offer(host, [{{"fileName": "a"}}])[0] == 403
    """
    run_script(alice, bob, code)
    assert read_tree(bob.home / "in") == {}


def test_bad_offers_are_refused_before_anything_is_written(alice, bob, receiver):
    code = r"""
        names = ["../x", "a/../../x", "/tmp/x", "", ".", "a//b", "a/", "a\0b", ".nearby-partial/x", "n" * 256]
        for name in [*names, "a/" * 300 + "b"]:
            assert app.offer(host, [{"fileName": name}])[0] == 400, name
        for file in [{"size": -1}, {"size": 2**64}, {"size": 1.5}, {"size": "1"}, {"sha256": "zz"}]:
            assert app.offer(host, [{"fileName": "a", **file}])[0] == 400, file
        for body in [b"", b"{}", b"[" * 100_000, b"\xff", {"info": app.info, "files": {}}]:
            assert app.call(host, "prepare-upload", body)[0] == 400
        assert app.offer(host, [{"fileName": "a", "size": 2**64 - 1}] * 2)[0] == 413
        assert app.offer(host, [{"fileName": "a", "size": 2**60}])[0] == 507
        assert app.call(host, "prepare-upload", b" " * (17 << 20))[0] == 413
        assert app.call(host, "upload?sessionId=1&fileId=0&token=2", b"x")[0] == 403
        assert app.call(host, "upload", b"x")[0] == 400
    """
    run_script(alice, bob, code)
    assert receiver.status is None and list((bob.home / "in").iterdir()) == []


def test_names_that_cannot_be_used_fail_and_the_rest_arrives(alice, bob):
    receiver = start_receiver(bob, "--localsend", "--yes", "--once")
    code = r"""
        names = ["d/fine", "d/" + "\u5199" * 90, "../x", "/x", "", "a\0b", ".nearby-partial/x", "a/" * 300]
        status, permit = app.offer(host, [{"fileName": name, "size": 2} for name in names])
        assert (status, list(permit["files"])) == (200, ["0"])
        assert app.upload(host, permit, 0, [b"ok"]) == 200
    """
    run_script(alice, bob, code)
    assert receiver.wait() == 5
    reasons = [file["reason"] for file in receiver.events("file") if file["status"] == "failed"]
    assert len(reasons) == 7 and sum("longer than 255 bytes" in reason for reason in reasons) == 1
    assert read_tree(bob.home / "in") == {"d/fine": "ok"}


def test_a_sender_is_held_to_its_offer(lab, alice, bob, receiver):
    code = """
        good = {"size": 2, "sha256": hashlib.sha256(b"ok").hexdigest().upper()}
        _, permit = app.offer(host, [{"fileName": name, **good} for name in ("retried", "damaged", "short")])
        assert app.upload(host, {**permit, "files": {"0": permit["files"]["1"]}}, 0, [b"ok"]) == 403
        assert [app.upload(host, permit, 0, [data]) for data in (b"no", b"ok", b"ok")] == [422, 200, 403]
        assert (app.upload(host, permit, 1, [b"no"]), app.upload(host, permit, 2, [b"o"])) == (422, 400)
        _, permit = app.offer(host, [{"fileName": "long", "size": 2}])
        assert app.upload(host, permit, 0, [b"ok", b"!"]) == 400
        say("permit", **app.offer(host, [{"fileName": "bound", "size": 2}])[1])
    """
    permit = run_script(alice, bob, code).event("permit")
    other = f"""
        assert app.upload(host, {permit}, 0, [b"ok"]) == 403
        app.call(host, "cancel?sessionId={permit["sessionId"]}")
    """
    run_script(lab.host("carol"), bob, other)
    run_script(alice, bob, f'assert app.upload(host, {permit}, 0, [b"ok"]) == 200')
    receiver.event("error", code="incomplete")
    receiver.event("error", code="protocol_violation")
    assert read_tree(bob.home / "in") == {"retried": "ok", "bound": "ok"}


def test_limits_and_a_full_disk_are_told_to_the_sender(alice, bob):
    bob.mount(bob.home / "in", "10m")
    start_receiver(bob, "--localsend", "--yes", "--max-size", "30M")
    code = """
        status, answer = app.offer(host, [{"fileName": "a", "size": 31_000_000}])
        assert status == 403 and "at most" in answer["message"]
        status, answer = app.offer(host, [{"fileName": "a", "size": 20_000_000}])
        assert status == 507 and "space" in answer["message"]
    """
    run_script(alice, bob, code)


def test_one_host_cannot_take_every_place(lab, alice, bob, receiver):
    run_script(
        alice, bob, 'assert [app.offer(host, [{"fileName": "a"}])[0] for _ in "1234"] == [200] * 3 + [409]'
    )
    run_script(lab.host("carol"), bob, 'assert app.offer(host, [{"fileName": "a"}])[0] == 200')


def test_a_pin_is_asked_for_and_guessing_is_locked_out(alice, bob):
    start_receiver(bob, "--localsend", "--yes", "--localsend-pin", "12 34")
    code = """
        queries = ["", "?pin=12+34", "?pin=1", "?pin=2", "?pin=3", "?pin=12+34"]
        statuses = [app.offer(host, [{"fileName": "a"}], query)[0] for query in queries]
        assert statuses == [401, 200, 401, 401, 401, 429]
    """
    run_script(alice, bob, code)


@pytest.mark.parametrize("pin", ["a+b", "a&b=c&", "%41+%"])
def test_a_pin_is_right_whether_or_not_the_sender_escapes_it(alice, bob, pin):
    start_receiver(bob, "--localsend", "--yes", "--localsend-pin", pin)
    queries = [pin, quote(pin, safe=""), pin[:-2], pin + "x"]
    code = f"""
        statuses = [app.offer(host, [{{"fileName": "a"}}], "?pin=" + query)[0] for query in {queries}]
        assert statuses == [200, 200, 401, 401], statuses
    """
    run_script(alice, bob, code)


def test_a_stopped_receiver_promises_no_resume(alice, bob, receiver):
    start_script(alice, bob, HALF_AN_UPLOAD, stdin=subprocess.PIPE).event("begun")
    receiver.stop(signal.SIGINT)
    message = receiver.event("error")["message"]
    assert "stopped" in message and "resume" not in message


@pytest.mark.parametrize(
    ("ending", "status"),
    [("app.call(host, 'cancel?sessionId=' + permit['sessionId'])", 1), ("upload.close()", 5)],
)
def test_a_cancelled_or_cut_upload_leaves_nothing(alice, bob, ending, status):
    receiver = start_receiver(bob, "--localsend", "--yes", "--once")
    script = start_script(alice, bob, f"{HALF_AN_UPLOAD}    {ending}", stdin=subprocess.PIPE)
    script.event("begun")
    assert not (bob.home / "in/film").exists()
    script.write("\n")
    assert receiver.wait() == status
    assert list((bob.home / "in").iterdir()) == []


def test_ctrl_c_tells_the_app(alice, bob, receiver):
    app = start_app(alice)
    start_script(alice, bob, HALF_AN_UPLOAD, stdin=subprocess.PIPE).event("begun")
    assert receiver.stop(signal.SIGINT) == 130
    assert app.event("request", route="cancel")["sessionId"]
    assert list((bob.home / "in").iterdir()) == []


def test_our_two_ends_meet_over_a_bare_cable(lab):
    cable, (left, right) = lab.network(), (lab.host(name, connected=False) for name in ("left", "right"))
    for host in (left, right):
        cable.connect(host, ipv4=False)
    start_receiver(right, "--localsend", "--yes")
    file = make_file(left.home / "f", MIB)
    left.run("nearsend", "--protocol", "localsend", "--to", "right", file)
    assert_same(file, right.home / "in/f")


def test_4_gib_pass_through_both_ends_in_64_mib(alice, bob):
    require("cmp")
    size = 4096 * MIB + 1
    with (alice.home / "big").open("wb") as file:
        file.seek(size - 1)
        file.write(b"!")
    compare = bob.start("cmp", "-", alice.home / "big", stdin=subprocess.PIPE)
    receiver = bob.start("nearrecv", "--json", "--localsend", "--yes", "--stdout", stdout=compare.popen.stdin)
    compare.popen.stdin.close()
    receiver.event("ready")
    sender = alice.start("nearsend", "--json", "--protocol", "localsend", "--to", bob.address, "big")
    for step in range(1, 16):
        await_bytes(sender, step * 256 * MIB)
    peaks = peak_memory(sender), peak_memory(receiver)
    assert (sender.wait(), receiver.wait(), compare.wait()) == (0, 0, 0)
    assert sender.event("done")["bytes"] == size
    assert max(peaks) < 64 * MIB, peaks
