import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@Suite(.timeLimit(.minutes(2))) struct ForeignTransferTests {
  private struct BadChecksum: Error {}

  private let scratch: Scratch

  init() throws { scratch = try Scratch() }

  private func file(_ path: String, _ size: UInt64?) throws -> ForeignOffer.Item {
    ForeignOffer.Item(try RelativePath(path), .file(size: size))
  }

  private func receive(
    _ items: [ForeignOffer.Item], policy: Inbox.ConflictPolicy = .rename, patience: Duration = .seconds(100),
    _ feed: (ForeignReceiver) async throws -> Void
  ) async throws -> TransferSummary {
    var options = Inbox.Options()
    (options.conflictPolicy, options.flushes) = (policy, false)
    let inbox = try await Inbox(scratch.path("to"), options: options)
    let receiver = ForeignReceiver(try ForeignOffer(items), into: .inbox(inbox)) { _ in }
    async let summary = receiver.run(patience: patience)
    try await feed(receiver)
    return try await summary
  }

  @Test func anOfferCountsTheTreeThatItsPathsImply() throws {
    let folder = ForeignOffer.Item(try RelativePath("d/e"), .folder)
    let offer = try ForeignOffer([file("d/e/f", 2), folder, file("a", 3), file("a", 4), file("a (2)", 0)])
      .offer
    #expect(offer.names.map(\.description) == ["d", "a", "a (3)", "a (2)"])
    #expect([offer.fileCount, offer.folderCount] == [4, 2])
    #expect(offer.byteCount == 9)
    #expect(try ForeignOffer([file("a", nil), file("b", 1)]).offer.byteCount == nil)
    #expect(throws: NearbyError.self) { try ForeignOffer([file("a", 1 << 62), file("b", .max)]) }
  }

  @Test func filesComeInAnyOrderAndCountersAvoidTheirNames() async throws {
    try scratch.write("to/d/a", "old")
    let empty = ForeignOffer.Item(try RelativePath("e/mpty"), .folder)
    let summary = try await receive([file("d/a (2)", 3), file("d/a", 3), file("d", 0), empty]) { receiver in
      for (item, text) in [(1, "one"), (2, ""), (0, "two")] { try await receiver.take(text, as: item) }
    }
    #expect(
      try scratch.tree("to") == [
        "d": "/", "d/a": "old", "d/a (2)": "two", "d/a (3)": "one", "d (2)": "", "e": "/", "e/mpty": "/",
      ])
    #expect(Set(summary.savedPaths.map(\.description)) == ["d", "d (2)", "e"])
  }

  @Test(arguments: [(Inbox.ConflictPolicy.overwrite, "new"), (.skip, "old")])
  func theConflictPolicyHolds(policy: Inbox.ConflictPolicy, kept: String) async throws {
    try scratch.write("to/a", "old")
    let summary = try await receive([file("a", 3)], policy: policy) { try await $0.take("new", as: 0) }
    #expect(
      try scratch.tree("to").filter { !$0.key.bytes.starts(with: FileName.trashFolder.bytes) } == ["a": kept])
    #expect(try scratch.trashed() == (policy == .overwrite ? ["old"] : []))
    #expect(summary.isComplete == (policy == .overwrite))
  }

  @Test(arguments: 0..<6)
  func aFileGoesOnFromAnyOffsetThatIsHeld(offset: Int) async throws {
    _ = try await receive([file("a", 8)]) { receiver in
      #expect(try await receiver.take("01234", as: 0) == .held(5))
      #expect(try await receiver.take("67", as: 0, from: 6) == .held(5))
      #expect(try scratch.status("to/a") == nil)
      try await receiver.take(String("01234567".dropFirst(offset)), as: 0, from: UInt64(offset))
    }
    #expect(try scratch.tree("to") == ["a": "01234567"])
  }

  @Test func aFileThatFailsItsCheckCanBeSentAgainOrGivenUp() async throws {
    let summary = try await receive([file("a", 4), file("b", 4)]) { receiver in
      await #expect(throws: BadChecksum.self) {
        try await receiver.take("evil", as: 0) { throw BadChecksum() }
      }
      #expect(receiver.standing(of: 0) == .held(0))
      try await receiver.take("good", as: 0)
      try await receiver.take("ha", as: 1)
      await receiver.fail(1, reason: "given up")
    }
    #expect(try scratch.tree("to") == ["a": "good"])
    #expect([summary.fileCount, summary.count(of: .failed)] == [1, 1])
  }

  @Test func aSenderThatVanishesLeavesNothing() async throws {
    let error = await #expect(throws: NearbyError.self) {
      try await receive([file("a", 4)], patience: .milliseconds(200)) { _ = try? await $0.take("ha", as: 0) }
    }
    #expect(error?.code == .linkLost)
    #expect(try scratch.tree("to") == [:])
  }

  @Test func theLastBytesOfAChangedFileAreWithheld() async throws {
    try scratch.write("from/a", "01234567")
    let reader = try await ForeignSender(Source(paths: [scratch.path("from/a")])).open(0)
    let buffer = Buffer(capacity: 4)
    #expect(try await reader.read(into: buffer.bytes) == 4)
    try scratch.patch("from/a", at: 8, [56])
    await #expect(throws: SourceProblem.self) { try await reader.read(into: buffer.bytes) }
    withExtendedLifetime(buffer) {}
  }
}

extension ForeignReceiver {
  /// Hands `text` over a byte at a time.
  @discardableResult
  fileprivate func take(
    _ text: String, as item: Int, from offset: UInt64 = 0, check: () throws -> Void = {}
  ) async throws -> Standing {
    var rest = Array(text.utf8)[...]
    return try await receive(
      item, from: offset,
      read: { buffer in
        guard let byte = rest.popFirst() else { return 0 }
        buffer[0] = byte
        return 1
      }, check: check)
  }
}
