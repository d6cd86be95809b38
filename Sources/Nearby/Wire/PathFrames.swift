import NearbySystem

/// Where the peer says that another path to it may start. It is only a hint.
struct PathHints: Equatable, Sendable {
  var port: UInt16 = 0
  /// The addresses of each of its interfaces. Their ports mean nothing, and their scopes do not travel.
  var interfaces: [[SocketAddress]] = []
}

extension PathHints {
  private enum Field: UInt64 {
    case port = 1
    case interface = 2
  }

  private enum InterfaceField: UInt64 { case host = 1 }

  init(from body: ByteReader) throws {
    self.init()
    try body.fields { (field: Field, value) in
      switch field {
      case .port: port = try value.number()
      case .interface:
        guard interfaces.count < Limits.hintedInterfaces else { return }
        var hosts: [SocketAddress] = []
        try value.fields { (_: InterfaceField, value) in
          guard hosts.count < Limits.hintsPerInterface else { return }
          if let host = SocketAddress(ip: value.bytes, port: 0) { hosts.append(host) }
        }
        interfaces.append(hosts)
      }
    }
  }

  func write(to body: inout ByteWriter) {
    body.optionalField(Field.port, number: port)
    for hosts in interfaces {
      body.field(
        Field.interface, ByteWriter { for host in hosts { $0.field(InterfaceField.host, host.ip) } }.bytes)
    }
  }
}

/// Asks that a link go on over the connection that carries this frame, or agrees to that.
struct Move: Equatable, Sendable {
  /// Of two moves that cross, the higher counts.
  var number: UInt32
  /// How many bytes of the link's records its sender has.
  var received: Int64 = 0
  /// In an answer: the offset from which its sender's records will follow.
  var start: Int64 = 0
}

extension Move {
  private enum Field: UInt64 {
    case received = 1
    case start = 2
  }

  init(number: UInt32, from body: ByteReader) throws {
    self.init(number: number)
    try body.fields { (field: Field, value) in
      switch field {
      case .received: received = try value.number()
      case .start: start = try value.number()
      }
    }
  }

  func write(to body: inout ByteWriter) {
    body.optionalField(Field.received, number: received)
    body.optionalField(Field.start, number: start)
  }
}
