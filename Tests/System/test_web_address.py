"""How long a page lasts, and under which address and certificate."""

import hashlib
import re
import shutil
import ssl
import subprocess
import zipfile
from io import BytesIO
from urllib.parse import urlsplit

import pytest
from support import REPOSITORY, make_file, start_receiver
from support.commands import only_line, settings, write_tree
from support.photos import make_photo
from support.web import Client, collect, connect, offer, secure

FIXTURE = REPOSITORY / "fixtures/compatibility/web-1/nearby"


def certificate(host, url) -> bytes:
    with secure(connect(host, url)) as connection:
        return connection.getpeercert(binary_form=True)


def test_a_kept_address_lasts_until_it_is_renewed(alice, bob):
    def address(*options):
        receiver, url = collect(bob, *options)
        receiver.stop()
        return url

    first = address("--keep-address")
    assert address("--keep-address") == first != address()
    assert (settings(bob) / "web-token-receive").stat().st_mode & 0o777 == 0o600
    receiver, renewed = collect(bob, "--renew-address")
    assert [Client(alice, url).get().status for url in (first, renewed)] == [404, 200]
    assert "port 24817" in only_line(bob.run("nearrecv", "--web", "--renew-address", "in", status=1))
    receiver.stop()
    assert address("--keep-address") == renewed

    (settings(bob) / "web-token-receive").write_text("nearby-web-token 1\nshort\n")
    assert "remove it to get a new" in only_line(bob.run("nearrecv", "--web", "--keep-address", status=1))


def test_the_stored_token_and_certificate_of_version_1_are_served(alice, bob):
    shutil.copytree(FIXTURE, settings(bob), dirs_exist_ok=True)
    receiver, url = collect(bob, "--keep-address")
    assert url == f"https://{bob.address}:24817/0123456789abcdefghjkmnpqrs/"
    assert ssl.DER_cert_to_PEM_cert(certificate(alice, url)) in (FIXTURE / "identity-web").read_text()


def test_https_has_a_lasting_p256_key_that_is_never_sent(alice, bob):
    receiver, url = collect(bob, "--keep-address")
    served = certificate(alice, url)
    assert hashlib.sha256(served).hexdigest() == receiver.events("web")[0]["fingerprint"]
    assert b"P-256" in subprocess.check_output(["openssl", "x509", "-inform", "DER", "-text"], input=served)
    assert receiver.events("notice") == []

    shutil.copytree(settings(bob), bob.home / "backup")
    (bob.home / "backup/note").write_text("mine")
    _, url = offer(bob, "backup")
    assert certificate(alice, url) == served
    alice.run("curl", "-fkO", url + "all.zip")
    assert zipfile.ZipFile(alice.home / "all.zip").namelist() == ["backup/", "backup/note"]


def test_no_page_takes_the_port_of_a_kept_address(alice, bob):
    make_file(bob.home / "a", 1)
    urls = [
        offer(bob, "a")[1],
        offer(bob, "--share", "--keep-address", "a")[1],
        collect(bob, "--keep-address")[1],
    ]
    assert [urlsplit(url).port for url in urls] == [24820, 24819, 24817]
    assert [Client(alice, url).get().status for url in urls] == [200] * 3


def test_status_shows_the_address_of_a_page_that_runs(bob):
    receiver, url = collect(bob)
    first = receiver.events("web")[0]
    assert bob.run("nearpeer", "status", "--json").event("web") == first
    shown = bob.run("nearpeer", "status")
    assert shown.stdout.splitlines()[0] == url
    assert first["fingerprint"] in shown.stderr
    assert "\u2588" in shown.stderr


def test_options_of_the_page_need_one_unless_they_are_defaults(bob):
    assert "add --web" in only_line(bob.run("nearrecv", "--https", status=2))
    assert "add --web" in only_line(bob.run("nearrecv", "--no-https", status=2))
    assert "add --web" in only_line(bob.run("nearsend", "--once", "--to", "x", ".", status=2))
    assert "--share" in only_line(bob.run("nearsend", "--web", "--keep-address", ".", status=2))
    (settings(bob) / "config").write_text("keep-address\nonce\n")
    urls = [offer(bob, "--text", "hi")[1] for _ in range(2)]
    assert [Client(bob, urls[0]).get("text").status for _ in range(2)] == [200, 200]
    assert urlsplit(urls[0]).path != urlsplit(urls[1]).path


