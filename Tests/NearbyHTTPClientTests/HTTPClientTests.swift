import NearbySystem
import Testing

@testable import NearbyHTTPClient

@Suite(.timeLimit(.minutes(2))) struct HTTPClientTests {
  private func failure(_ body: () async throws -> Void) async -> HTTPClientError.Kind? {
    await #expect(throws: HTTPClientError.self) { try await body() }?.kind
  }

  private func get(_ url: String, _ options: HTTPClient.Options = HTTPClient.Options()) async throws {
    _ = try await HTTPClient(options).send(HTTPClientRequest(url), limit: 100)
  }

  @Test func requestsShareOneConnection() async throws {
    try await ScriptedServer.run { request, caller in
      let body = try await caller.receive(Int(request.headers["content-length"] ?? "0")!)
      try await caller.sendHead(100, [])
      try await caller.reply(201, ["X-Mark:  \(request.target) "], body: body)
    } during: { server in
      let client = try HTTPClient()
      for bytes in [[], [0, 1, 0], sample(300_000)] {
        let (response, body) = try await client.send(
          HTTPClientRequest(server.url("/echo"), body: .bytes(bytes)), limit: 300_000)
        #expect(response.status == 201 && response.headers["x-mark"] == "/echo")
        #expect(body == bytes)
      }
      #expect(server.requests.map(\.connection) == [0, 0, 0])
    }
  }

  @Test(arguments: [0, 1, 5_000_000]) func bodiesStreamBothWays(size: Int) async throws {
    let bytes = sample(size)
    try await ScriptedServer.run { _, caller in
      try await caller.reply(body: caller.receive(size))
    } during: { server in
      let exchange = try HTTPClient().start(
        HTTPClientRequest(server.url(), body: .streamed(length: UInt64(size))))
      let buffer = Buffer(capacity: 200_000)
      for start in stride(from: 0, to: size, by: buffer.capacity) {
        let piece = bytes[start...].prefix(buffer.capacity)
        piece.withUnsafeBytes { buffer.bytes.copyMemory(from: $0) }
        #expect(try await exchange.write(UnsafeRawBufferPointer(buffer[0..<piece.count])))
      }
      #expect(try await exchange.response().length == UInt64(size))
      #expect(try await exchange.body(limit: size) == bytes)
      #expect(server.requests[0].headers["transfer-encoding"] == nil)
    }
  }

  @Test func anEarlyRefusalEndsAnUpload() async throws {
    try await ScriptedServer.run { _, caller in
      try await caller.reply(403)
      await caller.hangUpOfClient()
    } during: { server in
      let exchange = try HTTPClient().start(HTTPClientRequest(server.url(), body: .streamed(length: 1 << 40)))
      let buffer = Buffer(capacity: 1 << 16)
      buffer.bytes.initializeMemory(as: UInt8.self, repeating: 0)
      while try await exchange.write(UnsafeRawBufferPointer(buffer.bytes)) {}
      #expect(try await exchange.response().status == 403)
    }
  }

  @Test func cancellingClosesTheConnection() async throws {
    let (arrived, closed) = (Promise<Void>(), Promise<Void>())
    try await ScriptedServer.run { _, caller in
      arrived.succeed(())
      await caller.hangUpOfClient()
      closed.succeed(())
    } during: { server in
      let request = Task { try await get(server.url()) }
      try await arrived.value
      request.cancel()
      await #expect(throws: CancellationError.self) { try await request.value }
      try await closed.value
    }
  }

  @Test func eachFailureHasItsKind() async throws {
    let gone = try await ScriptedServer.run { request, caller in
      switch request.target {
      case "/cut":
        try await caller.sendHead(200, ["Content-Length: 10"])
        throw ScriptedServer.HangUp()
      case "/long": try await caller.reply(body: sample(101))
      case "/headers": try await caller.reply(200, Array(repeating: "X: 0123456789", count: 18_000))
      default: await caller.hangUpOfClient()
      }
    } during: { server in
      #expect(await failure { try await get(server.url("/cut")) } == .interrupted)
      #expect(await failure { try await get(server.url("/long")) } == .badResponse)
      #expect(await failure { try await get(server.url("/headers")) } == .badResponse)
      let silent = HTTPClientRequest(server.url(), patience: .milliseconds(50))
      #expect(await failure { _ = try await HTTPClient().send(silent, limit: 0) } == .timedOut)
      let split = HTTPClientRequest(server.url(), headers: ["X": "a\r\nY: b"])
      #expect(await failure { _ = try HTTPClient().start(split) } == .invalidRequest)
      // A port that is bound and not listening refuses, and no other test can take it.
      let socket = try Socket(.tcp, .ipv4)
      try socket.bind(to: SocketAddress(host: "127.0.0.1", port: 0)!)
      return socket
    }
    #expect(await failure { try await get("http://\(gone.localAddress!)") } == .unreachable)
    withExtendedLifetime(gone) {}
  }

  @Test func aPinnedClientSendsNothingInTheClear() async throws {
    try await ScriptedServer.run { _, caller in
      try await caller.reply()
    } during: { server in
      var options = HTTPClient.Options()
      options.trust = .pinned(sample(32))
      #expect(await failure { try await get(server.url(), options) } == .untrusted)
      #expect(server.requests.isEmpty)
    }
  }

  @Test func aRedirectIsAnAnswerUnlessFollowingIsAskedFor() async throws {
    try await ScriptedServer.run { _, caller in
      try await caller.reply(307, ["Location: /elsewhere"])
    } during: { server in
      let (response, _) = try await HTTPClient().send(HTTPClientRequest(server.url()), limit: 0)
      #expect(response.status == 307)
      #expect(server.requests.count == 1)
    }
  }

  @Test func aMissingLibraryNamesItsPackage() {
    let error = #expect(throws: HTTPClientError.self) { try CurlLibrary.load("libcurl.so.0").get() }
    #expect(error?.kind == .unavailable && error?.description.hasSuffix("libcurl4") == true)
  }
}

extension HTTPClient {
  /// Makes a request whose response is small. A body of more than `limit` bytes is an error.
  fileprivate func send(
    _ request: HTTPClientRequest, limit: Int
  ) async throws -> (response: HTTPClientResponse, body: [UInt8]) {
    let exchange = try start(request)
    return (try await exchange.response(), try await exchange.body(limit: limit))
  }
}
