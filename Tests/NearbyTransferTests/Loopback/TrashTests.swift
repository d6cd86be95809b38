import Foundation
import Nearby
import NearbySystem
import Testing

@testable import NearbyInbox
@testable import NearbyTransfer

@Suite(.timeLimit(.minutes(2))) struct TrashTests {
  let disk = try! Scratch()

  @discardableResult
  func send(
    _ text: String, _ intent: Offer.Intent = .update, features: Offer.Features = [], faults: Faults? = nil
  )
    async throws -> Run
  {
    try disk.write("from/d/f", text)
    var (saving, sending) = (Inbox.Options(), OutgoingTransfer.Options())
    (saving.stampFile, sending.intent, sending.features) = (disk.path("record"), intent, features)
    return try await transfer(
      disk.source("d"), into: Inbox(disk.path("to"), options: saving), options: sending, faults: faults
    ).run
  }

  func keeper(after days: Double) -> TrashKeeper {
    TrashKeeper(
      RecordFile(at: BytePath(disk["record"])),
      now: Timestamp(seconds: Timestamp.now.seconds + Int64(days * 86_400)))
  }

  /// The edit comes after the last look at the file: just before the call that takes its name.
  @Test(arguments: [Offer.Intent.update, .mirror], ["in place", "by renaming", "without an exchange"])
  func anEditAtTheLastMomentIsNotLost(intent: Offer.Intent, manner: String) async throws {
    try await send("first")
    let hasEdited = Locked(false)
    let run = try await send("second", intent) { [disk] call in
      guard call == "exchange" else { return nil }
      if hasEdited.withLock({ exchange(&$0, with: true) }) == false {
        try? disk.write(manner == "by renaming" ? "to/d/saved" : "to/d/f", "the edit")
        rename(disk["to/d/saved"], disk["to/d/f"])
      }
      return manner == "without an exchange" ? .invalidArgument : nil
    }
    #expect(
      try run.results() == [intent == .update ? "d/f: skipped" : "d/f: saved"]
        && run.sender.files[0].metReceiversWork)
    #expect(try disk.tree("to/d") == ["f": intent == .update ? "the edit" : "second"])
    #expect(try disk.trashed() == (intent == .update ? [] : ["the edit"]))
  }

  @Test(arguments: [false, true]) func onlyTheSendersVersionsAreThinned(isBackup: Bool) async throws {
    try disk.write("to/d/f", "the receiver's")
    for number in 1...9 { try await send("version \(number)", .mirror, features: isBackup ? .backup : []) }
    let trashed = try disk.trashed()
    #expect(trashed.isSuperset(of: ["the receiver's", "version 6", "version 7", "version 8"]))
    // The turn of an hour may fall between two of them.
    #expect(isBackup ? trashed.count == 9 : (5...6).contains(trashed.count))
  }

  @Test func aVersionThatIsWrittenToInTheTrashIsNotThinned() async throws {
    try await send("one")
    let writer = try #require(FileHandle(forWritingAtPath: disk["to/d/f"]))
    try await send("two", features: .force)
    try writer.write(contentsOf: Data("written late".utf8))
    try writer.close()
    let index = TrashIndex(file: RecordFile(at: BytePath(disk["record"])))
    let rows = index.versions(on: KnownDisks.mountPoint(of: BytePath(disk["to"])))
    keeper(after: 0).delete(rows)
    #expect(try rows.count == 1 && disk.trashed() == ["written late"])
  }

  @Test func aClockThatIsSetRightTakesNoTimeFromTheTrash() async throws {
    for text in ["one", "two"] { try await send(text) }
    keeper(after: 30).tend()
    keeper(after: 43.9).tend()
    #expect(try disk.trashed() == ["one"])
    keeper(after: 44.1).tend()
    #expect(try disk.status("to/.nearby-trash") == nil)
  }

  @Test func daysThatAreSeenToPassCount() async throws {
    for text in ["one", "two"] { try await send(text) }
    for halfDays in 1...27 { keeper(after: Double(halfDays) / 2).tend() }
    #expect(try disk.trashed() == ["one"])
    keeper(after: 14.1).tend()
    #expect(try disk.status("to/.nearby-trash") == nil)
  }

  @Test func aCrashAfterAReplacementDoesNotMakeItTheReceiversWork() async throws {
    try await send("one")
    let isReplaced = Locked(false)
    let broken = try await send("two") { call in
      isReplaced.withLock { isReplaced in
        isReplaced = isReplaced || call == "exchange"
        return isReplaced && call == "fsync" ? .inputOutput : nil
      }
    }
    #expect(try broken.sender.error != nil && disk.tree("to/d") == ["f": "two"])
    #expect(try await send("three").results() == ["d/f: saved"])
  }

  @Test func filesThatHaveOnlyStampsBecomeTheSenders() async throws {
    try await send("one")
    // A copy that has changed within a tick of the clock gets no stamp.
    let saved = Timestamp.now.wrappingNanoseconds
    while !Timestamp.now.isTickAfter(nanoseconds: saved) { try await Task.sleep(for: .milliseconds(5)) }
    try await send("one")
    let file = RecordFile(at: BytePath(disk["record"]))
    let count = { file.using { try $0.integer("SELECT count(*) FROM files WHERE name = CAST('f' AS BLOB)") } }
    file.using { for table in ["files", "scopes"] { try $0.run("DELETE FROM \(table)") } }
    #expect(count() == 0)
    try disk.write("from/d/g", "other")
    try FileManager.default.removeItem(atPath: disk["from/d/f"])
    var (saving, sending) = (Inbox.Options(), OutgoingTransfer.Options())
    (saving.stampFile, sending.intent) = (disk.path("record"), .update)
    _ = try await transfer(disk.source("d"), into: Inbox(disk.path("to"), options: saving), options: sending)
    #expect(count() == 1)
  }

  @Test func stampsOfFoldersThatAreGoneAreForgotten() throws {
    let (file, inbox) = (RecordFile(at: BytePath(disk["record"])), BytePath(disk["to"]))
    let stamps = StampRecord(in: file, owner: "alice", inbox: inbox)
    let entry = Entry(
      index: 0, depth: 1, name: try FileName("f"), kind: .file(size: 1),
      attributes: Attributes(permissions: 0o644, modified: nil))
    let folders = try ["there", "away/d", "gone"].map { try RelativePath($0) }
    try disk.write("to/there/f", "")
    stamps.add(
      folders.map { ($0, [Stamp(name: entry.name, copy: 1, original: .init(of: entry.version))]) })
    StampRecord.prune(in: file, inbox: inbox, besides: [try RelativePath("away")])
    #expect(folders.map(stamps.hasRows) == [true, true, false])
  }

  @Test func theRecordForgetsNamesThatAreGone() async throws {
    try await send("one")
    let record = FileRecord(
      in: RecordFile(at: BytePath(disk["record"])), inbox: BytePath(disk["to"]), sender: "")
    let count = { try record.notes(on: FileName("f"), in: RelativePath("d")).count }
    record.prune(besides: [])
    try FileManager.default.removeItem(atPath: disk["to/d"])
    record.prune(besides: [try RelativePath("d")])
    #expect(try count() == 1)
    record.prune(besides: [])
    #expect(try count() == 0)
  }

  @Test(arguments: [Offer.Intent.save, .update, .mirror], [false, true])
  func aReceiverThatWouldLoseDataGetsNoContents(intent: Offer.Intent, isForced: Bool) async throws {
    try disk.write("from/f", "x")
    let (source, side) = (try await disk.source("f"), Side())
    let heard = try await Pair.with { pair in
      async let sent: Void = side.run {
        var options = OutgoingTransfer.Options()
        (options.intent, options.features) = (intent, isForced ? .force : [])
        return try await pair.sending.send(source, to: pair.receiver, options: options)
      }
      let stream = try await pair.nextRequest().stream
      try await stream.write(ReceiverMessage.accept(.init(folder: .top)).encoded)
      var reader = MessageReader<SenderMessage>()
      let heard = try? await reader.next(from: stream, reporter: nil).kind
      stream.cancel(reason: NearbyError(.cancelled, "enough"))
      await sent
      return heard
    }
    let isStopped = intent != .save && !isForced
    #expect((heard == nil) == isStopped && (side.error?.code == .outdatedPeer) == isStopped)
  }
}

extension Scratch {
  /// The contents of the files in the inbox's trash.
  func trashed() throws -> Set<String> {
    guard try status("to/.nearby-trash") != nil else { return [] }
    return Set(try tree("to/.nearby-trash").filter { $0.key != ".gitignore" && $0.value != "/" }.values)
  }
}
