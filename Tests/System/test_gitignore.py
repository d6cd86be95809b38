"""`nearsend --gitignore`, with git itself as the reference."""

import os
import random
import shutil
import subprocess

import pytest
from support import PROGRAMS, require
from support.commands import write_tree

NAMES = ["a", "b", "ab", "A", "x.o", ".env", "c d", "é", ":e", "[a]", "idx"]
PIECES = ["a", "b", "A", "*", "**", "?", "a*", "*.o", ".*", "[ab]", "c d", "é", ":e", "idx", "*x"]


class Home:
    def __init__(self, path):
        self.path = path
        self.env = {"HOME": str(path), "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        write_tree(path, {".gitconfig": "[user]\nname = n\nemail = n@example.org\n"})

    def git(self, folder, *words):
        run = subprocess.run(["git", "-C", folder, *words], env=self.env, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        return run.stdout

    def repository(self, name, files):
        top = write_tree(self.path / name, files)
        top.mkdir(parents=True, exist_ok=True)
        self.git(top, "init", "-q", "--template=")
        return top

    def dry_run(self, *words, status=0, **env):
        command = [PROGRAMS / "nearsend", "--dry-run", "--gitignore", *words]
        run = subprocess.run(
            command, env=self.env | env, cwd=self.path, capture_output=True, text=True, timeout=30
        )
        assert run.returncode == status, run.stderr
        return run

    def offered(self, *words, **env):
        """The files and links outside `.git`."""
        lines = self.dry_run(*words, **env).stdout.splitlines()
        return {line for line in lines if not line.endswith("/") and ".git" not in line.split("/")}

    def ignores(self, folder):
        asked = subprocess.run(
            ["git", "-C", folder, "check-ignore", "-q", "--no-index", folder], env=self.env
        )
        return asked.returncode == 0 and not (folder / ".git").exists()

    def listed(self, folder):
        """What git lists, and in the place of each repository among that, what git lists there."""
        found = set()
        for path in self.git(folder, "ls-files", "-zco", "--exclude-standard").split("\0")[:-1]:
            is_repository = (folder / path).is_dir() and not (folder / path).is_symlink()
            inner = self.listed(folder / path) if is_repository else {(folder / path).name}
            found |= {os.path.join(folder.name, os.path.dirname(path.rstrip("/")), each) for each in inner}
        return found


@pytest.fixture
def home(tmp_path):
    require("git")
    return Home(tmp_path)


def patterns(draw):
    def line():
        body = "/".join(draw.choices(PIECES, k=draw.choice([1, 1, 1, 2, 3])))
        return draw.choice(["", "", "", "!", "/", "!/"]) + body + draw.choice(["", "", "/"])

    return "".join(line() + draw.choice(["\n", "\r\n"]) for _ in range(draw.randrange(3)))


def grow(home, draw, folder, depth, is_top):
    """Fills `folder`, and returns all the folders in it."""
    folder.mkdir()
    folders = [folder]
    (folder / ".gitignore").write_text(patterns(draw))
    # Under core.ignoreCase git takes twins by letter case for one file, so a folder has none.
    for name in {name.lower(): name for name in draw.sample(NAMES, 6)}.values():
        if depth < 3 and draw.random() < 0.35:
            folders += grow(home, draw, folder / name, depth + 1, is_top=draw.random() < 0.15)
        elif draw.random() < 0.1:
            (folder / name).symlink_to(".")
        else:
            (folder / name).touch()
    if is_top:
        home.repository(folder, {})
        write_tree(folder, {".git/info/exclude": patterns(draw)})
        files = [path for path in home.git(folder, "ls-files", "-zo").split("\0")[:-1] if path[-1] != "/"]
        home.git(folder, "--literal-pathspecs", "add", "-f", "--", *draw.sample(files, len(files) // 5))
        home.git(folder, "config", "core.ignoreCase", draw.choice(["true", "false", "false"]))
    return folders


@pytest.mark.parametrize("seed", range(int(os.environ.get("NEARBY_GIT_SEEDS", 25))))
def test_what_is_offered_is_what_git_lists(home, seed):
    draw = random.Random(seed)
    write_tree(home.path, {".config/git/ignore": patterns(draw)})
    folders = grow(home, draw, home.path / "top", 0, is_top=True)
    for folder in [folders[0], *draw.choices(folders, k=2)]:
        is_ignored = not home.listed(folder) and home.ignores(folder)
        assert home.offered(folder, status=1 if is_ignored else 0) == home.listed(folder)


def test_submodules_and_worktrees_have_their_own_rules(home):
    library = home.repository("lib", {".gitignore": "*.tmp\n", "kept.o": ""})
    top = home.repository("top", {".gitignore": "*.o\n"})
    for folder in (library, top):
        home.git(folder, "add", ".")
        home.git(folder, "commit", "-qm", "first")
    home.git(top, "worktree", "add", "-q", "../side")
    home.git(top, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library)
    files = ["top/lib/x.tmp", "top/lib/new.o", "top/x.o", "side/x.o", "side/.env", "side/f"]
    write_tree(home.path, {"top/.git/info/exclude": ".env\n"} | dict.fromkeys(files, ""))
    assert home.offered("top", "side") == {
        *("top/.gitignore", "top/.gitmodules", "top/lib/.gitignore", "top/lib/kept.o", "top/lib/new.o"),
        *("side/.gitignore", "side/f"),
    }


def test_patterns_do_not_reach_into_dot_git_unless_they_name_it(home):
    top = home.repository("top", {".gitignore": "*.idx\n.*\n", "f": ""})
    home.git(top, "add", "f")
    home.git(top, "commit", "-qm", "first")
    home.git(top, "gc", "-q")
    whole = {str(path.relative_to(home.path)) for path in (top / ".git").rglob("*") if path.is_file()}
    assert any(path.endswith(".idx") for path in whole)
    lines = home.dry_run("--exclude", "*.pack", "--exclude", ".git/config", "top").stdout.splitlines()
    assert whole - set(lines) == {"top/.git/config"}
    only_f = home.dry_run("--exclude", "*", "--exclude", "!*/", "--exclude", "!f", "top").stdout
    assert [line for line in only_f.splitlines() if line[-1] != "/"] == ["top/f"]


def test_an_ignored_path_gets_a_notice_and_an_empty_folder_is_kept(home):
    top = home.repository("top", {".gitignore": ".env\nout/\n", ".env": "", "out/deep/f": ""})
    (top / "empty").mkdir()
    run = home.dry_run("top/.env", "top/out/deep", "top/empty")
    assert run.stdout == "empty/\n"
    assert run.stderr.count("is left out: git ignores it") == 2


def test_a_pattern_takes_back_what_git_ignores(home):
    home.repository("top", {".gitignore": ".*\nout/\n", "out/f": "", "out/.env": ""})
    assert home.offered("--exclude", "!out", "top") == {"top/out/f"}


def test_a_folder_in_no_repository_obeys_its_own_files_without_git(home):
    write_tree(home.path, {"d/.gitignore": ".*\n", "d/.env": "", "d/f": "", "d/.git/HEAD": ""})
    assert home.offered("d", PATH="/nonexistent") == {"d/f"}
    home.git(home.repository("d/app", {".env": "", ".tracked": ""}), "add", ".tracked")
    assert home.offered("d") == {"d/f", "d/app/.tracked"}


def test_a_repositorys_config_runs_nothing_and_the_callers_repository_does_not_count(home):
    top = home.repository("top", {".gitignore": ".*\n", ".env": "", "f": ""})
    other = home.repository("other", {".env": ""})
    home.git(other, "add", ".env")
    home.git(top, "add", "f")
    home.git(top, "config", "core.fsmonitor", f"touch {home.path}/ran #")
    assert home.offered("top", GIT_DIR=f"{other}/.git", GIT_INDEX_FILE=f"{other}/.git/index") == {"top/f"}
    assert not (home.path / "ran").exists()
    home.git(top, "ls-files", "-co")
    assert (home.path / "ran").exists()


def test_a_partial_clone_fetches_nothing(home):
    top = home.repository("top", {"f": ""})
    home.git(top, "update-index", "--add", "--cacheinfo", f"100644,{'1' * 40},.gitignore")
    home.git(top, "update-index", "--skip-worktree", ".gitignore")
    remote = {"promisor": "true", "url": str(top), "uploadpack": f"touch {home.path}/ran #"}
    for key, value in remote.items():
        home.git(top, "config", f"remote.origin.{key}", value)
    assert home.offered("top") == {"top/f"}
    assert not (home.path / "ran").exists()


@pytest.mark.parametrize("fault", ["no git", "damaged index", "lost worktree"])
def test_nothing_is_offered_when_git_cannot_answer(home, fault):
    top = home.repository("d/top", {".env": ""})
    if fault == "damaged index":
        (top / ".git/index").write_text("damaged")
    if fault == "lost worktree":
        shutil.rmtree(top / ".git")
        (top / ".git").write_text("gitdir: /nonexistent\n")
    for path in ("d", "d/top"):
        run = home.dry_run(path, status=1, **({"PATH": "/nonexistent"} if fault == "no git" else {}))
        assert run.stdout == "" and "git cannot say what" in run.stderr
