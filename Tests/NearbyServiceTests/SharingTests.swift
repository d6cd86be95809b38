import FoundationEssentials
import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbyService
@testable import NearbySource
@testable import NearbyTransfer

/// A temporary folder, removed with the last reference.
private final class Disk: Sendable {
  let root = "/tmp/nearby-test-\([UInt8].random(count: 8).hex)"

  init(_ files: [String: String]) throws {
    for (path, text) in files {
      _ = try Folder.making(BytePath(self[path]).parent)
      try text.write(toFile: self[path], atomically: false, encoding: .utf8)
    }
  }

  deinit { try? FileManager.default.removeItem(atPath: root) }

  subscript(path: String) -> String { "\(root)/\(path)" }

  func link(_ path: String, to target: String) throws {
    try Folder.current.createLink(BytePath(self[path]), to: BytePath(self[target]))
  }

  func texts(in folder: String) throws -> [String: String] {
    try FileManager.default.subpathsOfDirectory(atPath: self[folder]).reduce(into: [:]) {
      $0[$1] = try? String(contentsOfFile: self["\(folder)/\($1)"], encoding: .utf8)
    }
  }
}

private let ofTwo = SessionOptions(maximumPeers: 2)
/// Discovery stays off the machine's networks.
private let loopback = DiscoveryOptions(interfaces: ["lo"])

