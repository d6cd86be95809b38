"""One round in which two senders and the receiver's user all write to one folder, and nothing may be lost."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath

from lab import Host, Process

from .desk import PATHS, Desk, Write
from .ledger import Files, Ledger, Send
from .round import STATUSES, Interruption, Machines, Round

INTENTS: list[tuple[str, ...]] = [(), ("--update",), ("--update",), ("--update", "--force"), ("--mirror",)]
# How a send may end whose files were changed under it, or that had a rival.
DISTURBED_STATUSES: set[int] = {0, 1, 5}


@dataclass
class _Step:
    """One send or two at once, and what happened while they ran."""

    before: Files
    sends: dict[Process, Send] = field(default_factory=dict)
    at_destination: list[Write] = field(default_factory=list)
    at_source: list[Write] = field(default_factory=list)
    # The names that a user has touched at either end.
    touched: set[PurePath] = field(default_factory=set)
    kill: Interruption | None = None

    @property
    def ran_alone_to_its_end(self) -> bool:
        return len(self.sends) == 1 and not self.kill


class TrashRound(Round):
    def __init__(self, seed: int, machines: Machines) -> None:
        super().__init__(seed, machines)
        is_exfat, self._overwrites = self._generator.random() < 0.2, self._generator.random() < 0.5
        self._inbox: Path = (machines.stick if is_exfat else self._receiver.home) / "in"
        self._policy: list[str] = ["--on-conflict", "overwrite" if self._overwrites else "rename"]
        self._destination: Desk = Desk("receiver", self._from_outside(self._inbox), self._generator)
        self._sources: dict[str, Desk] = {
            host.name: Desk(host.name, host.home / "out", self._generator) for host in machines.senders
        }
        self._scratch += [desk.folder for desk in (self._destination, *self._sources.values())]
        self._sharers: set[Host] = set()
        self._ledger: Ledger = Ledger()
        # How long the last send took, over which the next one's mishaps are spread.
        self._duration: float = 0.02
        self.story += [" ".join(self._policy), *["to exFAT"] * is_exfat]

    def play(self) -> None:
        for desk in (self._destination, *self._sources.values()):
            for path in self._generator.sample(PATHS, self._generator.randint(1, 4)):
                desk.save(path)
        # In a quiet round one sender has the folder almost to itself, so that there are versions to thin.
        bustle = self._generator.choice([0.1, 1, 1, 1, 1])
        for _ in range(self._generator.randint(2, 4) if bustle == 1 else 8):
            hosts = self._machines.senders[:: -1 if self._chance(0.4 * bustle) else 1]
            hosts = hosts[: 2 if self._chance(0.1 * bustle) else 1]
            for host in hosts:
                self._edit_source(self._sources[host.name])
            if self._chance(0.6 * bustle):
                self._edit_destination(self._sources[hosts[0].name])
            if self._chance(0.1 * bustle):
                self._delete_record()
            self._judge(self._run(hosts, bustle))
        self.tally["version thinned"] += self._ledger.thinned

    def _chance(self, odds: float) -> bool:
        return self._generator.random() < odds

    # Between sends

    def _edit_source(self, desk: Desk) -> None:
        if self._chance(0.3):
            desk.remove(desk.pick())
        for path in sorted({PATHS[0] if self._chance(0.8) else desk.pick(), desk.pick()}):
            desk.save(path)

    def _edit_destination(self, source: Desk) -> None:
        path, edit = self._destination.pick(), self._generator.choice(["save", "save", "copy", "remove"])
        self.story.append(f"{edit} {path} at the receiver")
        if edit == "remove":
            self._destination.remove(path)
        else:
            same = source.files().get(path) if edit == "copy" else None
            self._destination.save(path, same.contents if same else None)

    def _delete_record(self) -> None:
        self.story.append("delete the record")
        for path in self._record_files():
            path.unlink()
        self._ledger.forget_records()

    # Sending

    def _run(self, hosts: list[Host], bustle: float) -> _Step:
        step = _Step(self._destination.files())
        self._destination.discarded.clear()
        plans = [self._plan(host, bustle) for host in hosts]
        start = time.monotonic()
        step.sends = {begin(): send for send, begin in plans}
        self.story.append(" and ".join(each.label.split(" --json")[0] for each in step.sends))
        # How many mishaps find the send still running is up to the scheduler, so they draw apart.
        self._disturb(step, random.Random(self._generator.random()), bustle)
        for process in step.sends:
            process.wait()
        self._duration = min(time.monotonic() - start, 2 * self._duration + 0.1)
        self._await_rest()
        return step

    def _plan(self, host: Host, bustle: float) -> tuple[Send, Callable[[], Process]]:
        """Draws a send or a fetch, and readies its other end."""
        options, is_fetch = self._generator.choice(INTENTS), self._chance(0.2)
        if options and self._chance(0.15):
            options += ("--backup",)
        elif self._chance(0.25 * bustle) and not is_fetch and "--mirror" not in options:
            options += ("--remove-source",)
        source = self._sources[host.name]
        send = Send(host.name, source.files(), self._overwrites, options)
        common = [*options, "--json", "--no-history", "--retry", "0"]
        if is_fetch:
            if host not in self._sharers:
                host.start("nearsend", "--share", "--json", "--yes", source.folder).event("ready")
                self._sharers.add(host)
            words = ["--from", f"{host.address}:24818", *common, *self._policy, "--dir", str(self._inbox)]
            return send, partial(self._receiver.start, "nearget", *words, "out/tree")
        self._start_receiver("--allow-mirror", "--no-history", *self._policy, self._inbox)
        words = [*common, "--to", self._receiver.address, "tree"]
        return send, partial(host.start, "nearsend", *words, cwd=source.folder)

    def _disturb(self, step: _Step, generator: random.Random, bustle: float) -> None:
        """Edits at both ends while the first send runs, and may then kill one end."""
        process, send = next(iter(step.sends.items()))
        edits = generator.randint(1, 8) if generator.random() < 0.4 * bustle else 0
        kills = generator.random() < 0.15 * bustle
        start = time.monotonic()
        moments = sorted(generator.uniform(0.3, 1.1) * self._duration for _ in range(edits + kills))
        for number, moment in enumerate(moments):
            time.sleep(max(0, start + moment - time.monotonic()))
            if process.status is not None:
                return
            if number == edits:
                step.kill = generator.choice([Interruption.KILL_SENDER, Interruption.KILL_RECEIVER])
                self.story.append(step.kill.value)
                return self._kill(step.kill, process)
            path, is_at_source = self._destination.pick(generator), generator.random() < 0.25
            desk = self._sources[send.sender] if is_at_source else self._destination
            step.touched.add(path)
            self.story.append(f"meanwhile {desk.name} edits {path}")
            if write := desk.meddle(path, saves_anew=not is_at_source and generator.random() < 0.4):
                (step.at_source if is_at_source else step.at_destination).append(write)
                self.tally["edit during a transfer"] += 1

    # Judging

    def _judge(self, step: _Step) -> None:
        after, trash = self._destination.files(), self._destination.trash()
        self._note_displaced(step, after)
        faults = self._ledger.losses(trash)
        held = [*(file.contents for file in after.values()), *self._destination.discarded]
        held += [contents for versions in trash.values() for contents in versions]
        for process, send in step.sends.items():
            faults += self._lost_at_source(step, send, held) + self._wrong_results(step, process, after)
        assert not faults, "; ".join(faults[:5])
        self._note_arrivals(step, after)

    def _note_displaced(self, step: _Step, after: Files) -> None:
        """Whatever stood there or was written there, and stands there no more, is owed by the trash."""
        due = [
            (path, file.contents, self._ledger.may_thin(path, file, step.sends.values()))
            for path, file in step.before.items()
        ]
        due += [(write.path, write.contents, not write.is_in_place) for write in step.at_destination]
        for process, send in step.sends.items():
            saved = (event for event in process.events("file") if event["status"] == "saved")
            due += [
                (PurePath(event["saved_as"]), send.files[path].contents, False)
                for event in saved
                if (path := PurePath(event["path"])) in send.files.keys() - step.touched
            ]
        for path, contents, may_be_thinned in due:
            places = [*self._destination.discarded, after[path].contents if path in after else b""]
            if not any(contents in place for place in places):
                self._ledger.owe(path, contents, may_be_thinned)
                self.tally["file replaced or removed"] += 1

    def _lost_at_source(self, step: _Step, send: Send, held: list[bytes]) -> list[str]:
        """A source loses only what it has moved to the destination."""
        places = [file.contents for file in self._sources[send.sender].files().values()] + held * send.moves
        due = [(path, file.contents) for path, file in send.files.items()]
        if send is next(iter(step.sends.values())):
            due += [(write.path, write.contents) for write in step.at_source if write.is_in_place]
        return [
            f"{path} of {send.sender} is on neither machine"
            for path, contents in due
            if not any(contents in place for place in places)
        ]

    def _wrong_results(self, step: _Step, process: Process, after: Files) -> list[str]:
        send, statuses = step.sends[process], set(DISTURBED_STATUSES)
        faults: list[str] = []
        if step.kill:
            statuses |= STATUSES[step.kill]
        elif step.ran_alone_to_its_end:
            calm = {path: file for path, file in send.files.items() if path not in step.touched}
            faults += self._ledger.wrong_fates(replace(send, files=calm), step.before, after)
            kept = {
                path
                for path in calm.keys() & after.keys()
                if send.replaces and after[path].contents != calm[path].contents
            }
            self.tally["receiver's work kept"] += len(kept)
            unsent = (event for event in process.events("file") if event["status"] in ("skipped", "failed"))
            faults += [
                f"{path} is not named" for path in kept - {PurePath(event["path"]) for event in unsent}
            ]
            if kept or not step.touched:
                statuses = {5} if kept else {0}
            if "--mirror" in send.options and process.status == 0:
                faults += [f"{path} is left over" for path in after.keys() - calm.keys() - step.touched]
        if process.status not in statuses:
            faults.append(f"{send.sender}'s transfer ended with status {process.status}")
        return faults

    def _note_arrivals(self, step: _Step, after: Files) -> None:
        for path in PATHS:
            old, new = step.before.get(path), after.get(path)
            is_sure = step.ran_alone_to_its_end and path not in step.touched
            if not old or not new or not is_sure:
                self._ledger.note_absence(path)
            for send in step.sends.values():
                sent = send.files.get(path)
                # A source that has grown meanwhile may have arrived so.
                if new and sent and new.contents[: None if is_sure else len(sent.contents)] == sent.contents:
                    self._ledger.note_arrival(send, path, old, new, is_sure)
                if sent and not is_sure:
                    # It may have been saved and recorded, and then changed.
                    self._ledger.note_arrival(send, path, None, sent, is_sure=False)
