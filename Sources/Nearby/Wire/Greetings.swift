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

  let name: String
  let instance: UInt64
  let purpose: Purpose
  /// For an invitation: the dialer's commitment to its nonce, or the listener's nonce.
  let codeShare: [UInt8]
}

extension Hello {
  init(from peer: Peer, for purpose: Purpose, codeShare: [UInt8] = []) {
    self.init(name: peer.name, instance: peer.instance, purpose: purpose, codeShare: codeShare)
  }

  init(_ fields: Fields) throws {
    self.init(
      name: try fields.name(1), instance: try fields.number(2),
      purpose: Purpose(rawValue: try fields.number(3)),
      codeShare: try fields.bytes(4, upTo: CodeExchange.shareSize))
  }

  func write(to body: inout ByteWriter) {
    body.field(1, text: name)
    body.optionalField(2, number: instance)
    body.optionalField(3, number: purpose.rawValue)
    body.optionalField(4, codeShare)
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
  init(_ fields: Fields) throws {
    let milliseconds: UInt32 = try fields.number(6)
    self.init(
      reach: try Reach(fields), nonce: try fields.bytes(5, upTo: CodeExchange.shareSize),
      timeout: milliseconds == 0 ? nil : .milliseconds(milliseconds),
      context: try fields.bytes(7, upTo: Limits.contextSize))
  }

  func write(to body: inout ByteWriter) {
    reach.write(to: &body)
    body.optionalField(5, nonce)
    if let timeout, let milliseconds = UInt32(exactly: max(1, (timeout / .milliseconds(1)).rounded())) {
      body.optionalField(6, number: milliseconds)
    }
    body.optionalField(7, context)
  }
}
