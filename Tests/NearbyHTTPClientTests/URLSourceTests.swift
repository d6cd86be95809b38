import Nearby
import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

@Suite(.timeLimit(.minutes(2))) struct URLSourceTests {
  private static let bytes: [UInt8] = sample(3_000_000)

  /// Serves `bytes` as a static file server does. With `limit`, every response breaks after that many.
  private static func serveFile(
    _ request: ScriptedServer.Request, _ caller: ScriptedServer.Caller, tag: String = "\"1\"",
    limit: Int = .max
  ) async throws {
    let asked = request.headers["range"].flatMap { Int($0.filter(\.isNumber)) }
    let start = request.headers["if-range"] == tag ? asked : nil
    let rest = bytes.dropFirst(start ?? 0)
    let headers = [
      "ETag: \(tag)", "Accept-Ranges: bytes", "Last-Modified: Sun, 09 Sep 2001 01:46:40 GMT",
      "Content-Length: \(rest.count)",
    ]
    let range = start.map { ["Content-Range: bytes \($0)-\(bytes.count - 1)/\(bytes.count)"] } ?? []
    try await caller.sendHead(start == nil ? 200 : 206, headers + range)
    try await caller.send(rest.prefix(limit))
    if rest.count > limit { throw ScriptedServer.HangUp() }
  }

  private func read(_ source: Source, from start: UInt64 = 0) async throws -> [UInt8] {
    var cursor = SourceCursor(source.manifest)
    let (reader, buffer) = (try await cursor.open(0), Buffer(capacity: 100_000))
    var all: [UInt8] = []
    while case let count = try await reader.read(into: buffer.bytes, at: start + UInt64(all.count)), count > 0
    {
      all += buffer[0..<count]
    }
    try await reader.checkUnchanged()
    return all
  }

  @Test func aFileBehindARedirectIsRepeatable() async throws {
    try await ScriptedServer.run { request, caller in
      guard request.target == "/real" else {
        return try await caller.reply(302, ["Location: /real"], body: [1])
      }
      try await Self.serveFile(request, caller)
    } during: { server in
      let source = try await Source([.url(server.url("/a/caf%C3%A9.bin?key=1"))])
      let offer = source.makeOffer()
      #expect(offer.names.map(\.description) == ["café.bin"])
      #expect(offer.byteCount == 3_000_000 && offer.isResumable)
      #expect(source.manifest.entry(at: 0).attributes.modified == Timestamp(seconds: 1_000_000_000))
      #expect(try await read(source) == Self.bytes)
      #expect(try await read(source, from: 2_000_001) == Array(Self.bytes[2_000_001...]))
      #expect(server.requests.last?.headers["range"] == "bytes=2000001-")
    }
  }

  @Test func itReachesAPeer() async throws {
    let (from, to, received) = (try LocalPeer(name: "a"), try LocalPeer(name: "b"), Locked<[UInt8]>([]))
    func transfer(_ source: Source, on sending: Session, _ receiving: Session) async throws {
      async let summary = sending.send(source, to: to.peer)
      let request = try #require(await receiving.transferRequests.first { _ in true })
      let sink: IncomingTransfer.Sink = { bytes in received.withLock { $0 += bytes } }
      _ = try await IncomingTransfer(accepting: request.offer, from: from.peer, writingTo: sink).run(request)
      #expect(try await summary.isComplete)
    }
    try await ScriptedServer.run { request, caller in
      try await Self.serveFile(request, caller, limit: 700_000)
    } during: { server in
      let source = try await Source([.url(server.url())])
      let hidden = AdvertiserOptions(isVisible: false)
      try await withAdvertiser(to, serviceType: ServiceType("test"), options: hidden) { advertiser in
        try await withSession(to) { receiving in
          try await withSession(from) { sending in
            let address = PeerAddress(host: "127.0.0.1", port: advertiser.port)!
            async let invited = sending.invite(Destination(addresses: [address]))
            try await advertiser.invitations.first { _ in true }?.accept(into: receiving)
            _ = try await invited
            try await transfer(source, on: sending, receiving)
          }
        }
      }
    }
    #expect(received.withLock { $0 } == Self.bytes)
  }

  @Test func aBrokenDownloadGoesOnWhereItWas() async throws {
    try await ScriptedServer.run { request, caller in
      try await Self.serveFile(request, caller, limit: 700_000)
    } during: { server in
      let source = try await Source([.url(server.url())])
      #expect(try await read(source) == Self.bytes)
    }
  }

  @Test func aServerThatIgnoresRangesStillGivesTheRightBytes() async throws {
    try await ScriptedServer.run { _, caller in
      try await caller.reply(200, ["ETag: \"1\"", "Accept-Ranges: bytes"], body: Self.bytes)
    } during: { server in
      let source = try await Source([.url(server.url())])
      #expect(try await read(source, from: 2_500_000) == Array(Self.bytes[2_500_000...]))
    }
  }

  @Test(arguments: [0, 1000] as [UInt64]) func aResourceThatChangesIsReported(offset: UInt64) async throws {
    try await ScriptedServer.run { request, caller in
      try await Self.serveFile(request, caller, tag: "\"\(request.connection)\"")
    } during: { server in
      let source = try await Source([.url(server.url())])
      let problem = await #expect(throws: SourceProblem.self) { try await read(source, from: offset) }
      #expect(problem?.description == SourceProblem.changed.description)
    }
  }

  @Test(arguments: [
    (["ETag: W/\"1\"", "Accept-Ranges: bytes"], false), (["ETag: \"1\""], false),
    (["Accept-Ranges: bytes"], false),
    (
      ["Accept-Ranges: bytes", "Last-Modified: 9 Sep 2001 01:46:40 GMT", "Date: 9 Sep 2001 01:46:40 GMT"],
      false
    ),
    (
      ["Accept-Ranges: bytes", "Last-Modified: 9 Sep 2001 01:46:40 GMT", "Date: 9 Sep 2001 01:46:41 GMT"],
      true
    ),
  ])
  func onlyRangesAndAStrongValidatorMakeItResumable(headers: [String], isResumable: Bool) async throws {
    try await ScriptedServer.run { _, caller in
      try await caller.reply(200, headers, body: [1, 2, 3])
    } during: { server in
      let source = try await Source([.url(server.url())])
      #expect(source.makeOffer().isResumable == isResumable)
      #expect(try await read(source) == [1, 2, 3])
      #expect(server.requests.count == (isResumable ? 2 : 1))
    }
  }

  @Test(arguments: [true, false]) func anUnknownLengthEndsOnlyWithItsLastChunk(isWhole: Bool) async throws {
    try await ScriptedServer.run { _, caller in
      try await caller.sendHead(200, ["Transfer-Encoding: chunked"])
      try await caller.send("2\r\nhi\r\n\(isWhole ? "0\r\n\r\n" : "")".utf8)
      throw ScriptedServer.HangUp()
    } during: { server in
      let source = try await Source([.url(server.url(), named: FileName("greeting"))])
      #expect(source.makeOffer().byteCount == nil)
      #expect((try? await read(source)) == (isWhole ? Array("hi".utf8) : nil))
    }
  }

  @Test(arguments: ["/missing", "/loop", "/local"]) func whatCannotBeFetchedIsUnreadable(target: String)
    async throws
  {
    try await ScriptedServer.run { request, caller in
      let location = ["/loop": "/loop", "/local": "file://\(#filePath)"][request.target]
      try await caller.reply(location == nil ? 404 : 302, location.map { ["Location: \($0)"] } ?? [])
    } during: { server in
      let error = await #expect(throws: NearbyError.self) { try await Source.Item.url(server.url(target)) }
      #expect(error?.code == .unreadableSource)
    }
  }

  @Test(arguments: ["", "file://\(#filePath)", "/tmp/a", "http://", "http://a b/", "http://127.0.0.1\0/"])
  func onlyWebURLsAreTaken(url: String) async {
    #expect(
      await #expect(throws: NearbyError.self) { try await Source.Item.url(url) }?.code == .invalidArgument)
  }

  @Test(arguments: [
    ("http://h", "download"), ("http://h/?a/b", "download"), ("http://h/a/b/#c/d", "b"),
    ("http://h/%2e%2E", "download"), ("http://h/a%2Fb", "download"), ("http://h/100%", "100%"),
    ("http://h/a%20b%zz", "a b%zz"),
  ])
  func theNameComesFromThePath(url: String, name: String) {
    #expect(FileName(endOf: url).description == name)
  }
}
