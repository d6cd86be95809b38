import Foundation
import Nearby
import NearbyHTTPServer
import NearbySystem
import Testing

/// A client that sends exactly what it is given.
private struct RawClient {
  let socket: Socket

  init(_ server: HTTPServer, sending text: String) async throws {
    socket = try Socket.connecting(to: SocketAddress(host: "127.0.0.1", port: server.port)!)
    try await send(text)
  }

  /// It waits only when it has to: on a busy machine, a wait can outlast a server's idle time.
  func send(_ text: String) async throws {
    var rest = Array(text.utf8)[...]
    while !rest.isEmpty {
      rest = rest.dropFirst(try rest.withUnsafeBytes { try socket.send($0) } ?? 0)
      if !rest.isEmpty { try await Poller.wait(for: .writable, on: socket.descriptor) }
    }
  }

  /// All that arrives before the server closes the connection.
  func rest() async throws -> String {
    let buffer = Buffer(capacity: 1 << 16)
    var bytes: [UInt8] = []
    while true {
      try await Poller.wait(for: .readable, on: socket.descriptor)
      guard let count = try socket.receive(into: buffer.bytes) else { continue }
      if count == 0 { return String(decoding: bytes, as: UTF8.self) }
      bytes += buffer[0..<count]
    }
  }
}

@Suite(.timeLimit(.minutes(2))) struct HTTPServerTests {
  private func server(idleSeconds: UInt32 = 100) throws -> HTTPServer {
    var options = HTTPServerOptions(address: SocketAddress(host: "127.0.0.1", port: 0))
    options.idleSeconds = idleSeconds
    return try HTTPServer(options)
  }

  private func answer(to request: String, from handler: @escaping HTTPHandler) async throws -> String {
    let server = try server()
    return try await server.serve(handler) { try await RawClient(server, sending: request).rest() }
  }

  private func head(_ line: String, _ headers: String...) -> String {
    (["\(line) HTTP/1.1", "Host: h", "Connection: close"] + headers + ["", ""]).joined(separator: "\r\n")
  }

  @Test func escapesAreDecodedAfterThePathIsSplit() async throws {
    let answer = try await answer(to: head("GET /a%2Fb/%00%e9%/?k=1+%26%2B", "X-A: 1", "x-a: 2")) { request in
      #expect(request.segments == [[97, 47, 98], [0, 0xE9, 37], []])
      #expect(request.query("k") == "1 &+")
      #expect(request.header("X-a") == "1, 2")
      return HTTPResponse(418, text: request.client.host)
    }
    #expect(answer.hasPrefix("HTTP/1.1 418") && answer.hasSuffix("\r\n\r\n127.0.0.1\n"))
  }

  @Test func bodiesArriveInEitherFramingAndUnreadOnesKeepTheConnection() async throws {
    let large = String(repeating: "0123456789", count: 100_000)
    let requests = [
      "PUT /unread HTTP/1.1\r\nHost: h\r\nContent-Length: 1000000\r\n\r\n" + large,
      "PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 1000000\r\n\r\n" + large,
      head("PUT /", "Transfer-Encoding: chunked") + "1\r\n0\r\nf423f\r\n\(large.dropFirst())\r\n0\r\n\r\n",
    ]
    let answers = try await answer(to: requests.joined()) { request in
      guard request.path != "/unread" else { return HTTPResponse(403) }
      return HTTPResponse((try? await request.body(limit: 1_000_000)) == Array(large.utf8) ? 201 : 500)
    }
    #expect(
      answers.components(separatedBy: "HTTP/1.1 ").dropFirst().map { $0.prefix(3) } == ["403", "201", "201"])
  }

  @Test func aRefusalSparesAWaitingClientItsUpload() async throws {
    let request = head("PUT /", "Content-Length: 9", "Expect: 100-continue")
    #expect(try await answer(to: request) { _ in HTTPResponse(403) }.hasPrefix("HTTP/1.1 403"))
  }

  @Test(arguments: [true, false])
  func onlyAWholeStreamGetsItsLastChunk(isWhole: Bool) async throws {
    let body = HTTPResponse.Body.stream(length: nil) { write in
      let start: StaticString = "start"
      try await write(UnsafeRawBufferPointer(start: start.utf8Start, count: 5))
      if !isWhole { throw CancellationError() }
    }
    let answer = try await answer(to: head("GET /")) { _ in HTTPResponse(body: body) }
    #expect(answer.hasSuffix(isWhole ? "start\r\n0\r\n\r\n" : "start\r\n"))
  }

  @Test func noHeaderCanHoldALineBreak() async throws {
    #expect(try await answer(to: head("GET /")) { _ in HTTPResponse(headers: ["A": "1\r\nB: 2"]) } == "")
  }

  @Test func aHandlerIsCancelledWhenItsClientHangsUpOrTheServerStops() async throws {
    let (server, waiting) = (try server(), Monitor(0))
    let handler: HTTPHandler = { _ in
      waiting.update { $0 += 1 }
      try? await Promise<Void>().value
      waiting.update { $0 -= 1 }
      return HTTPResponse(503)
    }
    let staying = try await server.serve(handler) {
      let leaving = try await RawClient(server, sending: head("GET /"))
      let staying = try await RawClient(server, sending: head("GET /"))
      try await waiting.waitUntil { $0 == 2 }
      try leaving.socket.descriptor.close()
      try await waiting.waitUntil { $0 == 1 }
      return staying
    }
    #expect(waiting.read { $0 } == 0)
    _ = try await staying.rest()
  }

  @Test func aSilentClientIsDroppedButNotOneThatWaitsForItsHandler() async throws {
    let (server, hasBegun, hasIdled) = (try server(idleSeconds: 2), Promise<Void>(), Promise<Void>())
    let handler: HTTPHandler = { request in
      hasBegun.succeed(())
      try? await hasIdled.value
      return HTTPResponse((try? await request.body(limit: 1 << 20).count) == 4 ? 201 : 500)
    }
    try await server.serve(handler) {
      let patient = try await RawClient(server, sending: head("PUT /", "Content-Length: 4") + "12")
      try await hasBegun.value
      try await patient.send("34")
      #expect(try await RawClient(server, sending: "GET / HT").rest() == "")
      hasIdled.succeed(())
      #expect(try await patient.rest().hasPrefix("HTTP/1.1 201"))
    }
  }

  @Test func aBusyPortHasItsOwnError() throws {
    let first = try server()
    let options = HTTPServerOptions(port: first.port, address: SocketAddress(host: "127.0.0.1", port: 0))
    let error = #expect(throws: NearbyError.self) { try HTTPServer(options) }
    #expect(error?.code == .portInUse)
    withExtendedLifetime(first) {}
  }
}