/// A scripted fetcher against the real sharer.
@Suite(.timeLimit(.minutes(1))) struct SharerTests {
  private let disk = try! Disk([
    "films/old/b": "public", "films/x.tmp": "SECRET", "films/.nearby-partial/p": "SECRET",
    "films/settings/config": "SECRET", "outside/b": "SECRET",
  ])

  /// Shares `films`, and runs `body` with the sharer's address.
  private func sharing(
    _ others: Receiver.StrangerPolicy = .accept, ask: Receiver.Asker? = nil,
    _ body: (PeerAddress) async throws -> Void
  ) async throws {
    var options = Sharer.Options()
    (options.port, options.others, options.discovery) = (0, others, loopback)
    options.selection.exclusions = ["*.tmp"]
    let device = try await LocalDevice(name: "attic", settingsFolder: LocalPath(disk["films/settings"]))
    let sharer = try await Sharer(device, sharing: [LocalPath(disk["films"])], options: options)
    let port = Promise<UInt16>()
    try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask {
        try await sharer.run(askers: ask.map { [$0] } ?? []) {
          if case .listening(let endpoint) = $0 { port.succeed(endpoint.port) }
        }
      }
      defer { group.cancelAll() }
      try await body(PeerAddress(host: "127.0.0.1", port: try await port.value)!)
    }
  }

  /// Asks for a path that no fetcher of ours would let through.
  private func asking(
    for path: String, lists: Bool, at address: PeerAddress, _ body: (ByteStream, Session) async throws -> Void
  ) async throws {
    try await withSession(LocalPeer(name: "prowler", identity: Identity()), options: ofTwo) { session in
      let peer = try await session.invite(Destination(addresses: [address]), context: [10, 1, 65])
      let stream = try await session.openStream(named: "", to: peer, channel: "nearby.share")
      try await stream.write(
        Offer().wireForm + [25, UInt8(path.utf8.count)] + path.utf8 + (lists ? [26, 0] : []))
      stream.finish()
      try await body(stream, session)
    }
  }

  @Test(arguments: [true, false])
  func noPathLeadsOut(lists: Bool) async throws {
    try disk.link("films/door", to: "outside")
    try FileManager.default.linkItem(atPath: disk["films/settings/config"], toPath: disk["films/twin"])
    let malformed = [
      "..", "films/..", "films/../outside/b", disk["outside/b"], "films//old", "films/./old", "",
      "films/old\0",
      "films/.nearby-partial/p",
    ]
    let hidden = [
      "outside", "films/door/b", "films/x.tmp", "films/settings", "films/settings/identity", "films/twin",
      "films/old/b/c", "films/missing",
    ]
    try await sharing { address in
      for path in malformed + hidden {
        try await asking(for: path, lists: lists, at: address) { stream, _ in
          let error = await #expect(throws: NearbyError.self) { try await stream.read() }
          let reason = error?.cause as? NearbyError
          #expect(reason?.code == (hidden.contains(path) ? .notShared : .protocolViolation), "\(path)")
          if hidden.contains(path) { #expect(reason?.message == "'\(path)' is not shared") }
        }
      }
      try await asking(for: "films/old", lists: lists, at: address) { stream, _ in
        let answer = try await stream.read()
        #expect((answer != nil) == lists)
      }
    }
  }

  /// The offer comes after the walk, and nothing is read before it is accepted.
  @Test(arguments: ["films", "films/old", "films/old/b", "hard link"], ["films/old/b", "films/old"])
  func whatIsSwappedAfterTheWalkIsNotRead(swapped: String, path: String) async throws {
    var kinds: [SenderMessage.Kind] = []
    try await sharing { address in
      try await asking(for: path, lists: false, at: address) { _, session in
        let request = try #require(await session.transferRequests.first { _ in true })
        let victim = swapped == "hard link" ? "films/old/b" : swapped
        try FileManager.default.moveItem(atPath: disk[victim], toPath: disk["moved"])
        try disk.link("outside/old", to: "outside")
        if swapped == "hard link" {
          try FileManager.default.linkItem(atPath: disk["outside/b"], toPath: disk[victim])
        } else {
          try disk.link(victim, to: victim.hasSuffix("/b") ? "outside/b" : "outside")
        }
        // A receiver could keep any data, whatever the sharer says of it afterwards.
        let acceptance = ReceiverMessage.accept(.init(answersFirst: false, codecs: []))
        try await request.stream.write(acceptance.encoded)
        var reader = MessageReader<SenderMessage>()
        while kinds.last != .finish {
          kinds.append(try await reader.next(from: request.stream, reporter: nil).kind)
        }
      }
    }
    #expect(kinds.contains(.entry) && !kinds.contains(.data), "\(kinds)")
  }

  @Test(arguments: ["new version", "link", "folder", "key"])
  func aChangedFileIsTriedAgainOnlyIfTheShareWouldServeIt(change: String) async throws {
    var (kinds, sent): ([SenderMessage.Kind], [UInt8]) = ([], [])
    try await sharing { address in
      try await asking(for: "films/old", lists: false, at: address) { _, session in
        let request = try #require(await session.transferRequests.first { _ in true })
        let victim = change == "folder" ? "films/old" : "films/old/b"
        try FileManager.default.moveItem(atPath: disk[victim], toPath: disk["moved"])
        switch change {
        case "link": try disk.link(victim, to: "outside/b")
        case "folder": try disk.link(victim, to: "outside")
        case "key":
          try FileManager.default.copyItem(atPath: disk["films/settings/identity"], toPath: disk[victim])
        default: try change.write(toFile: disk[victim], atomically: false, encoding: .utf8)
        }
        var acceptance = ReceiverMessage.Acceptance(answersFirst: false, codecs: [])
        acceptance.growth = 1 << 20
        try await request.stream.write(ReceiverMessage.accept(acceptance).encoded)
        var reader = MessageReader<SenderMessage>()
        while kinds.last != .finish {
          let message = try await reader.next(from: request.stream, reporter: nil)
          if case .data(_, let bytes) = message { sent += bytes }
          kinds.append(message.kind)
        }
      }
    }
    #expect(
      kinds.contains(.entry)
        && String(decoding: sent, as: UTF8.self) == (change == "new version" ? change : ""))
  }

  @Test func oneYesCoversOneRunOfAFetcher() async throws {
    let questions = Locked<[[FileName]]>([])
    let ask: Receiver.Asker = { request in
      questions.withLock { $0.append(request.offer.names) }
      return request.isReadRequest && questions.withLock(\.count) == 1 ? .accept : .decline
    }
    let identity = try Identity()
    try await sharing(.ask, ask: ask) { address in
      let attic: Recipient = "\(address)"
      try await withFetcher(LocalDevice(identity: identity)) { fetcher in
        #expect(try await fetcher.list(RelativePath("films"), at: attic).map(\.name.description) == ["old"])
        try await fetcher.fetch(from: attic, into: LocalPath(disk["in"]))
      }
      let error = await #expect(throws: NearbyError.self) {
        try await withFetcher(LocalDevice(identity: identity)) { try await $0.list(at: attic) }
      }
      #expect(error?.code == .declined)
    }
    #expect(try disk.texts(in: "in") == ["films/old/b": "public"])
    #expect(try questions.withLock { $0 } == [[FileName("films")], [FileName("films")]])
  }

  @Test func oneDeviceCannotTakeEveryPlace() async throws {
    let greedy = try LocalPeer(name: "greedy", identity: Identity())
    @Sendable func hold(_ count: Int, at address: PeerAddress) async throws {
      try await withSession(greedy, options: ofTwo) { session in
        try await session.invite(Destination(addresses: [address]), context: [10, 1, 65])
        if count > 1 { return try await hold(count - 1, at: address) }
        let error = await #expect(throws: NearbyError.self) { try await hold(1, at: address) }
        #expect(error?.peerReason == .noRoom)
        #expect(
          try await withFetcher(LocalDevice(identity: Identity())) { try await $0.list(at: "\(address)") }
            .count == 1)
      }
    }
    try await sharing { try await hold(ServiceLimits.requestsOfOneDevice, at: $0) }
  }
}

