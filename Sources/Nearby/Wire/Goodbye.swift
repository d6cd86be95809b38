import NearbySystem

/// Why one end closes a link. It is an error so that a step of the greeting can refuse by throwing it.
struct Goodbye: Equatable, Error {
  enum Kind: UInt64, CaseIterable, Sendable {
    case left, declined, withdrawn, timedOut, busy, refused, full, dropped, suspended
    case duplicate, stranger, violation, unsupported
  }

  /// After the tags of `Reason`.
  private enum Field: UInt64 { case kind = 3 }

  let kind: Kind
  let reason: Reason

  init(_ kind: Kind, _ reason: Reason = Reason()) {
    self.kind = kind
    self.reason = reason
  }

  /// A kind from a later version reads as `left`.
  init(from body: ByteReader) throws {
    var kind = Kind.left
    try body.fields { (_: Field, value) in kind = Kind(rawValue: try value.number()) ?? .left }
    self.init(kind, try Reason(from: body))
  }

  func write(to body: inout ByteWriter) {
    reason.write(to: &body)
    body.optionalField(Field.kind, number: kind.rawValue)
  }

  /// What it means to the end that hears it from `peer`.
  func error(heardFrom peer: String) -> NearbyError {
    let error = reason.explaining
    return switch kind {
    case .left: error(.peerLeft, "\(peer) left")
    case .declined: error(.declined, "\(peer) declined")
    case .withdrawn: error(.withdrawn, "\(peer) withdrew the invitation")
    case .timedOut: error(.timedOut, "\(peer) stopped waiting for an answer")
    case .busy:
      NearbyError(
        .declined, "\(peer) is busy: it has too many invitations waiting; try again later",
        cause: NearbyError(.limitExceeded, "too many invitations are waiting"))
    case .refused: error(.identityRefused, "\(peer) does not admit this identity")
    case .full: error(.sessionFull, "the session of \(peer) is full")
    case .dropped: error(.dropped, "\(peer) dropped this peer from its session")
    case .suspended: error(.suspended, "\(peer) is suspended")
    case .duplicate: error(.duplicateLink, "\(peer) keeps another link to this peer")
    case .stranger: error(.notIntroduced, "\(peer) has not been introduced to this peer")
    case .violation: error(.protocolViolation, "\(peer) says that this peer broke the protocol")
    case .unsupported: error(.unsupported, "\(peer) does not take this kind of link on that port")
    }
  }

  /// What it means to the end that says it to `peer`.
  func error(saidTo peer: String) -> NearbyError {
    let error = reason.explaining
    return switch kind {
    case .left: error(.cancelled, "this peer left its session with \(peer)")
    case .declined: error(.declined, "the invitation from \(peer) was declined")
    case .withdrawn: error(.cancelled, "connecting to \(peer) was cancelled")
    case .timedOut: error(.timedOut, "\(peer) did not answer in time")
    case .busy: error(.limitExceeded, "\(peer) was turned away because too many invitations are waiting")
    case .refused: error(.identityRefused, "this session does not admit \(peer)")
    case .full: error(.sessionFull, "this session has no room for \(peer)")
    case .dropped: error(.dropped, "\(peer) was dropped from this session")
    case .suspended: error(.suspended, "the session with \(peer) is suspended")
    case .duplicate: error(.duplicateLink, "another link to \(peer) is kept")
    case .stranger: error(.notIntroduced, "no member has introduced \(peer)")
    case .violation: error(.protocolViolation, "\(peer) broke the protocol")
    case .unsupported: error(.unsupported, "\(peer) asked for a kind of link that this port does not take")
    }
  }
}

extension NearbyError.Code {
  /// The pair has another link. The mesh turns this into success.
  static let duplicateLink: Self = Self(rawValue: "duplicate_link")
  /// A member dialled before its introduction arrived. The mesh tries again.
  static let notIntroduced: Self = Self(rawValue: "not_introduced")
}
