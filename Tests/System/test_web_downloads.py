"""`nearsend --web` as curl, unzip and a QR reader see it."""

import io
import os
import re
import stat
import zipfile
from http.client import IncompleteRead
from urllib.parse import urlsplit

import pytest
from support import assert_same, make_file, require
from support.web import Client, offer, peak_memory

GIB = 1 << 30


def test_the_qr_code_holds_the_address(bob):
    require("zbarimg")
    sender = bob.start("nearsend", "--web", make_file(bob.home / "f", 1))
    sender.line("Expect the browser to warn of the certificate")
    url = sender.line("^https://.*")[0]
    assert re.fullmatch(rf"https://{bob.address}:24820/\w{{26}}/", url)
    lines = [line for line in sender.stderr.splitlines() if line.startswith("█")]
    rows = [[cell in lit for cell in line] for line in lines for lit in ("█▀", "█▄")]
    pixels = b"".join(bytes(255 * cell for cell in row for _ in range(4)) * 4 for row in rows)
    (bob.home / "qr.pgm").write_bytes(b"P5 %d %d 255\n" % (len(rows[0]) * 4, len(rows) * 4) + pixels)
    assert bob.run("zbarimg", "--quiet", "--raw", "--nodbus", "qr.pgm").stdout == url + "\n"


def test_the_address_is_the_lans_and_not_a_tunnels_or_a_containers(bob):
    bob.shell(
        f"""
        ip address flush dev eth0; ip link add br0 up type bridge; ip link set eth0 master br0
        ip link add docker0 up type veth peer name inner; ip link set inner up
        ip address add 172.17.0.1/16 dev docker0
        ip link add vpn up arp off type veth peer name far; ip link set far up
        ip address add 10.8.0.2/24 dev vpn; ip route add default dev vpn
        ip address add {bob.address}/24 dev br0
        until ip link show br0 | grep -q 'state UP'; do sleep 0.05; done
        """
    )
    assert urlsplit(offer(bob, "--text", "a")[1]).netloc == f"{bob.address}:24820"
    assert urlsplit(offer(bob, "--text", "a", "--interface", "lo")[1]).hostname == "127.0.0.1"
    assert urlsplit(offer(bob, "--text", "a")[1]).port != 24820
    assert "24820" in bob.run("nearsend", "--web", "--text", "a", "--web-port", "24820", status=1).stderr
    assert "eth9" in bob.run("nearsend", "--web", "--text", "a", "--interface", "eth9", status=2).stderr


@pytest.mark.parametrize("arguments", [["-"], ["--to", "bob", "f"], ["--remove-source", "f"], []])
def test_what_a_page_cannot_do_is_wrong_usage(bob, arguments):
    bob.run("nearsend", "--web", *arguments, status=2)


def test_a_missing_library_is_named_and_a_plain_run_loads_none(bob):
    receiver = bob.start("nearrecv", "--json", "in")
    receiver.event("ready")
    with open(f"/proc/{receiver.pid}/maps") as maps:
        assert not re.search("microhttpd|qrencode", maps.read())
    bob.shell("mount --bind /dev/null $(ldconfig -p | awk '/libmicrohttpd.so.12/ { print $NF; exit }')")
    assert "libmicrohttpd12" in bob.run("nearsend", "--web", "--text", "a", status=1).stderr


def test_nothing_is_served_without_the_token_or_to_another_site(alice, bob):
    make_file(bob.home / "shared/f", 10)
    make_file(bob.home / "shared/private.key", 10)
    (bob.home / "shared/link").symlink_to(make_file(bob.home / "secret", 10))
    _, url = offer(bob, "shared", "--exclude", "*.key")
    client, root = Client(alice, url), urlsplit(url).path
    assert client.get("files/shared/f").status == 200
    assert client.get(root.upper()).status == 200
    assert client.get(root[:-1]).headers["Location"] == url
    for path in ["/", "/files/shared/f", "/assets/page.css", root[:-2] + "/", root[:-1] + "a/"]:
        assert client.get(path).status == 404, path
    outside = ["../secret", "shared/../secret", "shared%2F..%2Fsecret", "shared/%2e%2e/secret", "secret"]
    for path in [*outside, "shared/f%00", "shared//f", "shared/link", "shared/private.key", "shared/f/"]:
        assert client.get("files/" + path).status == 404, path
    assert client.get(Host="files.example:24820").status == 403
    assert client.get(Origin="http://files.example").status == 403
    assert client.request("PUT", "files/shared/f", b"x").status == 405
    assert "default-src 'none'; script-src 'self'" in client.get().headers["Content-Security-Policy"]
    assert "sandbox" in client.get("files/shared/f").headers["Content-Security-Policy"]


