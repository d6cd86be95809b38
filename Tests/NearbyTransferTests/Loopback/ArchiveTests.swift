import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

/// Scripted senders of archives and revisions, against the real receiver. `to/held` is there beforehand.
@Suite(.timeLimit(.minutes(2))) struct ArchiveTests {
  typealias Script = RuleBreakerTests

  let disk = try! Scratch()

  static func entry(_ index: Int, _ name: String, size: UInt64 = 1, firstName: Int? = nil) -> Entry {
    var entry = Entry(
      index: index, depth: 0, name: FileName(checked: Array(name.utf8)), kind: .file(size: size),
      attributes: Attributes(permissions: 0o600, modified: nil))
    entry.firstName = firstName
    return entry
  }

  static func announce(_ entry: Entry) -> [UInt8] { SenderMessage.entry(entry).encoded }

  static func contents(_ index: Int, _ byte: UInt8) -> [UInt8] {
    SenderMessage.file(index: index).encoded + Script.data([byte]) + Script.end
  }

  /// Offers files of one byte each under `names`, and plays `steps`.
  func play(_ names: [String], features: Offer.Features = .archive, _ steps: [UInt8]...) async throws -> Side
  {
    try disk.write("to/held", "s")
    var offer = Offer(names: try names.map { try FileName($0) }, byteCount: UInt64(names.count))
    offer.features = features
    let script = SenderMessage.offer(offer.wireForm).encoded + Script.start + steps.joined() + Script.finish
    let (inbox, side) = (try await disk.inbox(), Side())
    try await Pair.with { pair in
      let stream = try await pair.sending.openStream(
        named: "x", to: pair.receiver, channel: OutgoingTransfer.channel)
      try await stream.write(script)
      stream.finish()
      await side.run {
        try await pair.nextRequest().save(into: inbox, allowing: [.update], onEvent: side.record)
      }
      withExtendedLifetime(stream) {}
    }
    return side
  }

  @Test func aNameIsLinkedToAnEntryThatComesLate() async throws {
    let (first, further) = (Self.entry(0, "a", firstName: 0), Self.entry(1, "b", firstName: 0))
    let side = try await play(
      ["a", "b"], Self.announce(first), Self.announce(further), Self.contents(0, 120))
    #expect(try side.summary.isComplete)
    #expect(try disk.status("to/a")?.identity == disk.status("to/b")?.identity && disk.read("to/b") == [120])
  }

  @Test func nothingIsLinkedToAFileThatOnlyTheReceiverHas() async throws {
    let givenUp = SenderMessage.list(index: 0).encoded + SenderMessage.end(problem: "no").encoded
    let side = try await play(
      ["held", "b"], Self.announce(Self.entry(0, "held", firstName: 0)),
      Self.announce(Self.entry(1, "b", firstName: 0)), givenUp)
    #expect(side.files.map(\.status) == [.failed, .failed])
    #expect(try disk.tree("to") == ["held": "s"] && disk.status("to/held")?.nameCount == 1)
  }

  @Test(arguments: [1, 1000]) func aLinkToNoEarlierEntryIsAPlainFile(firstName: Int) async throws {
    _ = try await play(["a"], Self.announce(Self.entry(0, "a", firstName: firstName)), Self.contents(0, 120))
    #expect(try disk.tree("to") == ["held": "s", "a": "x"] && disk.status("to/a")?.nameCount == 1)
  }

  @Test func traitsNeedAnOfferOfAnArchive() async throws {
    var entry = Self.entry(0, "a")
    entry.attributes.traits = Traits(mode: 0o777, isFolder: false)
    let side = try await play(["a"], features: [], Self.announce(entry), Self.contents(0, 120))
    #expect(side.error?.code == .protocolViolation)
  }

  @Test func onlyAUsersAttributesAndNoSetIDBitsAreTakenForAFile() throws {
    var traits = Traits(mode: 0o7777, isFolder: true)
    #expect(try Traits(decoding: traits.wireForm, isFolder: false).mode == 0o1777)
    traits.attributes = ["security.capability": [1]]
    #expect(throws: MalformedData.self) { try Traits(decoding: traits.wireForm, isFolder: false) }
  }

  @Test func aRevisionKeepsItsPlace() async throws {
    var revision = Self.entry(0, "held")
    revision.depth = 200
    let side = try await play(
      ["a"], Self.announce(Self.entry(0, "a")), SenderMessage.file(index: 0).encoded,
      SenderMessage.revision(revision).encoded, Self.contents(0, 120))
    #expect(try side.summary.isComplete && disk.tree("to") == ["held": "s", "a": "x"])
  }

  @Test(arguments: [entry(1, "a"), entry(0, "a", size: TransferLimits.growthBytes + 2)])
  func aRevisionOfAnotherFileOrPastTheAllowanceIsRefused(revision: Entry) async throws {
    let side = try await play(
      ["a"], Self.announce(Self.entry(0, "a")), SenderMessage.file(index: 0).encoded,
      SenderMessage.revision(revision).encoded, SenderMessage.file(index: 0).encoded,
      SenderMessage.hole(length: revision.size).encoded, Script.end)
    #expect(side.error?.code == .protocolViolation)
    #expect(try disk.status("to/a") == nil)
  }
}