def test_once_ends_after_a_whole_download_however_slow(alice, bob):
    film = make_photo(bob.home / "film.png", (1000, 1000)).read_bytes()
    sender, url = offer(bob, "--once", "film.png")
    client = Client(alice, url)
    assert b"ends once everything" in client.get().body
    assert client.request("HEAD", "files/film.png").status == 200
    assert client.get("previews/film.png").status == 200
    end = client.get("files/film.png", Range="bytes=2000000-").body
    bob.cable.limit("8mbit")
    assert client.get("files/film.png", Range="bytes=0-1999999").body + end == film
    assert sender.wait() == 0

    sender, url = offer(bob, "--once", "--text", "hi")
    assert [Client(alice, url).get("text").status for _ in range(2)] == [200, 410]
    assert sender.wait() == 0


def test_once_waits_for_every_file_however_they_are_taken(alice, bob):
    write_tree(bob.home, {"d/a": "1", "d/b": "2", "d/c": "3", "d/empty": "", "d/e/f": "4", "g": "5"})
    (bob.home / "d/link").symlink_to("a")
    sender, url = offer(bob, "--once", "d", "g")
    client = Client(alice, url)
    for path in ["files/d/a", "files/d/a", "zip/d.zip?pick=b&pick=c", "zip/d/e.zip", "files/d/empty"]:
        assert client.get(path).status == 200
        sender.event("done")
    assert client.request("HEAD", "all.zip").status == 200
    assert client.get("files/g").body == b"5"
    assert sender.wait() == 0


@pytest.mark.parametrize("paths", [["all.zip"], ["files/d/gone", "files/d/a"]], ids=["zip", "files"])
def test_once_is_no_success_if_a_file_could_not_be_had(alice, bob, paths):
    write_tree(bob.home, {"d/a": "1", "d/gone": "2"})
    sender, url = offer(bob, "--once", "d")
    (bob.home / "d/gone").unlink()
    for path in paths:
        Client(alice, url).get(path)
    assert sender.wait() == 5
    assert "1 file could not be read" in sender.stderr


def test_a_receiver_gives_up_only_if_it_has_accepted_nothing(alice, bob):
    receiver = start_receiver(bob, "--timeout", "1", "--trusted-only")
    assert receiver.wait() == 4
    receiver.event("error", code="timed_out")

    make_file(alice.home / "slow", 400_000)
    receiver = start_receiver(bob, "--timeout", "3", "--yes", "--once")
    alice.run("nearsend", "--to", bob.address, "--limit", "100k", "slow")
    assert receiver.wait() == 0

    (settings(bob) / "config").write_text("timeout = 0.001\n")
    start_receiver(bob, "--yes")
    alice.run("nearsend", "--to", bob.address, "--text", "still there")


def test_a_shared_page_shows_the_folder_as_it_is_under_an_address_of_its_own(alice, bob):
    write_tree(bob.home, {"d/old": "1", "d/x.tmp": "2", "d/sub/a": "3", "secret": "4"})
    (bob.home / "d/out").symlink_to(bob.home)
    _, uploads = collect(bob, "--keep-address")
    arguments = ["--share", "--keep-address", "--exclude", "*.tmp", "d"]
    sharer, url = offer(bob, *arguments)
    assert urlsplit(url).path != urlsplit(uploads).path
    client = Client(alice, url)
    assert client.get("files/d/old").body == b"1"

    (bob.home / "d/old").unlink()
    write_tree(bob.home, {"d/new": "5", "d/sub/a": "changed"})
    assert re.findall(r'class="name">(.*?)<', client.get("files/d/").body.decode()) == ["sub", "new", "out"]
    assert client.get("files/d/sub/a").body == b"changed"
    assert zipfile.ZipFile(BytesIO(client.get("zip/d.zip?pick=new&pick=sub").body)).read("new") == b"5"
    hidden = ["d/old", "d/x.tmp", "d/out/secret", "d/out/", "d/new/", "d/../secret", "secret"]
    assert [client.get("files/" + path).status for path in hidden] == [404] * len(hidden)
    sharer.stop()
    assert offer(bob, *arguments)[1] == url


def test_only_what_is_offered_can_be_picked(alice, bob):
    write_tree(bob.home, {"d/a": "1", "d/b/c": "2", "d/e": "3", "secret": "4"})
    client = Client(alice, offer(bob, "d")[1])
    assert zipfile.ZipFile(BytesIO(client.get("zip/d.zip?pick=e&pick=b").body)).namelist() == [
        "b/",
        "b/c",
        "e",
    ]
    for query in [
        "zip/d.zip?pick=a&pick=x",
        "zip/d.zip?pick=..",
        "zip/d.zip?pick=b/c",
        "all.zip?pick=secret",
    ]:
        assert client.get(query).status == 404
