import NearbySystem

/// The dialer's request to share a session.
struct Invite: Equatable, Sendable {
  var endpoints: SessionEndpoints = SessionEndpoints()
  /// The nonce to which the dialer's hello committed.
  var nonce: [UInt8] = []
  /// Nil for no limit. It travels as whole milliseconds, and as no limit when it is over 49 days.
  var timeout: Duration?
  var context: [UInt8] = []
}

extension Invite {
  /// After the tags of `SessionEndpoints`.
  private enum Field: UInt64 {
    case nonce = 5
    case timeout = 6
    case context = 7
  }

  init(from body: ByteReader) throws {
    self.init(endpoints: try SessionEndpoints(from: body))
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
    endpoints.write(to: &body)
    body.optionalField(Field.nonce, nonce)
    if let timeout, let milliseconds = UInt32(exactly: max(1, (timeout / .milliseconds(1)).rounded())) {
      body.optionalField(Field.timeout, number: milliseconds)
    }
    body.optionalField(Field.context, context)
  }
}
