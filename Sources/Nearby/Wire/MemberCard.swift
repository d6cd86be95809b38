import NearbySystem

/// How a session can be reached, apart from the link on which it says so.
struct Reach: Equatable, Sendable {
  /// Random, and new after each `leave`, so that a late goodbye cannot undo a later introduction.
  var membership: UInt64 = 0
  /// The TCP port for other members, or 0 for a session that takes none.
  var port: UInt16 = 0
  /// The UDP port for unreliable messages, or 0.
  var datagramPort: UInt16 = 0
  /// Addresses whose ports mean nothing. Their scopes do not travel.
  var hosts: [SocketAddress] = []
}

extension Reach {
  init(_ fields: Fields) throws {
    self.init(
      membership: try fields.number(1), port: try fields.number(2), datagramPort: try fields.number(3),
      hosts: fields.all(4, upTo: Limits.addressesPerPeer).compactMap { SocketAddress(ip: $0.bytes, port: 0) })
  }

  func write(to body: inout ByteWriter) {
    body.optionalField(1, number: membership)
    body.optionalField(2, number: port)
    body.optionalField(3, number: datagramPort)
    for host in hosts { body.field(4, host.ip) }
  }

  /// Puts `newer` first, without repeats.
  mutating func prefer(_ newer: [SocketAddress]) {
    hosts = Array((newer + hosts.filter { !newer.contains($0) }).prefix(Limits.addressesPerPeer))
  }
}

/// One member's word about another.
struct MemberCard: Equatable, Sendable {
  let peer: Peer
  var reach: Reach
}

extension MemberCard {
  init(_ fields: Fields) throws {
    guard let id = DeviceID(bytes: try fields.bytes(5, upTo: 32)) else {
      throw MalformedData("a card has no ID")
    }
    self.init(
      peer: Peer(id: id, instance: try fields.number(6), name: try fields.name(7)), reach: try Reach(fields))
  }

  func write(to body: inout ByteWriter) {
    reach.write(to: &body)
    body.field(5, peer.id.bytes)
    body.optionalField(6, number: peer.instance)
    body.field(7, text: peer.name)
  }
}
