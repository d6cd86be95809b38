import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

/// Scripted peers that ask more of a mirror than they were allowed.
@Suite(.timeLimit(.minutes(2))) struct MirrorRuleTests {
  typealias Script = RuleBreakerTests

  let disk = try! Scratch()

  init() throws {
    for path in ["to/d/extra", "to/other/secret", "to/.nearby-trash/t/secret", "outside/secret"] {
      try disk.write(path, "x")
    }
    try disk.link("to/d/way", to: "../../outside")
  }

  static func whole(_ index: Int, _ name: String, depth: Int = 0) -> [UInt8] {
    var entry = Entry(
      index: index, depth: depth, name: FileName(checked: Array(name.utf8)), kind: .folder,
      attributes: Attributes(permissions: 0o755, modified: nil))
    entry.isListedWhole = true
    return SenderMessage.entry(entry).encoded
  }

  /// Offers `folders` folders under the name `d`, plays `script`, and meets the list of extras with `verdict`.
  /// Returns the extras that it has heard of.
  func play(
    _ script: [[UInt8]], folders: Int = 2, as intent: Offer.Intent = .mirror,
    allowing allowed: Offer.Intent = .mirror,
    verdict: [SenderMessage] = [.release(.all)]
  ) async throws -> (side: Side, extras: [String]) {
    let offer = Offer(
      names: [try FileName("d")], fileCount: 0, folderCount: folders, byteCount: 0, intent: intent)
    let (inbox, side) = (try await disk.inbox(), Side())
    let opening = [SenderMessage.offer(offer.wireForm).encoded, Script.start] + script + [Script.finish]
    let verdict = verdict.flatMap(\.encoded)
    let extras = try await Pair.with { pair in
      let stream = try await pair.sending.openStream(
        named: "x", to: pair.receiver, channel: OutgoingTransfer.channel)
      try await stream.write(opening.flatMap { $0 })
      async let received: Void = side.run {
        try await pair.nextRequest().save(into: inbox, allowing: [allowed], onEvent: side.record)
      }
      var (reader, extras) = (MessageReader<ReceiverMessage>(), [String]())
      while let message = try? await reader.next(from: stream, reporter: nil), message != .done {
        if case .extra(let extra) = message { extras.append("\(extra.path)") }
        guard message == .extrasEnd else { continue }
        try await stream.write(verdict)
        stream.finish()
      }
      stream.finish()
      await received
      return extras
    }
    for place in ["to/other", "to/.nearby-trash/t", "outside"] {
      #expect(try disk.tree(place) == ["secret": "x"])
    }
    return (side, extras)
  }

  static let honest: [[UInt8]] = [whole(0, "d"), whole(1, "e", depth: 1)]

  @Test func onlyTheOfferedFolderIsListedAndEmptied() async throws {
    let (side, extras) = try await play(Self.honest)
    #expect(try extras == ["extra", "way"] && side.summary.count(of: .removed) == 2)
    #expect(try disk.tree("to/d") == ["e": "/"])
  }

  @Test func aLinkThatIsClaimedAsAFolderIsNotFollowed() async throws {
    #expect(try await play([Self.whole(0, "d"), Self.whole(1, "way", depth: 1)]).extras == ["extra"])
    #expect(try disk.tree("to/d") == ["way": "/"])
  }

  @Test(arguments: ["other", "..", ".nearby-trash", ".Nearby-Trash. ", ".nearby-tra\u{17F}h"], [0, 1])
  func noOtherFolderCanBeNamed(name: String, depth: Int) async throws {
    guard (name, depth) != ("other", 1) else { return }
    let (side, extras) = try await play([Self.whole(0, "d"), Self.whole(1, name, depth: depth)])
    #expect(try side.error?.code == .protocolViolation && extras == [] && disk.status("to/d/extra") != nil)
  }

  @Test(arguments: [Offer.Intent.save, .update, .check])
  func otherIntentsListAndRemoveNothing(intent: Offer.Intent) async throws {
    let (side, extras) = try await play(Self.honest, as: intent, allowing: intent)
    #expect(side.error == nil && extras == [])
    for asked in [Offer.Intent.mirror, .preview] {
      let (side, extras) = try await play(Self.honest, as: asked, allowing: intent)
      #expect(side.error?.code == .declined && extras == [])
    }
    #expect(try disk.status("to/d/extra") != nil)
  }

  @Test func nothingGoesWithoutAWholeListAndTheSendersLastWord() async throws {
    #expect(try await play(Self.honest, verdict: []).side.error?.code == .protocolViolation)
    #expect(
      try await play(Self.honest, verdict: [.keep([2]), .release(.all)]).side.error?.code
        == .protocolViolation)
    #expect(try await play(Self.honest, folders: 3).side.error?.code == .protocolViolation)
    #expect(try await play(Self.honest, as: .preview, allowing: .preview).extras == ["extra", "way"])
    #expect(try await play([Self.whole(0, "d")], folders: 1).extras == [])
    #expect(try await play([Script.entry(0, "d", .folder), Self.whole(1, "e", depth: 1)]).extras == [])
    #expect(try disk.tree("to/d") == ["extra": "x", "way": "-> ../../outside", "e": "/"])
  }

  @Test func aSecondRunMayLeaveNothingOut() throws {
    let offer = Offer(names: [try FileName("d")], fileCount: 1, folderCount: 1, byteCount: 0, intent: .mirror)
    let entries = try [Entry.Kind.folder, .link(target: "x")].enumerated().map {
      Entry(
        index: $0, depth: $0, name: try FileName("d"), kind: $1,
        attributes: Attributes(permissions: 0, modified: nil))
    }
    let history = Audit.History()
    func run(_ count: Int) throws {
      var audit = try Audit(offer: offer, sizeLimit: nil, history: history)
      for message in [.start(.init(secret: []))] + entries.prefix(count).map(SenderMessage.entry) + [.finish]
      {
        try audit.admit(message)
      }
    }
    try run(2)
    #expect(throws: Violation.self) { try run(1) }
    try run(2)
  }

  static let replies: [String: (Offer.Intent, ReceiverMessage)] = [
    "an unchanged folder": (.mirror, .unchanged(0..<1)),
    "an unchanged file past the end": (.mirror, .unchanged(2..<3)),
    "an extra in an update": (
      .update, .extra(Extra(folder: 0, path: try! RelativePath("x"), isFolder: false))
    ),
    "an extra in a link": (.mirror, .extra(Extra(folder: 1, path: try! RelativePath("x"), isFolder: false))),
    "an extra in nothing": (.mirror, .extra(Extra(folder: 2, path: try! RelativePath("x"), isFolder: false))),
    "a removal unasked": (
      .mirror,
      .extraResult(Extra(folder: 0, path: try! RelativePath("x"), isFolder: false), Outcome(.removed))
    ),
  ]

  @Test(arguments: replies.keys.sorted())
  func aReceiverThatSpeaksOutOfTurnIsStopped(reply: String) async throws {
    try disk.link("from/d/link", to: "..")
    let source = try await disk.source("d")
    try await Pair.with { pair in
      let side = Side()
      async let sent: Void = side.run {
        var options = OutgoingTransfer.Options()
        options.intent = Self.replies[reply]!.0
        return try await pair.sending.send(source, to: pair.receiver, options: options)
      }
      let stream = try await pair.nextRequest().stream
      try await stream.write(ReceiverMessage.accept(.init(answersFirst: true)).encoded)
      var reader = MessageReader<SenderMessage>()
      while try await reader.next(from: stream, reporter: nil).kind != .finish {}
      try await stream.write(Self.replies[reply]!.1.encoded)
      await sent
      #expect(side.error?.code == .protocolViolation)
    }
  }
}
