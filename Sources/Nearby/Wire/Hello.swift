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
    /// To try another path for a link that is open.
    static let path: Purpose = Purpose(rawValue: 3)
  }

  /// What the sender can do beyond the first version. A later one may set other bits.
  struct Features: OptionSet, Sendable {
    let rawValue: UInt64

    /// The link can move to another pipe.
    static let moving: Features = Features(rawValue: 1)
    /// The sender answers frames about raising a path.
    static let raising: Features = Features(rawValue: 2)
    /// In the answer to a probe: the sender is hidden, and wants to be in no list.
    static let unlisted: Features = Features(rawValue: 4)
  }

  var name: String = ""
  var instance: UInt64 = 0
  var purpose: Purpose = .invitation
  /// For an invitation: the dialer's commitment to its nonce, or the listener's nonce.
  /// For a path: the secret that names the link.
  var codeShare: [UInt8] = []
  /// In the answer to a probe, on a medium whose announcements have no room for it: the discovery info.
  var info: [String: String] = [:]
  var features: Features = []
}

extension Hello {
  private enum Field: UInt64 {
    case name = 1
    case instance = 2
    case purpose = 3
    case codeShare = 4
    case info = 14
    case features = 15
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
      case .info:
        let pair = value.rest.split(
          separator: UInt8(ascii: "="), maxSplits: 1, omittingEmptySubsequences: false)
        info[String(decoding: pair[0], as: UTF8.self)] = String(
          decoding: pair.dropFirst().joined(), as: UTF8.self)
      case .features: features = Features(rawValue: try value.number())
      }
    }
    guard !name.isEmpty else { throw MalformedData("a peer has no name") }
    guard (try? PeerTXTRecord.validate(info)) != nil else { throw MalformedData("its discovery info is bad") }
  }

  func write(to body: inout ByteWriter) {
    body.field(Field.name, text: name)
    body.optionalField(Field.instance, number: instance)
    body.optionalField(Field.purpose, number: purpose.rawValue)
    body.optionalField(Field.codeShare, codeShare)
    for (key, value) in info.sorted(by: <) { body.field(Field.info, text: "\(key)=\(value)") }
    body.optionalField(Field.features, number: features.rawValue)
  }

  func peer(provenAs id: DeviceID) -> Peer { Peer(id: id, instance: instance, name: name) }
}
