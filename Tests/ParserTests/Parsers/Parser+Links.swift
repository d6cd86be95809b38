import NearbySystem

@testable import Nearby

extension Parser {
  static let samplePeer: Peer = Peer(id: DeviceID(bytes: Array(1...32))!, instance: 7, name: "bob")

  /// The first byte says how far the link has come, and in what pieces the rest arrives.
  static let frames: Parser = Parser(name: "frames", seeds: conversations) { input in
    guard let setting = input.first else { return }
    var link = Multiplexer(role: setting & 8 == 0 ? .listener : .dialer, peerName: "bob")
    let trial = Frame.hello(Hello(from: samplePeer, for: .path))
    for frame in setting & 7 == 7 ? [trial, trial] : greeting.prefix(Int(setting & 7)) { link.send(frame) }
    var rest = input.dropFirst()
    try link.receive { buffer in
      let piece = rest.prefix(min(buffer.count, 1 << Int(setting >> 4)))
      rest = rest.dropFirst(piece.count)
      buffer.copyBytes(from: piece)
      return piece.count
    }
    for arrival in link.effects.arrivals where link.stage != .open {
      switch arrival {
      case .stream, .message: throw Fault(broken: "nothing flows before a link is open")
      case .frame, .moved, .ended: break
      }
    }
  }

  static let connectionData: Parser = Parser(name: "connection-data") {
    [Array("nearby1:\(samplePeer.id)@10.0.0.1:24816,[fe80::1]:1".utf8)]
  } read: { input in
    let destination = try Destination(connectionData: String(decoding: input, as: UTF8.self))
    try require(destination.id != nil && !destination.addresses.isEmpty, "it pins an ID and has an address")
  }

  static let identity: Parser = Parser(name: "identity") {
    [try IdentityFormat.encode(Identity())]
  } read: {
    _ = try IdentityFormat.decode($0)
  }

  private static let endpoints: SessionEndpoints = SessionEndpoints(
    membership: 1, port: 2, datagramPort: 3, hosts: [SocketAddress(ip: [10, 0, 0, 1], port: 0)!])
  private static let hello: Frame = .hello(
    Hello(
      name: samplePeer.name, instance: samplePeer.instance, codeShare: Array(1...32), info: ["room": "a=b"],
      features: .moving))
  private static let greeting: [Frame] = [
    hello, hello,
    .invite(Invite(endpoints: endpoints, nonce: Array(1...32), timeout: .seconds(9), context: [1, 2])),
    .accept(endpoints), .confirm,
  ]

  private static func conversations() -> [[UInt8]] {
    func payload(_ kind: FrameHeader.Kind, _ bytes: [UInt8], stream: UInt32 = 0) -> [UInt8] {
      ByteWriter { $0.bigEndian(FrameHeader(kind, length: bytes.count, number: stream).bits) }.bytes + bytes
    }
    let reason = Reason(code: "no", message: "because")
    let open: [[UInt8]] = [
      Frame.open(stream: 1, name: "a", channel: "b").encoded, payload(.data, [1, 2, 3], stream: 1),
      Frame.credit(stream: 1, 100).encoded, Frame.finish(stream: 1).encoded,
      Frame.cancel(stream: 1, reason).encoded, payload(.messagePart, [1]),
      payload(.messageEnd, MessageBody(bytes: [2], type: "t").encoded), Frame.ping(1).encoded,
      Frame.introduce([MemberProfile(peer: samplePeer, endpoints: endpoints)]).encoded,
      Frame.addresses(PathHints(port: 1, interfaces: [endpoints.hosts, []])).encoded,
      Frame.received(300).encoded, Frame.raise(round: 1, [1, 2]).encoded,
      Frame.goodbye(Goodbye(.declined, reason)).encoded,
    ]
    let trial = payload(.filler, [0, 0]) + Frame.move(Move(number: 1, received: 300, start: 2)).encoded
    let settings: [UInt8] = [0xF0, 0xF9, 0xF2, 0xFB, 0xF4]
    return zip(settings, greeting).map { [$0] + $1.encoded } + [[0xF5] + open.joined(), [0xF7] + trial]
  }
}
