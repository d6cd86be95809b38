"""The thumbnails of the page of downloads. Bob runs the command, and Alice visits."""

import io
import os
import struct
import zlib

from lab import wait_until
from PIL import Image
from support.photos import make_photo
from support.web import Client, chromium, offer, peak_memory

ORIENTATION, CAMERA = 0x112, 0x110


def thumbnail(client, name):
    response = client.get(f"previews/{name}")
    assert (response.status, response.headers["Content-Type"]) == (200, "image/jpeg")
    return Image.open(io.BytesIO(response.body))


def blank_png(side):
    """A small file of a great many pixels."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    pixels = zlib.compress(bytes((1 + side // 8) * side), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def test_a_folder_of_photos_costs_little_and_only_as_it_is_scrolled_to(alice, bob):
    first = make_photo(bob.home / "photos/0.jpg", (3000, 2000))
    assert first.stat().st_size > 3_000_000
    for number in range(1, 100):
        os.link(first, bob.home / f"photos/{number}.jpg")
    sender, url = offer(bob, "photos")
    with chromium(alice) as browser:
        browser.open(url + "files/photos/")
        images = browser.all(".thumb img")
        wait_until(lambda: images[0].get_property("naturalWidth") == 192, "the first thumbnail")
        assert images[-1].get_property("naturalWidth") == 0
        browser.driver.execute_script("arguments[0].scrollIntoView()", images[-1])
        wait_until(lambda: images[-1].get_property("naturalWidth") == 192, "the last thumbnail", timeout=90)
    assert 31 * len(Client(alice, url).get("previews/photos/0.jpg").body) < 300_000
    assert sender.events("offer") == []


def test_a_thumbnail_is_upright_and_tells_nothing_of_the_camera(alice, bob):
    notes = Image.Exif()
    notes.update({ORIENTATION: 6, CAMERA: "Secret 9"})
    make_photo(bob.home / "turned.JPG", (800, 400), exif=notes)
    Image.new("RGBA", (50, 50), (0, 0, 0, 0)).save(bob.home / "clear.png")
    client = Client(alice, offer(bob, "turned.JPG", "clear.png")[1])
    turned = thumbnail(client, "turned.JPG")
    assert (turned.size, dict(turned.getexif())) == ((96, 192), {})
    assert thumbnail(client, "clear.png").getpixel((9, 9)) == (255, 255, 255)
    tag = client.get("previews/clear.png").headers["ETag"]
    assert client.get("previews/clear.png", If_None_Match=tag).status == 304


def test_a_damaged_or_enormous_image_has_none_and_the_page_goes_on(alice, bob):
    sound = make_photo(bob.home / "d/sound.png", (600, 600)).read_bytes()
    bad = {
        "cut.png": sound[:40],
        "scrambled.png": sound[:33] + sound[:32:-1],
        "words.jpg": b"not an image\n" * 400_000,
        "enormous.png": blank_png(30_000),
    }
    for name, contents in bad.items():
        (bob.home / "d" / name).write_bytes(contents)
    with (bob.home / "d/long.jpg").open("wb") as file:
        file.truncate((64 << 20) + 1)
    sender, url = offer(bob, "d")
    client = Client(alice, url)
    assert [client.get(f"previews/d/{name}").status for name in [*bad, "long.jpg"]] == [404] * 5
    assert thumbnail(client, "d/sound.png").size == (192, 192)
    assert client.get("files/d/enormous.png").body == bad["enormous.png"]
    assert peak_memory(sender) < 64 << 20