def test_a_download_resumes_unless_the_file_has_changed(alice, bob):
    file = make_file(bob.home / "film.mkv", 1_000_000)
    data = file.read_bytes()
    sender, url = offer(bob, file)
    client = Client(alice, url)
    head = client.request("HEAD", "files/film.mkv")
    assert (head.headers["Content-Length"], head.headers["Accept-Ranges"]) == ("1000000", "bytes")
    part = client.get("files/film.mkv", Range="bytes=10-19", If_Range=head.headers["ETag"])
    assert (part.status, part.headers["Content-Range"], part.body) == (
        206,
        "bytes 10-19/1000000",
        data[10:20],
    )
    assert client.get("files/film.mkv", If_None_Match=head.headers["ETag"]).status == 304
    assert client.get("files/film.mkv", Range="bytes=1000000-").status == 416
    assert client.get("files/film.mkv", Range="bytes=-5").body == data[-5:]

    (alice.home / "film.mkv").write_bytes(data[:300_000])
    alice.run("curl", "-kfO", "-C", "-", url + "files/film.mkv")
    assert_same(file, alice.home / "film.mkv")
    sender.event("done", reused_bytes=300_000, wire_bytes=700_000)
    assert len(sender.events("offer")) == 1
    assert client.get("files/film.mkv", Range="bytes=10-", If_Range='"other"').body == data

    make_file(file, 1_000_000, seed=1)
    assert client.get("files/film.mkv", Range="bytes=10-").status == 410
    sender.event("file", status="failed")


def test_a_download_managers_pieces_are_one_transfer(alice, bob):
    sender, url = offer(bob, make_file(bob.home / "film", 1_000_000))
    for piece in ["800000-", "0-99999", "500000-799999", "100000-599999", "900000-"]:
        assert Client(alice, url).get("files/film", Range="bytes=" + piece).status == 206
    sender.event("done", bytes=1_000_000, reused_bytes=0)
    sender.stop()
    assert [len(sender.events(name)) for name in ("offer", "done", "error")] == [1, 1, 0]


@pytest.mark.parametrize("path", ["files/film", "all.zip"])
def test_a_file_that_changes_midway_breaks_its_download(alice, bob, path):
    file = make_file(bob.home / "film", 40_000_000)
    sender, url = offer(bob, file)
    response = Client(alice, url).begin("GET", path).getresponse()
    response.read(1000)
    with file.open("r+b") as opened:
        opened.write(b"new")
    with pytest.raises(IncompleteRead):
        response.read()
    assert "changed" in sender.event("error")["message"]


def test_a_download_that_is_given_up_is_reported(alice, bob):
    sender, url = offer(bob, make_file(bob.home / "film", 1_000_000), "--limit", "10k")
    connection = Client(alice, url).begin("GET", "files/film")
    with connection.getresponse() as response:
        response.read(100)
    connection.close()
    sender.event("error", code="link_lost")
    assert sender.stop() == 143


