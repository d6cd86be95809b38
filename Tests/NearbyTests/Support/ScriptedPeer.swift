import NearbySystem
import Testing

@testable import Nearby

/// A dialer that sends whatever bytes a test gives it under real TLS, and reads only when told to.
final class ScriptedPeer {
  let local: LocalPeer
  let nonce: [UInt8] = CodeExchange.makeNonce()
  private let socket: Socket
  private let tls: TLSConnection
  private let buffer: Buffer = Buffer(capacity: 64 << 10)

  init(dialling port: UInt16, as local: LocalPeer? = nil) async throws {
    self.local = try local ?? LocalPeer(name: "mallory")
    socket = try .connecting(to: PeerAddress.loopback(port).socketAddress!)
    try socket.favourLatency(unsentLimit: Limits.unsentInKernel)
    tls = try TLSConnection(self.local.tls, role: .dialer)
    while try tls.shakeHands() == nil {
      try await flush()
      try await receiveRecords()
    }
    try await flush()
  }

  /// A frame of any kind, whose header may claim any length.
  static func frame(kind: UInt8, number: UInt32 = 0, claiming length: Int? = nil, _ body: [UInt8] = [])
    -> [UInt8]
  {
    ByteWriter {
      $0.bigEndian(UInt32(kind) << 24 | UInt32(length ?? body.count))
      $0.bigEndian(number)
      $0.raw(body)
    }.bytes
  }

  var hello: Frame {
    get throws {
      .hello(Hello(from: local.peer, for: .invitation, codeShare: try CodeExchange.commitment(to: nonce)))
    }
  }

  func send(_ bytes: [UInt8]) async throws {
    try bytes.withUnsafeBytes(tls.encrypt)
    try await flush()
  }

  func send(_ frame: Frame) async throws { try await send(frame.encoded) }

  /// Trades hellos.
  func greet() async throws {
    try await send(hello)
    try await receive(.hello)
  }

  /// Goes through the whole greeting, up to an open link with `host`.
  func join(_ host: TestPeer, endpoints: SessionEndpoints = SessionEndpoints()) async throws {
    try await greet()
    try await send(.invite(Invite(endpoints: endpoints, nonce: nonce)))
    async let accepted: Void = host.nextInvitation().accept(into: host.session)
    try await receive(.accept)
    try await confirm(with: host.peer)
    try await accepted
  }

  func confirm(with host: Peer) async throws {
    if local.peer < host { try await send(.confirm) } else { try await receive(.confirm) }
  }

  /// The next frame of this kind.
  @discardableResult
  func receive(_ kind: FrameHeader.Kind) async throws -> Frame? {
    while true {
      let bits = try ByteReader.reading(await read(FrameHeader.size)) { try $0.bigEndian(UInt64.self) }
      let header = FrameHeader(bits: bits)
      let body = try await read(header.length)
      if header.kind == kind {
        return try ByteReader.reading(body) { try Frame(kind, number: header.number, body: $0) }
      }
    }
  }

  /// Why the other end closes the link.
  func goodbye() async throws -> Goodbye.Kind? {
    guard case .goodbye(let goodbye) = try await receive(.goodbye) else { return nil }
    return goodbye.kind
  }

  func exportSecret(label: String, count: Int) throws -> [UInt8] {
    try tls.exportSecret(label: label, context: [], count: count)
  }

  private func read(_ count: Int) async throws -> [UInt8] {
    var bytes = [UInt8](repeating: 0, count: count)
    var filled = 0
    while filled < count {
      let more = try bytes.withUnsafeMutableBytes { try tls.decrypt(into: $0.part(from: filled)) }
      if more == 0 { try await receiveRecords() }
      filled += more
    }
    return bytes
  }

  private func receiveRecords() async throws {
    while true {
      guard let count = try socket.receive(into: buffer.bytes) else {
        try await Poller.wait(for: .readable, on: socket.descriptor)
        continue
      }
      guard count > 0 else { throw TLSConnection.Closed() }
      tls.input = UnsafeRawBufferPointer(buffer[0..<count])
      return
    }
  }

  private func flush() async throws {
    while let bytes = tls.output.bytes(from: tls.output.start) {
      if let sent = try socket.send(bytes) {
        tls.output.release(upTo: tls.output.start + Int64(sent))
      } else {
        try await Poller.wait(for: .writable, on: socket.descriptor)
      }
    }
  }
}
