import Glibc
import NearbySystem

/// The yardstick: blocking sockets on threads of their own, unencrypted, with one connection for messages and
/// another for bulk.
struct PlainTCP: Contender {
  struct Listener: Sendable {
    let socket: Socket

    init() throws { socket = try .bound(.tcp, port: 0) }

    var port: UInt16 { socket.localAddress?.port ?? 0 }
  }

  private let messages: Descriptor
  private let bulk: Descriptor

  init(accepting listener: Listener) async throws {
    var accepted: [Descriptor] = []
    while accepted.count < 2 {
      try await Poller.wait(for: .readable, on: listener.socket.descriptor)
      if let socket = try listener.socket.accept()?.socket { accepted.append(try Self.blocking(socket)) }
    }
    (messages, bulk) = (accepted[0], accepted[1])
  }

  static func serve(dialling port: UInt16) throws {
    for size in [MessageBench.message.count, MessageBench.bulkSize] {
      let connection = try blocking(.connecting(to: SocketAddress(host: "127.0.0.1", port: port)!))
      try startThread(named: "plain") {
        let buffer = Buffer(capacity: MessageBench.chunkSize)
        while (try? read(size, from: connection, into: buffer)) != nil {
          try? connection.write(MessageBench.message)
        }
      }
    }
  }

  func timeRoundTrips(while goesOn: @Sendable (Int) -> Bool) async throws -> [Double] {
    try await withOwnThread(named: "plain") {
      let buffer = Buffer(capacity: MessageBench.message.count)
      var times: [Double] = []
      repeat {
        let start = ContinuousClock.now
        try messages.write(MessageBench.message)
        try Self.read(buffer.capacity, from: messages, into: buffer)
        times.append(start.duration(to: .now) / .microseconds(1))
      } while goesOn(times.count)
      return times
    }
  }

  func sendBulk() async throws {
    try await withOwnThread(named: "plain") {
      let chunk = [UInt8](repeating: 2, count: MessageBench.chunkSize)
      for _ in 0..<MessageBench.bulkSize / chunk.count { try bulk.write(chunk) }
      try Self.read(
        MessageBench.message.count, from: bulk, into: Buffer(capacity: MessageBench.message.count))
    }
  }

  private static func read(_ size: Int, from connection: Descriptor, into buffer: Buffer) throws {
    var left = size
    while left > 0 {
      let count = try connection.read(into: buffer[0..<min(left, buffer.capacity)])
      guard count > 0 else { throw CancellationError() }
      left -= count
    }
  }

  private static func blocking(_ socket: Socket) throws -> Descriptor {
    try socket.favourLatency(unsentLimit: Int(Int32.max))
    guard fcntl(socket.descriptor.raw, F_SETFL, 0) == 0 else {
      throw SystemError("fcntl", .init(rawValue: errno))
    }
    return socket.descriptor
  }
}
