import NearbySystem

/// How a session can be reached, apart from the link on which it says so.
struct SessionEndpoints: Equatable, Sendable {
  /// Random, and new after each `leave`, so that a late goodbye cannot undo a later introduction.
  var membership: UInt64 = 0
  /// The TCP port for other members, or 0 for a session that takes none.
  var port: UInt16 = 0
  /// The UDP port for unreliable messages, or 0.
  var datagramPort: UInt16 = 0
  /// Addresses whose ports mean nothing. Their scopes do not travel.
  var hosts: [SocketAddress] = []
}

extension SessionEndpoints {
  private enum Field: UInt64 {
    case membership = 1
    case port = 2
    case datagramPort = 3
    case host = 4
  }

  init(from body: ByteReader) throws {
    self.init()
    try body.fields { (field: Field, value) in
      switch field {
      case .membership: membership = try value.number()
      case .port: port = try value.number()
      case .datagramPort: datagramPort = try value.number()
      case .host:
        guard hosts.count < Limits.addressesPerPeer else { return }
        if let host = SocketAddress(ip: value.bytes, port: 0) { hosts.append(host) }
      }
    }
  }

  func write(to body: inout ByteWriter) {
    body.optionalField(Field.membership, number: membership)
    body.optionalField(Field.port, number: port)
    body.optionalField(Field.datagramPort, number: datagramPort)
    for host in hosts { body.field(Field.host, host.ip) }
  }

  /// Puts `newer` first, without repeats.
  mutating func prefer(_ newer: [SocketAddress]) {
    hosts = Array((newer + hosts.filter { !newer.contains($0) }).prefix(Limits.addressesPerPeer))
  }
}

/// One member's word about another.
struct MemberProfile: Equatable, Sendable {
  let peer: Peer
  var endpoints: SessionEndpoints
}

extension MemberProfile {
  /// After the tags of `SessionEndpoints`.
  private enum Field: UInt64 {
    case id = 5
    case instance = 6
    case name = 7
  }

  init(from body: ByteReader) throws {
    var id: DeviceID?
    var (instance, name): (UInt64, String) = (0, "")
    try body.fields { (field: Field, value) in
      switch field {
      case .id: id = DeviceID(bytes: value.bytes)
      case .instance: instance = try value.number()
      case .name: name = try value.text(upTo: Peer.nameBytes)
      }
    }
    guard let id, !name.isEmpty else { throw MalformedData("a profile has no ID or no name") }
    self.init(peer: Peer(id: id, instance: instance, name: name), endpoints: try SessionEndpoints(from: body))
  }

  func write(to body: inout ByteWriter) {
    endpoints.write(to: &body)
    body.field(Field.id, peer.id.bytes)
    body.optionalField(Field.instance, number: peer.instance)
    body.field(Field.name, text: peer.name)
  }
}
