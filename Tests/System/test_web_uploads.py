"""`nearrecv --web` as curl sees it, and visitors who break the rules."""

import os
import shutil
import socket
import subprocess
from urllib.parse import quote

import pytest
from lab import wait_until
from support import assert_same, make_file
from support.web import Client, collect, connect, peak_memory


def test_curl_uploads_files_streams_and_text(alice, bob):
    receiver, url = collect(bob, "--yes", "--by-sender")
    file = make_file(alice.home / "a b.tar.gz", 3_000_000)
    assert alice.run("curl", "-ksf", "-T", file, url).stdout == "saved as a b.tar.gz\n"
    assert alice.run("curl", "-ksf", "-T", file, url).stdout == "already there as a b.tar.gz\n"
    assert_same(file, bob.home / f"in/{alice.address} (web)" / file.name)
    with file.open("rb") as stream:
        alice.run("curl", "-ksf", "-T", "-", url + "logs/today?from=../Anna", stdin=stream)
    assert receiver.event("offer", names=["logs"])["bytes"] is None
    assert_same(file, bob.home / "in/_._Anna (web)/logs/today")
    make_file(file, 5)
    assert alice.run("curl", "-ksf", "-T", file, url).stdout == "saved as a b (2).tar.gz\n"
    alice.run("curl", "-ksf", "--data-binary", "a+b=100% \x1b", url + "text")
    receiver.event("text", text="a+b=100% \x1b")
    assert "slash" in alice.run("curl", "-ks", "--fail-with-body", "-T", file, url[:-1], status=22).stdout


def test_once_exec_and_stdout_work_as_for_any_sender(alice, bob):
    file = make_file(alice.home / "f", 500_000)
    receiver, url = collect(bob, "--yes", "--once", "--exec", 'cp "$1" "copy of $NEARBY_PEER_NAME"')
    alice.run("curl", "-ksf", "-T", file, url + "f?from=%24(id)")
    assert receiver.wait() == 0
    assert_same(file, bob.home / "copy of $(id)")
    with (bob.home / "out").open("wb") as out:
        receiver = bob.start("nearrecv", "--web", "--yes", "--json", "--stdout", stdout=out)
    alice.run("curl", "-ksf", "-T", file, receiver.event("web")["url"])
    assert receiver.wait() == 0
    assert_same(file, bob.home / "out")


@pytest.mark.parametrize("options", [[], ["--trusted-only"], ["--from", "ab" * 32]])
def test_a_visitor_is_a_stranger(alice, bob, options):
    receiver, url = collect(bob, *options)
    curl = alice.run(
        "curl", "-ks", "--fail-with-body", "-T", make_file(alice.home / "f", 40_000_000), url, status=22
    )
    assert "declined" in curl.stdout
    client = Client(alice, url)
    assert client.call("POST", "k", {"text": "hello"})[0] == 403
    assert client.call("POST", "k/0", b"data before consent")[0] == 410
    assert (os.listdir(bob.home / "in"), receiver.events("text")) == ([], [])


def test_the_terminal_asks_and_the_question_goes_with_the_visitor(alice, bob):
    controller, terminal = os.openpty()
    command = bob.command("nearrecv", "--web", "in")
    receiver = subprocess.Popen(command, env=bob.env, stdin=terminal, stdout=subprocess.PIPE, stderr=terminal)
    os.set_blocking(controller, False)
    screen = bytearray()

    def shows(text):
        with open(controller, "rb", buffering=0, closefd=False) as output:
            screen.extend(output.read() or b"")
        return text.encode() in screen

    try:
        client = Client(alice, receiver.stdout.readline().decode().strip())
        impatient = client.begin("PUT", "first?from=Anna", b"1")
        wait_until(lambda: shows("Accept?"), "the question")
        assert shows("Anna") and shows("cannot be verified") and not shows("always")
        impatient.close()
        wait_until(lambda: shows("ended before it was answered"), "its withdrawal")
        screen.clear()
        patient = client.begin("PUT", "second", b"2")
        wait_until(lambda: shows("second") and shows("Accept?"), "the next question")
        assert os.listdir(bob.home / "in") == []
        os.write(controller, b"y\n")
        assert patient.getresponse().status == 201
        assert (bob.home / "in/second").read_bytes() == b"2"
    finally:
        receiver.kill()
        receiver.communicate()
        os.close(controller)
        os.close(terminal)


