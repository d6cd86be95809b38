import NearbySystem

/// The first frame from each end. It holds no ID: that comes from the handshake alone.
struct Hello: Equatable, Sendable {
  /// Why the dialer has come. A later version may send other values.
  struct Purpose: Equatable, Sendable {
    let rawValue: UInt64

    static let invitation: Purpose = Purpose(rawValue: 0)
    /// To link up with a member of the same session.
    static let join: Purpose = Purpose(rawValue: 1)
    /// Only to ping.
    static let probe: Purpose = Purpose(rawValue: 2)
  }

  var name: String = ""
  var instance: UInt64 = 0
  var purpose: Purpose = .invitation
  /// For an invitation: the dialer's commitment to its nonce, or the listener's nonce.
  var codeShare: [UInt8] = []
}

extension Hello {
  private enum Field: UInt64 {
    case name = 1
    case instance = 2
    case purpose = 3
    case codeShare = 4
  }

  init(from peer: Peer, for purpose: Purpose, codeShare: [UInt8] = []) {
    self.init(name: peer.name, instance: peer.instance, purpose: purpose, codeShare: codeShare)
  }

  init(from body: ByteReader) throws {
    self.init()
    try body.fields { (field: Field, value) in
      switch field {
      case .name: name = try value.text(upTo: Peer.nameBytes)
      case .instance: instance = try value.number()
      case .purpose: purpose = Purpose(rawValue: try value.number())
      case .codeShare: codeShare = try value.bytes(upTo: CodeExchange.shareSize)
      }
    }
    guard !name.isEmpty else { throw MalformedData("a peer has no name") }
  }

  func write(to body: inout ByteWriter) {
    body.field(Field.name, text: name)
    body.optionalField(Field.instance, number: instance)
    body.optionalField(Field.purpose, number: purpose.rawValue)
    body.optionalField(Field.codeShare, codeShare)
  }

  func peer(provenAs id: DeviceID) -> Peer { Peer(id: id, instance: instance, name: name) }
}

/// The dialer's request to share a session.
struct Invite: Equatable, Sendable {
  var reach: Reach = Reach()
  /// The nonce to which the dialer's hello committed.
  var nonce: [UInt8] = []
  /// Nil for no limit. It travels as whole milliseconds, and as no limit when it is over 49 days.
  var timeout: Duration?
  var context: [UInt8] = []
}

extension Invite {
  /// After the tags of `Reach`.
  private enum Field: UInt64 {
    case nonce = 5
    case timeout = 6
    case context = 7
  }

  init(from body: ByteReader) throws {
    self.init(reach: try Reach(from: body))
    try body.fields { (field: Field, value) in
      switch field {
      case .nonce: nonce = try value.bytes(upTo: CodeExchange.shareSize)
      case .context: context = try value.bytes(upTo: Limits.contextSize)
      case .timeout:
        let milliseconds: UInt32 = try value.number()
        timeout = milliseconds == 0 ? nil : .milliseconds(milliseconds)
      }
    }
  }

  func write(to body: inout ByteWriter) {
    reach.write(to: &body)
    body.optionalField(Field.nonce, nonce)
    if let timeout, let milliseconds = UInt32(exactly: max(1, (timeout / .milliseconds(1)).rounded())) {
      body.optionalField(Field.timeout, number: milliseconds)
    }
    body.optionalField(Field.context, context)
  }
}
