import Foundation
import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@Suite(.timeLimit(.minutes(2))) struct ReuseTests {
  static let contents = noise(4_000_000)

  let disk = try! Scratch()

  /// Leaves about half of `from/d/f` as a partial, and returns the partial's path.
  @discardableResult
  func breakOffHalfway() async throws -> String {
    try disk.write("from/d/f", Self.contents)
    let run = try await disk.send("d", faults: failing("pwrite", from: 9, with: .noSpace))
    #expect([run.sender.error?.code, run.receiver.error?.code] == [.noSpace, .noSpace])
    #expect(try disk.status("to/d/f") == nil)
    return "to/\(try #require(try disk.tree("to").first { $0.value.hasPrefix("#") }).key)"
  }

  @Test func aBrokenTransferSendsOnlyTheRestAndFinishesItsFolders() async throws {
    try disk.folder("from/d")
    try await breakOffHalfway()
    chmod(disk["from/d"], 0o550)
    let leftovers = try await disk.inbox().sweep()
    #expect(leftovers.fileCount == 1 && leftovers.byteCount > 2_000_000)
    let run = try await disk.send("d")
    #expect(try run.results() == ["d/f: saved"])
    #expect(try run.sender.summary.reusedByteCount == leftovers.byteCount)
    #expect(try run.sender.summary.wireByteCount < 4_010_000 - leftovers.byteCount)
    #expect(try disk.tree("to") == disk.tree("from"))
    #expect(try disk.status("to/d")?.permissions == 0o550 & ~currentUmask())
    #expect(try disk.status("to/d")?.modified == disk.status("from/d")?.modified)
  }

  @Test(arguments: ["damaged", "overlong", "source changed", "source shorter", "a link", "also a final name"])
  func aBadPartialCostsAResendAndNeverAWrongFile(fault: String) async throws {
    let partial = try await breakOffHalfway()
    switch fault {
    case "damaged": try disk.patch(partial, at: 1_000_000, [0, 0, 0, 0])
    case "overlong": try disk.patch(partial, at: 5_000_000, [1])
    case "source changed": try disk.patch("from/d/f", at: 1_000_000, [0, 0, 0, 0])
    case "source shorter": truncate(disk["from/d/f"], 500_000)
    case "a link":
      rename(disk[partial], disk["other"])
      try disk.link(partial, to: disk["other"])
    default: link(disk[partial], disk["other"])
    }
    let other = try disk.status("other")?.size
    #expect(try await disk.send("d").results() == ["d/f: saved"])
    #expect(try disk.tree("to") == disk.tree("from"))
    #expect(try disk.status("other")?.size == other)
  }

  @Test func anotherSenderGetsNothingFromAPartial() async throws {
    try await breakOffHalfway()
    let run = try await transfer(disk.source("d"), into: disk.inbox(), from: Identity()).run
    #expect(try run.sender.summary.reusedByteCount == 0)
    #expect(try await disk.inbox().sweep().fileCount == 1)
    #expect(try await disk.send("d").results() == ["d/f: identical"])
    #expect(try disk.tree("to") == disk.tree("from"))
  }

  @Test func aSecondSendCarriesNoContents() async throws {
    try disk.write("from/d/big", Self.contents)
    for number in 0..<20 { try disk.write("from/d/\(number)", noise(number * 500)) }
    try await disk.send("d")
    let summary = try await disk.send("d").sender.summary
    #expect(summary.count(of: .identical) == 21 && summary.reusedByteCount == summary.byteCount)
    #expect(summary.wireByteCount < 5000)
  }

  @Test(arguments: [Inbox.ConflictPolicy.rename, .overwrite])
  func anInsertionCostsItsNeighbourhood(policy: Inbox.ConflictPolicy) async throws {
    var contents = Self.contents
    try disk.write("to/f", contents)
    contents.insert(contentsOf: noise(1024, seed: 2), at: 1_234_567)
    try disk.write("from/f", contents)
    let run = try await disk.send("f", policy: policy)
    #expect(try run.results() == [policy == .rename ? "f: saved as f (2)" : "f: saved"])
    #expect(try run.sender.summary.wireByteCount < 300_000)
    #expect(try disk.read(policy == .rename ? "to/f (2)" : "to/f") == contents)
  }

  @Test func sameSizeAndTimeProveNothing() async throws {
    try disk.write("from/f", "new")
    try disk.write("to/f", "old")
    for path in ["from/f", "to/f"] {
      try Folder.current.setModified(of: BytePath(disk[path]), to: Timestamp(seconds: 5))
    }
    #expect(try await disk.send("f").results() == ["f: saved as f (2)"])
  }

  @Test(arguments: [true, false])
  func aSecondRunCarriesOn(receiverRemembers: Bool) async throws {
    for number in 0..<3 { try disk.write("from/d/a\(number)", "small") }
    try disk.write("from/d/f", Self.contents)
    let (inbox, first, second) = (try await disk.inbox(), Run(), Run())
    let outgoing = OutgoingTransfer(try await disk.source("d"), onEvent: first.sender.record)
    let sender = try LocalPeer(name: "alice", identity: Pair.senderIdentity).peer
    let incoming = IncomingTransfer(
      accepting: outgoing.offer, from: sender, into: inbox, onEvent: first.receiver.record)
    let restarted = IncomingTransfer(accepting: outgoing.offer, from: sender, into: inbox)
    for (run, faults) in [(first, failing("pwrite", from: 12, with: .noSpace)), (second, nil)] {
      let incoming = faults != nil || receiverRemembers ? incoming : restarted
      try await Pair.with { pair in
        async let sent: Void = run.sender.run {
          try await outgoing.run(on: pair.sending, to: pair.receiver)
        }
        await run.receiver.run {
          try await FileFaults.$inject.withValue(faults) { try await incoming.run(pair.nextRequest()) }
        }
        await sent
      }
      // What a restarted receiver has lost must be sent again, though it was confirmed.
      if faults != nil, !receiverRemembers { unlink(disk["to/d/a1"]) }
    }
    #expect(first.sender.error?.code == .noSpace)
    #expect(first.sender.results == ["d/a0: saved", "d/a1: saved", "d/a2: saved", "d/f: saved"])
    #expect(try second.sender.summary.fileCount == 4 && second.receiver.summary.fileCount == 4)
    #expect(try second.sender.summary.reusedByteCount > 2_000_000)
    #expect(first.sender.progress.last?.fractionDone == 1)
    #expect(try disk.tree("to") == disk.tree("from"))
  }

  @Test(arguments: ["sender", "receiver"])
  func cancellingEitherEndStopsTheOther(end: String) async throws {
    try disk.write("from/f", Self.contents)
    var slow = OutgoingTransfer.Options()
    slow.rateLimit = 20_000
    let (source, inbox, run, options) = (try await disk.source("f"), try await disk.inbox(), Run(), slow)
    let isMidway = Promise<Void>()
    try await Pair.with { pair in
      let sending = Task {
        await run.sender.run { try await pair.sending.send(source, to: pair.receiver, options: options) }
      }
      let receiving = Task {
        await run.receiver.run {
          try await pair.nextRequest().save(into: inbox) {
            if case .progress(let progress) = $0, progress.doneBytes > 0 { isMidway.succeed(()) }
          }
        }
      }
      try await isMidway.value
      (end == "sender" ? sending : receiving).cancel()
      _ = await (sending.value, receiving.value)
    }
    let (cancelled, other) = end == "sender" ? (run.sender, run.receiver) : (run.receiver, run.sender)
    #expect(throws: CancellationError.self) { try cancelled.summary }
    #expect(other.error?.code == .cancelledByPeer)
    #expect(try await disk.send("f").sender.summary.reusedByteCount > 0)
    #expect(try disk.tree("to") == disk.tree("from"))
  }
}