def test_no_path_leads_out_of_the_inbox(alice, bob):
    receiver, url = collect(bob, "--yes")
    client = Client(alice, url)
    paths = [
        "..",
        ".",
        "../x",
        "a/../../x",
        "/x",
        "a//b",
        "a/",
        "a\0b",
        "",
        ".nearby-partial/x",
        "n" * 256,
        "a/" * 300 + "b",
    ]
    for path in paths:
        assert client.announce("k", {path: 1})[0] == 400, path
        assert client.announce("k", {path: None})[0] == 400, path
        assert client.request("PUT", quote(path, safe=""), b"x").status == 400, path
        assert client.request("PUT", "d/" + quote(path), b"x").status == 400, path
    assert client.request("PUT", "x", b"x", {"Origin": "http://files.example"}).status == 403
    assert client.request("PUT", "/x", b"x").status == 404
    assert (receiver.events("offer"), os.listdir(bob.home / "in")) == ([], [])

    outside = make_file(bob.home / "outside/kept", 3).parent
    (bob.home / "in/folder").symlink_to(outside)
    (bob.home / "in/file").symlink_to(outside / "kept")
    assert client.request("PUT", "folder/new", b"x").body == b"saved as folder (2)/new\n"
    assert client.request("PUT", "file", b"x").body == b"saved as file (2)\n"
    assert [(each.name, each.stat().st_size) for each in outside.iterdir()] == [("kept", 3)]


def test_names_and_sizes_arrive_exactly(alice, bob):
    _, url = collect(bob, "--yes", env={"LANG": "C"})
    names = [
        b"caf\xe9",
        "\u00e9".encode(),
        "e\u0301".encode(),
        b"a\nb\x1b\\%41 ",
        b"-x",
        b"uploads/k/0",
        b"text",
    ]
    sizes = [0, 1, 131_072, 262_143, 262_144, 262_145, 524_288]
    for name, size in zip(names, sizes, strict=True):
        data = make_file(alice.home / "sent" / os.fsdecode(name), size).read_bytes()
        assert Client(alice, url).request("PUT", quote(name), data).status == 201
    wait_until(lambda: not (bob.home / "in/.nearby-partial").exists(), "the end")
    assert_same(alice.home / "sent", bob.home / "in")


def test_a_visitor_is_held_to_the_offer_and_the_limit(alice, bob):
    receiver, url = collect(bob, "--yes", "--max-size", "1M")
    client = Client(alice, url)
    for size, status in [(1_000_001, 403), (2**63, 413), (2**64, 400), (-1, 400), (1.5, 400)]:
        assert client.announce("k", {"f": size})[0] == status, size
    assert client.call("POST", "k", b"[" * 100_000)[0] == 400
    assert client.call("POST", "k", {"text": "x" * 200_000})[0] == 413
    assert client.request("POST", "uploads/k", b" " * (13 << 20)).status == 413

    assert client.announce("k", {"f": 4}) == (200, {})
    for path in ["k/1", "k/-1", "k/x", "k/0?offset=-1", "k/0/0"]:
        assert client.call("POST", path, b"data")[0] == 400, path
    assert client.call("POST", f"k/0?offset={2**64 - 1}", b"data") == (200, {"held": 0})
    assert client.call("POST", "k/0", b"data and more")[0] == 400
    receiver.event("error", code="protocol_violation")
    assert client.call("POST", "k/0", b"data")[0] == 400

    assert client.request("PUT", "stream", iter([b"x" * 600_000] * 2)).status == 413
    receiver.event("error", code="too_large")
    assert os.listdir(bob.home / "in") == []