@pytest.mark.parametrize("compression", ["auto", "off"])
def test_a_zip_keeps_a_tree(alice, bob, compression):
    require("unzip")
    tree = bob.home / "tree"
    for seed, size in enumerate([0, 1, 32767, 32768, 32769, 131071, 131072, 131073, 1_000_000]):
        make_file(tree / "sizes" / str(size), size, seed)
    for name in ["caf\u00e9", "cafe\u0301", "\U0001f600", "-a%b ", "a\\b"]:
        (tree / name).write_text(name * 50_000)
    (tree / "empty/nested").mkdir(parents=True)
    (tree / "link").symlink_to("sizes/1")
    make_file(tree / "run", 5).chmod(0o755)
    os.utime(tree / "run", (0, 1_600_000_001))
    _, url = offer(bob, tree, "--compress", compression)
    alice.run("curl", "-kfOJ", url + "all.zip")
    alice.run("unzip", "-t", "tree.zip")
    alice.run("unzip", "-q", "tree.zip")
    assert_same(tree, alice.home / "tree")
    run = (alice.home / "tree/run").stat()
    assert (stat.S_IMODE(run.st_mode), run.st_mtime) == (0o755, 1_600_000_001)
    with zipfile.ZipFile(alice.home / "tree.zip") as archive:
        assert archive.testzip() is None
        assert (archive.getinfo("tree/\U0001f600").compress_size < 10_000) == (compression == "auto")
    inner = zipfile.ZipFile(io.BytesIO(Client(alice, url).get("zip/tree/empty.zip").body))
    assert inner.namelist() == ["empty/", "empty/nested/"]


def test_a_name_that_is_not_utf8_and_a_file_that_has_vanished(alice, bob):
    make_file(bob.home / "d" / os.fsdecode(b"caf\xe9\n"), 7)
    gone = make_file(bob.home / "d/gone", 7)
    sender, url = offer(bob, "d")
    gone.unlink()
    client = Client(alice, url)
    assert b"files/d/caf%E9%0A" in client.get("files/d/").body
    assert len(client.get("files/d/caf%E9%0A").body) == 7
    archive = zipfile.ZipFile(io.BytesIO(client.get("all.zip").body))
    assert archive.namelist() == ["d/", b"d/caf\xe9\n".decode("cp437"), "NOT INCLUDED.txt"]
    assert b"d/gone: " in archive.read("NOT INCLUDED.txt")
    sender.event("file", path="d/gone", status="failed")


def test_a_zip_of_more_than_65535_entries(alice, bob):
    require("unzip")
    disk = bob.mount(bob.home / "many", "10m")
    for number in range(66_000):
        os.mknod(disk / str(number))
    sender = bob.start("nearsend", "--web", "--quiet", "many")
    url = sender.line("^http.*")[0]
    alice.run("curl", "-kfO", url + "all.zip", timeout=120)
    alice.run("unzip", "-tq", "all.zip")
    with zipfile.ZipFile(alice.home / "all.zip") as archive:
        assert len(archive.namelist()) == 66_001
        assert archive.read("many/65999") == b""
    page = Client(alice, url).get("files/many/?from=65500").body.decode()
    assert page.count("<li>") == 500
    assert "Previous" in page
    assert "Next" not in page


def test_a_file_and_a_zip_past_4_gib_in_64_mib_of_memory(alice, bob):
    require("unzip")
    with (bob.home / "a-large").open("wb") as file:
        file.seek(4 * GIB)
        file.write(b"!")
    (bob.home / "b-after").write_text("past the mark")
    # Uncompressed, so that offsets pass 4 GiB too. The copy has holes, and so takes no room.
    sender, url = offer(bob, "--compress", "off", "a-large", "b-after")
    script = """
        curl -ksf ${0}files/a-large | cmp - $1
        curl -ksf ${0}all.zip | dd of=all.zip bs=4k iflag=fullblock conv=sparse
    """
    alice.run("bash", "-eo", "pipefail", "-c", script, url, bob.home / "a-large", timeout=300)
    assert peak_memory(sender) < 64 << 20
    unzip = alice.start("unzip", "-tq", "all.zip")
    with zipfile.ZipFile(alice.home / "all.zip") as archive:
        assert archive.testzip() is None
        assert archive.getinfo("a-large").file_size == 4 * GIB + 1
        assert archive.getinfo("b-after").header_offset > 4 * GIB
    assert unzip.wait(300) == 0
