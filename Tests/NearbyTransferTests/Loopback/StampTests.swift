import Foundation
import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

@Suite(.timeLimit(.minutes(2))) struct StampTests {
  let disk = try! Scratch()
  let film = noise(200_000)

  @discardableResult
  func mirror(
    _ name: String = "d", from identity: Identity = Pair.senderIdentity, rateLimit: UInt64? = nil,
    after look: EarlyLook? = nil, faults: Faults? = nil
  ) async throws -> TransferSummary {
    try await letTheClockTick()
    var (sending, receiving) = (OutgoingTransfer.Options(), IncomingTransfer.Options())
    (sending.intent, sending.rateLimit, receiving.earlyLook) = (.mirror, rateLimit, look)
    let run = try await transfer(
      disk.source(name), into: inbox(), options: sending, receiving: receiving, from: identity,
      faults: faults
    ).run
    _ = try run.results()
    #expect(try run.sender.summary.isComplete && disk.tree("to/" + name) == disk.tree("from/" + name))
    return try run.sender.summary
  }

  func letTheClockTick() async throws {
    let edited = Timestamp.now.wrappingNanoseconds
    while !Timestamp.now.isTickAfter(nanoseconds: edited) { try await Task.sleep(for: .milliseconds(5)) }
  }

  func inbox() async throws -> Inbox {
    var saving = Inbox.Options()
    saving.stampFile = disk.path("stamps")
    return try await Inbox(disk.path("to"), options: saving)
  }

  func earlyLook() async throws -> EarlyLook {
    try await letTheClockTick()
    let look = EarlyLook()
    try await look.run(below: [RelativePath("d")], in: inbox(), of: Pair.senderIdentity.id.description)
    return look
  }

  func move(_ path: String, to new: String) throws {
    try FileManager.default.moveItem(atPath: disk[path], toPath: disk[new])
  }

  @Test(arguments: [false, true])
  func aFileWhoseACLIsOutOfReachIsItsOwnersAloneAndUnproven(isPathTaken: Bool) async throws {
    try disk.write("from/d/f", "listed")
    try FileManager.default.setAttributes([.posixPermissions: 0o644], ofItemAtPath: disk["from/d/f"])
    try await letTheClockTick()
    var options = Source.Options()
    options.expectsFewChanges = true
    let source = try await Source(paths: [disk.path("from/d")], options: options)
    let describer = EntryDescriber(source.manifest, intent: .update)
    let before = describer.entry(at: 1)
    #expect(before.attributes.permissions == 0o644 && before.changed != nil)

    try move("from/d", to: "from/old")
    if isPathTaken { try disk.write("from/d/f", "another") }
    let after = describer.entry(at: 1)
    #expect(after.attributes.permissions == 0o600 && after.changed == nil)
  }

  @Test func anUnchangedFileCostsTheReceiverOneCall() async throws {
    func calls(adding names: Range<Int>) async throws -> Int {
      for name in names { try disk.write("from/d/\(name)", "x") }
      try await mirror()
      let count = Locked(0)
      try await mirror { _ in
        count.withLock { $0 += 1 }
        return nil
      }
      return count.withLock { $0 }
    }
    let few = try await calls(adding: 0..<10)
    #expect(try await calls(adding: 10..<210) == few + 200)
  }

  @Test func onlyALongListingTellsItsNamesAhead() async throws {
    let told = Locked<[[String]]>([])
    var options = Source.Options()
    options.onLongListing = { names in told.withLock { $0.append(names.map(\.description)) } }
    for path in ["d/first", "e/last"] { try disk.write("from/" + path, "") }
    let paths = [disk.path("from/d"), disk.path("from/e")]
    _ = try await Source(paths: paths, options: options)
    #expect(told.withLock { $0 }.isEmpty)
    for number in 0..<SourceLimits.longListing { link(disk["from/d/first"], disk["from/d/\(number)"]) }
    _ = try await Source(paths: paths, options: options)
    #expect(told.withLock { $0 } == [["d", "e"]])
  }

  @Test func afterAnEarlyLookAnUnchangedFileCostsTheTransferNoCall() async throws {
    func calls(adding names: Range<Int>) async throws -> Int {
      for name in names { try disk.write("from/d/\(name)", "x") }
      try await mirror()
      let count = Locked(0)
      try await mirror(after: earlyLook()) { _ in
        count.withLock { $0 += 1 }
        return nil
      }
      return count.withLock { $0 }
    }
    let few = try await calls(adding: 0..<10)
    #expect(try await calls(adding: 10..<210) == few)
  }

  @Test func anEarlyLookHidesNoEarlierEditAndNoNameThatComesOrGoesAfterIt() async throws {
    for folder in ["edited", "gains", "loses", "replaced", "sender", "same"] {
      for name in ["a", "b"] { try disk.write("from/d/\(folder)/\(name)", "1") }
    }
    try await mirror()
    try disk.write("to/d/edited/a", "2")
    let look = try await earlyLook()
    try disk.write("to/d/gains/c", "2")
    try FileManager.default.removeItem(atPath: disk["to/d/loses/a"])
    try move("to/d/replaced", to: "aside")
    try disk.write("to/d/replaced/a", "2")
    try disk.write("from/d/sender/a", "2")
    let summary = try await mirror(after: look)
    #expect(summary.count(of: .saved) == 5 && summary.count(of: .removed) == 1)
    #expect(look.finish() == nil)
  }

  @Test func aStampTakenWithinATickOfTheChangeOrOnAForeignDiskIsNotSent() async throws {
    try disk.write("from/f", "x")
    var manifest = Manifest()
    // The clock by which files are stamped can lag by more than a tick.
    var changed: UInt64
    repeat {
      try disk.write("from/g", "x")
      changed = try #require(try disk.status("from/g")).changed.wrappingNanoseconds
    } while manifest.began.isTickAfter(nanoseconds: changed)
    for name in ["f", "g"] {
      let index = try manifest.append(FileName(name), in: nil, status: disk.status("from/" + name))
      manifest.origins[index] = BytePath(disk["from/" + name])
    }
    let recent = EntryDescriber(manifest, intent: .update).entry(at: 1)
    #expect(recent.inode != nil && recent.changed == nil)
    #expect(EntryDescriber(manifest, intent: .save).entry(at: 0).inode == nil)
    FileFaults.$wholeFlush.withValue(.unknown) {
      #expect(EntryDescriber(manifest, intent: .update).entry(at: 0).inode == nil)
    }
    let now = Timestamp(seconds: 10, nanoseconds: 500_000_000)
    #expect(
      [10_490_000_000, 10_400_000_000, 9_000_000_000, 11_000_000_001].map(now.isTickAfter) == [
        false, true, false, false,
      ])
  }

  @Test func aMovedFileIsReusedAlthoughItsOldNameIsTakenFirst() async throws {
    try disk.write("from/d/a", film)
    try await mirror()
    try move("from/d/a", to: "from/d/c")
    try disk.write("from/d/a", "new")
    // While this one is on its way, the new `a` is published.
    try disk.write("from/d/b", noise(150_000, seed: 2))
    #expect(try await mirror(rateLimit: 200_000).reusedByteCount == 200_000)
  }

  enum Place: CaseIterable { case sameFolder, otherFolder, trash, behindALink, otherSenders }

  /// The sender has the very stamps, which is the most that a forger could know.
  @Test(arguments: Place.allCases)
  func anOldCopyCountsOnlyInTheOfferedFoldersAndFromTheSameSender(place: Place) async throws {
    let top = place == .otherFolder ? "other" : "d"
    try disk.write("from/d/stays", "x")
    try disk.write("from/\(top)/old/film", film)
    try await mirror(top, from: place == .otherSenders ? Identity() : Pair.senderIdentity)
    try move("from/\(top)/old", to: "from/aside")
    if place == .trash {
      let record = try disk.read("stamps")
      try await mirror()
      try disk.write("stamps", record)
    } else if place == .behindALink {
      try move("to/d/old", to: "to/elsewhere")
      try disk.link("to/d/old", to: "../elsewhere")
    }
    try move("from/aside", to: "from/d/new")
    #expect(try await (mirror().reusedByteCount >= 200_000) == (place == .sameFolder))
    #expect(try disk.status("to/d/new/film")?.nameCount == (place == .sameFolder ? 2 : 1))
  }

  // MARK: Stored formats

  static let fixtures = URL(filePath: #filePath + "/../../../../fixtures/compatibility").standardized.path

  @Test func aRecordOfVersion1IsRead() throws {
    var entry = Entry(
      index: 0, depth: 2, name: try FileName("notes.txt"), kind: .file(size: 9),
      attributes: Attributes(permissions: 0o644, modified: Timestamp(seconds: 1_777_638_600, nanoseconds: 5)))
    (entry.inode, entry.changed) = (1234, 1_777_638_600_000_000_005)
    let stamp = Stamp(name: entry.name, copy: 77, original: .init(of: entry.version))
    try FileManager.default.copyItem(
      atPath: Self.fixtures + "/stamps-1/stamps-1.sqlite", toPath: disk["stamps"])
    var found: [Stamp] = []
    try StampRecord(in: RecordFile(at: BytePath(disk["stamps"])), owner: "alice", inbox: "/srv/in")
      .rows(of: RelativePath("project/docs")) { found += Stamp.all(inRow: $1) }
    #expect(found == [stamp])
  }

  @Test func theNotesAndTheIndexOfVersion1AreRead() throws {
    let laptop = "66b3769081f991c414a1a951086f1dd7918bae49751eb14282d04594512acf95"
    try FileManager.default.copyItem(
      atPath: Self.fixtures + "/record-1/stamps-1.sqlite", toPath: disk["record"])
    let file = RecordFile(at: BytePath(disk["record"]))
    let note = Provenance.Note(
      size: 7, modified: 1_798_703_444_078_171_870, isOfThisSender: true, since: 1_798_703_444_195)
    #expect(
      try FileRecord(in: file, inbox: "/srv/in", sender: laptop).notes(
        on: FileName("a"), in: RelativePath("p")) == [note])
    let spots = TrashIndex(file: file).spots(around: "/srv/in", by: laptop)
    #expect(
      spots.map(\.location)
        == ["a", "d"].map { BytePath("/srv/in/.nearby-trash/2026-12-31T075044Z/p/" + $0) })
    #expect(spots.map { $0.item?.end.isRemoval } == [false, true])
    #expect(TrashIndex(file: file).gaps(around: "/srv/in", of: laptop).map(\.path) == ["/srv/in/p/g"])
  }

  @Test func aTrashOfVersion1ExpiresByTheTimeInItsNames() throws {
    try FileManager.default.copyItem(atPath: Self.fixtures + "/trash-1", toPath: disk["to/.nearby-trash"])
    let (root, due) = (
      try Folder.current.openFolder(BytePath(disk["to"])), 1_777_638_600 + Int64(14 * 86_400)
    )
    TrashFolder(in: root)?.expireByName(after: Inbox.Options().trashLifetime, now: Timestamp(seconds: due))
    #expect(try disk.tree("to").count == 7)
    TrashFolder(in: root)?.expireByName(
      after: Inbox.Options().trashLifetime, now: Timestamp(seconds: due + 1))
    #expect(try disk.tree("to") == [:])
  }
}
