"""The soak test, the benchmark, the demo and the installed files, each on a small scale."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from soak import mirror_round
from soak.edits import Editor
from soak.ledger import File, Ledger, Send
from soak.scenario import Scenario, write
from support import PROGRAMS, REPOSITORY, assert_same, require, require_disks
from support.commands import write_tree

SAMPLES = REPOSITORY / "fixtures/samples"


def run(*words) -> str:
    environment = {**os.environ, "PYTHONPATH": str(REPOSITORY / "Tools")}
    result = subprocess.run(
        words, cwd=REPOSITORY, env=environment, capture_output=True, text=True, timeout=500
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_interrupted_transfers_lose_nothing(namespaces):
    require("nft", "mkfs.exfat", "mount.exfat-fuse")
    require_disks()
    assert "soak: 12 passed, 0 failed" in run(
        sys.executable, "-m", "soak", "--programs", PROGRAMS, "--scenario=transfers", "--rounds=12"
    )


def test_a_mirror_survives_random_edits_kills_and_a_damaged_record(namespaces):
    require("rsync", "setfacl")
    assert "soak: 20 passed, 0 failed" in run(
        sys.executable, "-m", "soak", "--programs", PROGRAMS, "--scenario=mirrors", "--rounds=20"
    )


def test_a_watch_converges_after_random_trouble(namespaces):
    require("rsync", "setfacl", "setpriv")
    assert "soak: 4 passed, 0 failed" in run(
        sys.executable, "-m", "soak", "--programs", PROGRAMS, "--scenario=watches", "--rounds=4"
    )


def test_two_senders_and_a_user_in_one_folder_lose_nothing(namespaces):
    require("mkfs.exfat", "mount.exfat-fuse")
    require_disks()
    assert "soak: 20 passed, 0 failed" in run(
        sys.executable, "-m", "soak", "--programs", PROGRAMS, "--scenario=trash", "--rounds=20"
    )


def test_the_soak_test_lets_only_a_senders_older_versions_be_thinned():
    ledger, path = Ledger(), Path("thesis")
    for contents in b"mine", b"1", b"2", b"3", b"4":
        ledger.owe(path, contents, may_be_thinned=contents != b"mine")
    assert ledger.losses({path: [b"mine", b"2", b"3", b"4"]}) == []
    assert len(ledger.losses({path: [b"1", b"2", b"3", b"4"]})) == 1
    assert len(ledger.losses({path: [b"mine", b"1", b"3", b"4"]})) == 1


def test_the_soak_test_would_notice_an_update_that_replaces_the_wrong_file():
    ledger, path = Ledger(), Path("thesis")
    first, second, edited = ({path: File(b"%d" % time, time)} for time in (300, 200, 100))
    ledger.note_arrival(Send("alice", first, options=("--update",)), path, None, first[path], is_sure=True)
    update = Send("alice", second, options=("--update",))
    assert not ledger.wrong_fates(update, first, second) and ledger.wrong_fates(update, first, first)
    assert not ledger.wrong_fates(update, edited, edited) and ledger.wrong_fates(update, edited, second)
    assert ledger.may_thin(path, first[path], [update]) and not ledger.may_thin(path, edited[path], [update])
    assert not ledger.may_thin(path, first[path], [Send("carol", second, options=("--mirror",))])


def test_the_soak_test_of_mirrors_would_notice_damage(tmp_path):
    require("rsync", "setfacl")
    source, copy = tmp_path / "source", tmp_path / "copy"
    source.mkdir()
    Editor(source, random.Random(1)).fill()
    run("cp", "-a", source, copy)
    assert mirror_round.differences(source, copy) == []
    os.setxattr(copy, "user.extra", b"")
    assert mirror_round.differences(source, copy) != []

    inbox, before = tmp_path / "in", {Path("gone"): b"1", Path("edited"): b"2", Path("same"): b"3"}
    write_tree(inbox, {"edited": "4", "same": "3"})
    assert len(mirror_round.losses(before, inbox)) == 2
    write_tree(inbox / ".nearby-trash/TIME", {"gone": "1", "edited": "2"})
    assert mirror_round.losses(before, inbox) == []


def test_the_soak_test_would_notice_damage(tmp_path):
    scenario, folder = Scenario.generate(random.Random(1)), tmp_path / "in"
    write(scenario.after, folder)
    (folder / ".nearby-trash").mkdir()
    write(scenario.before, folder / ".nearby-trash/TIME")
    assert scenario.faults_in(folder, is_complete=True) == []

    (folder / "bystander").rename(folder / "moved")
    (folder / "tree/empty").rmdir()
    next(folder.rglob("file0.bin")).write_bytes(b"cut short")
    faults = " | ".join(scenario.faults_in(folder, is_complete=True))
    for fault in [
        "bystander is lost",
        "moved is not one",
        "empty is missing",
        "file0.bin has wrong contents",
    ]:
        assert fault in faults

    write({}, tmp_path / "emptied")
    lost = scenario.lost_from(tmp_path / "emptied", folder)
    assert any("file0.bin is on neither machine" in fault for fault in lost)


def test_the_benchmark_runs(namespaces):
    require("time")
    options = ["--programs", PROGRAMS, "--scale=0.02", "--rounds=1", "--tool=Nearby"]
    assert "of the file on the wire" in run(sys.executable, "-m", "bench", *options, "many", "insert")


def test_the_benchmark_fetches_and_lists(namespaces):
    require("time")
    options = ["--programs", PROGRAMS, "--scale=0.01", "--rounds=1"]
    report = run(sys.executable, "-m", "bench", *options, "big-fetch", "many-fetch", "list")
    assert report.count("the speed of Nearby") == 2 and "under 1 s" in report


def test_the_benchmarks_of_mirrors_run(namespaces):
    require("time")
    options = ["--programs", PROGRAMS, "--scale=0.002", "--rounds=1", "--tool=Nearby"]
    table = run(sys.executable, "-m", "bench", *options, "edited", "renamed", "watch", "million")
    assert all(aim in table for aim in ("under 200 KiB on the wire", "while idle", "256 MiB on each end"))


@pytest.mark.parametrize("user", [None, "nobody"])
def test_the_demo_works_and_leaves_nothing(alice, user):
    home = alice.home_of(user) if user else alice.home
    alice.run("cp", "-a", REPOSITORY / "Tools/demo.sh", SAMPLES, "/run")
    demo = alice.run("/run/demo.sh", "/run/programs", "/run/samples", user=user, env={"TMPDIR": str(home)})
    assert "The copy is identical." in demo.stdout
    assert not list(home.iterdir())


def test_uninstall_removes_what_install_placed(tmp_path):
    def files():
        return {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if not path.is_dir()}

    run("Tools/packaging/files.sh", "install", tmp_path, "/opt/near", PROGRAMS)
    assert {"opt/near/bin/nearsend", "opt/near/share/man/man1/nearrecv.1"} < files()
    for command in "nearsend", "nearrecv", "nearget", "nearpeer":
        assert run(tmp_path / "opt/near/bin" / command, "--version").startswith(f"{command} (Nearby) ")
    unit = tmp_path / "opt/near/share/systemd/user/nearrecv.service"
    assert "ExecStart=/opt/near/bin/nearrecv --ask --known-networks\n" in unit.read_text()
    run("Tools/packaging/files.sh", "uninstall", tmp_path, "/opt/near", PROGRAMS)
    assert not files()


def test_the_debian_package_works_without_the_toolchain(lab, alice, bob):
    require("dpkg-deb", "dpkg-shlibdeps", "swift")
    if "libswiftCore" in run("ldd", PROGRAMS / "nearsend"):
        pytest.skip("these commands are not from `make build`")
    run("Tools/packaging/build-deb.sh", PROGRAMS, lab.folder / "deb")
    run("dpkg-deb", "--extract", next((lab.folder / "deb").glob("nearby_*.deb")), lab.folder / "root")
    commands = lab.folder / "root/usr/bin"
    assert "swift" not in run("ldd", *commands.iterdir())

    receiver = bob.start(commands / "nearrecv", "--json", "--yes", "--once", "in", env={"PATH": "/usr/bin"})
    receiver.event("ready")
    alice.run(commands / "nearsend", "--to", "bob", SAMPLES, env={"PATH": "/usr/bin"})
    assert_same(SAMPLES, bob.home / "in/samples")