@pytest.mark.parametrize("framing", [{"Content-Length": "900000"}, {"Transfer-Encoding": "chunked"}])
def test_a_cut_upload_leaves_nothing(alice, bob, framing):
    receiver, url = collect(bob, "--yes", "--once")
    connection = Client(alice, url).begin("PUT", "f", b"1000\r\n" + b"x" * 4096 + b"\r\n", framing)
    receiver.event("offer")
    wait_until(
        lambda: any(each.stat().st_size for each in (bob.home / "in").glob(".*/*/*")), "the first bytes"
    )
    connection.close()
    assert receiver.wait() == 6
    assert os.listdir(bob.home / "in") == []


def test_a_new_connection_takes_over_from_one_that_hangs(alice, bob):
    _, url = collect(bob, "--yes")
    client = Client(alice, url)
    client.announce("k", {"f": 10})
    hanging = client.begin("POST", "uploads/k/0", b"012345", {"Content-Length": "10"})
    wait_until(lambda: client.call("GET", "k/0")[1] == {"held": 6}, "six bytes")
    assert client.call("POST", "k/0?offset=4", b"4567") == (200, {"held": 8})
    hanging.send(b"XXXX")
    assert hanging.getresponse().status == 410
    assert client.call("POST", "k/0?offset=8", b"89") == (200, {"status": "saved", "savedAs": "f"})
    assert client.call("GET", "k/0")[1]["status"] == "saved"
    assert (bob.home / "in/f").read_bytes() == b"0123456789"


def test_a_disk_that_fills_or_goes_is_named_at_both_ends(alice, bob):
    disk = bob.mount(bob.home / "in", "10m")
    receiver, url = collect(bob, "--yes")
    for body in [bytes(20 << 20), iter([bytes(1 << 20)] * 20)]:
        response = Client(alice, url).request("PUT", "f", body)
        assert (response.status, b"no space" in response.body) == (507, True)
        receiver.event("error", code="no_space")
    assert os.listdir(disk) == []
    bob.shell("umount in")
    shutil.rmtree(bob.home / "in")
    response = Client(alice, url).request("PUT", "f", b"x")
    assert (response.status, bytes(bob.home) in response.body) == (500, False)
    assert str(bob.home / "in") in receiver.event("error", code="disk_missing")["message"]


def test_silent_connections_shut_nobody_else_out(lab, alice, bob):
    _, url = collect(bob, "--yes")
    carol = lab.host("carol")
    silent = [connect(carol, url) for _ in range(200)]
    assert silent[-1].recv(1, socket.MSG_PEEK) == b""
    assert Client(alice, url).request("PUT", "f", b"x").status == 201
    for connection in silent:
        connection.close()


def test_open_uploads_are_capped_and_a_signal_ends_them(alice, bob):
    receiver, url = collect(bob, "--yes")
    client = Client(alice, url)
    assert [client.announce(str(key), {"f": 2})[0] for key in range(17)] == [200] * 16 + [403]
    assert client.call("POST", "0/0", b"x") == (200, {"held": 1})
    assert receiver.stop() == 143
    assert os.listdir(bob.home / "in") == []


def test_an_upload_past_4_gib_in_64_mib_of_memory(alice, bob):
    if shutil.disk_usage(bob.home).free < 6 << 30:
        pytest.skip("it needs 6 GiB of free space")
    with (alice.home / "large").open("wb") as file:
        file.seek(4 << 30)
        file.write(b"!")
    receiver, url = collect(bob, "--yes", "--no-sync")
    alice.run("curl", "-ksf", "-T", "large", url, timeout=300)
    receiver.event("done", bytes=(4 << 30) + 1)
    assert peak_memory(receiver) < 64 << 20
    alice.run("cmp", "large", bob.home / "in/large", timeout=300)


def test_the_answer_to_an_offer_names_the_files_that_are_refused(alice, bob):
    receiver, url = collect(bob, "--yes", "--once")
    client = Client(alice, url)
    _, answer = client.announce("k", {"fine": 1, ".Nearby-Partial": 1})
    assert {index: result["status"] for index, result in answer["results"].items()} == {"1": "failed"}
    assert client.call("POST", "k/0", b"x")[1]["status"] == "saved"
    assert receiver.wait() == 5
