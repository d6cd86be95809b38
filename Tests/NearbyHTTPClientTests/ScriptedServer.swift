import Glibc
import NearbySystem
import Testing

/// A loopback server whose every byte the test writes, so that it can also break the rules.
final class ScriptedServer: Sendable {
  struct Request: Sendable {
    let target: String
    let headers: [String: String]
    /// Counts from 0, in the order of arrival.
    let connection: Int
  }

  /// One connection, from the server's side.
  final class Caller {
    private let socket: Socket
    private var unread: [UInt8] = []

    init(_ socket: Socket) { self.socket = socket }

    func send(_ bytes: some Collection<UInt8>) async throws {
      var rest = Array(bytes)[...]
      while !rest.isEmpty {
        if let count = try rest.withUnsafeBytes({ try socket.send($0) }) {
          rest = rest.dropFirst(count)
        } else {
          try await Poller.wait(for: .writable, on: socket.descriptor)
        }
      }
    }

    func sendHead(_ status: Int, _ headers: [String]) async throws {
      try await send((["HTTP/1.1 \(status) Status"] + headers + ["", ""]).joined(separator: "\r\n").utf8)
    }

    func reply(_ status: Int = 200, _ headers: [String] = [], body: some Collection<UInt8> = []) async throws
    {
      try await sendHead(status, headers + ["Content-Length: \(body.count)"])
      try await send(body)
    }

    func receive(_ count: Int) async throws -> [UInt8] {
      while unread.count < count { try await fill() }
      defer { unread.removeFirst(count) }
      return Array(unread.prefix(count))
    }

    /// Returns when the client has closed the connection.
    func hangUpOfClient() async { while (try? await fill()) != nil {} }

    fileprivate func line() async throws -> String {
      while !unread.contains(10) { try await fill() }
      return String(decoding: try await receive(unread.firstIndex(of: 10)! + 1).dropLast(2), as: UTF8.self)
    }

    private func fill() async throws {
      let buffer = Buffer(capacity: 1 << 18)
      while true {
        if let count = try socket.receive(into: buffer.bytes) {
          guard count > 0 else { throw HangUp() }
          unread += buffer[0..<count]
          return
        }
        try await Poller.wait(for: .readable, on: socket.descriptor)
      }
    }
  }

  /// Throw it to close the connection.
  struct HangUp: Error {}

  typealias Script = @Sendable (Request, Caller) async throws -> Void

  private let listener: Socket
  private let log: Locked<[Request]> = Locked([])

  private init() throws {
    listener = try Socket(.tcp, .ipv4)
    try listener.bind(to: SocketAddress(host: "127.0.0.1", port: 0)!)
    try #require(listen(listener.descriptor.raw, 16) == 0)
  }

  var requests: [Request] { log.withLock { $0 } }

  func url(_ target: String = "/") -> String { "http://127.0.0.1:\(listener.localAddress!.port)\(target)" }

  static func run<Value>(_ script: @escaping Script, during body: (ScriptedServer) async throws -> Value)
    async throws -> Value
  {
    let server = try ScriptedServer()
    return try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask { try await server.serve(script) }
      defer { group.cancelAll() }
      return try await body(server)
    }
  }

  private func serve(_ script: @escaping Script) async throws {
    try await withThrowingDiscardingTaskGroup { group in
      for number in 0... {
        var socket = try listener.accept()?.socket
        while socket == nil {
          try await Poller.wait(for: .readable, on: listener.descriptor)
          socket = try listener.accept()?.socket
        }
        group.addTask { [socket] in try? await self.converse(over: socket!, number: number, script) }
      }
    }
  }

  private func converse(over socket: Socket, number: Int, _ script: Script) async throws {
    defer { socket.finishSending() }
    let caller = Caller(socket)
    while true {
      let target = String(try await caller.line().split(separator: " ")[1])
      var headers: [String: String] = [:]
      while case let parts = try await caller.line().split(separator: ":", maxSplits: 1), parts.count == 2 {
        headers[parts[0].lowercased()] = String(parts[1].dropFirst())
      }
      let request = Request(target: target, headers: headers, connection: number)
      log.withLock { $0.append(request) }
      try await script(request, caller)
    }
  }
}

/// Bytes in which no offset looks like another.
func sample(_ count: Int) -> [UInt8] {
  let period = (0..<65_521).map { UInt8(truncatingIfNeeded: ($0 &* $0) >> 3) }
  return Array(repeatElement(period, count: count / period.count + 1).reduce(into: [], +=).prefix(count))
}