/// A scripted sharer against the real fetcher, which asks for `films/a`.
@Suite(.timeLimit(.minutes(1))) struct FetcherTests {
  private let disk = try! Disk(["in/a": "mine", "in/other": "mine", "outside/b": "mine"])

  private func failure(
    of request: @escaping @Sendable (Fetcher, Recipient) async throws -> Void,
    against script: @escaping @Sendable (ByteStream, Session) async throws -> Void
  ) async throws -> NearbyError.Code? {
    let local = try LocalPeer(name: "impostor", identity: Identity())
    let hidden = AdvertiserOptions(isVisible: false)
    return try await withAdvertiser(local, serviceType: ServiceType("test"), options: hidden) { advertiser in
      async let playing: Void = withSession(local, options: ofTwo) { session in
        let events = session.events
        try await advertiser.invitations.first { _ in true }?.accept(into: session)
        let stream = try #require(await session.incomingStreams(channel: "nearby.share").first { _ in true })
        while try await stream.read() != nil {}
        try? await script(stream, session)
        _ = await events.first { $0.state == .notConnected }
      }
      let outcome = await Result(awaiting: {
        try await withFetcher(LocalDevice(identity: Identity())) {
          try await request($0, "127.0.0.1:\(advertiser.port)")
        }
      })
      try await playing
      if case .failure(let error) = outcome { return (error as? NearbyError)?.code }
      return nil
    }
  }

  private func fetchFailure(against script: @escaping @Sendable (Session, Peer) async throws -> Void)
    async throws -> NearbyError.Code?
  {
    try await failure { [disk] in
      try await $0.fetch([RelativePath("films/a")], from: $1, into: LocalPath(disk["in"]))
    } against: { stream, session in
      stream.finish()
      try await script(session, stream.peer)
    }
  }

  @Test(arguments: [
    "honest", "another name", "one more", "nothing", "update", "check", "mirror", "folder", "text", "backup",
  ])
  func onlyWhatWasAskedForIsStored(trick: String) async throws {
    let code = try await fetchFailure { session, peer in
      var options = Sender.Options().transfer
      options.intent = ["update": .update, "check": .check, "mirror": .mirror][trick] ?? .save
      if trick == "folder" { options.folder = try RelativePath("elsewhere") }
      if trick == "backup" { options.features = .backup }
      let names = ["another name": ["other"], "one more": ["a", "z"], "nothing": []][trick] ?? ["a"]
      let items = try names.map { Source.Item.bytes(Array("theirs".utf8), named: try FileName($0)) }
      try await session.send(
        Source(items + (trick == "text" ? [.text("hi")] : [])), to: peer, options: options)
    }
    #expect(code == (trick == "honest" ? nil : .protocolViolation))
    #expect(
      try disk.texts(in: "in").filter { $0.key != "a (2)" || trick != "honest" } == [
        "a": "mine", "other": "mine",
      ])
    #expect(try (disk.texts(in: "in")["a (2)"] == "theirs") == (trick == "honest"))
  }

  private static func entry(_ index: Int, _ name: String, _ kind: Entry.Kind, depth: Int) -> [UInt8] {
    let attributes = Attributes(permissions: 0o777, modified: nil)
    let name = FileName(checked: Array(name.utf8))
    return SenderMessage.entry(
      Entry(index: index, depth: depth, name: name, kind: kind, attributes: attributes)
    )
    .encoded
  }

  @Test(arguments: ["beside", "parent", "slash", "through a link"])
  func entriesCannotLeaveAnHonestOffer(trick: String) async throws {
    let (outside, empty) = (BytePath(disk["outside"]), Entry.Kind.file(size: 0))
    let code = try await fetchFailure { session, peer in
      var offer = Offer(names: [try FileName("a")], fileCount: 2, folderCount: 1, byteCount: 0)
      offer.retryTime = ServiceLimits.retryTime
      let entries: [String: [UInt8]] = [
        "beside": Self.entry(1, "z", empty, depth: 0), "parent": Self.entry(1, "..", .folder, depth: 1),
        "slash": Self.entry(1, "../../outside/z", empty, depth: 1),
        "through a link": Self.entry(1, "door", .link(target: outside), depth: 1)
          + Self.entry(2, "z", empty, depth: 2),
      ]
      let stream = try await session.openStream(named: offer.id, to: peer, channel: OutgoingTransfer.channel)
      let start = SenderMessage.start(.init(secret: [UInt8](repeating: 7, count: Digester.secretBytes)))
      try await stream.write(
        SenderMessage.offer(offer.wireForm).encoded + start.encoded + Self.entry(0, "a", .folder, depth: 0)
          + entries[trick]!)
      while try await stream.read() != nil {}
    }
    #expect(code == .protocolViolation)
    #expect(try disk.texts(in: "outside") == ["b": "mine"])
    let held = try disk.texts(in: "in").filter { !$0.key.hasPrefix(".nearby-partial/") }
    #expect(held == ["a": "mine", "other": "mine"])
    #expect(try !FileManager.default.subpathsOfDirectory(atPath: disk.root).contains { $0.hasSuffix("z") })
  }

  @Test(arguments: [("..", 1), ("a/b", 1), ("other", 0), ("deep", 2)])
  func aListingHoldsOnlyWhatIsAtItsPath(name: String, depth: Int) async throws {
    let code = try await failure {
      _ = try await $0.list(RelativePath("films"), at: $1)
    } against: { stream, _ in
      try await stream.write(Self.entry(0, name, .folder, depth: depth) + SenderMessage.finish.encoded)
    }
    #expect(code == .protocolViolation)
  }
}
