import NearbySystem

/// Which end of a link this is.
enum LinkRole: Sendable {
  case dialer, listener

  var opposite: LinkRole { self == .dialer ? .listener : .dialer }
}

/// How far a link has come, and so which frames may come next. Both ends' frames advance it.
///
/// This is what keeps a peer from sending anything but its invitation before it is accepted.
enum LinkStage: Equatable, Sendable {
  case new
  case dialerGreeted
  /// Only an advertiser's hello, which holds its share of the code, opens the way for a context.
  case greeted(takesContext: Bool)
  case invited
  case accepted
  case open
  /// A link that only tries a path for another, and the same once it has been asked for its pipe.
  case trial
  case moving

  /// The largest body that `sender` may now send in a frame of this kind.
  ///
  /// - Throws: `MalformedData` when the frame is out of turn.
  func bodyLimit(for kind: FrameHeader.Kind, from sender: LinkRole) throws -> Int {
    switch (kind, self, sender) {
    case (.data, .open, _), (.messagePart, .open, _), (.messageEnd, .open, _):
      // Credit bounds these.
      return .max
    case (.filler, .trial, .dialer):
      return Limits.batchSize
    case (.goodbye, _, _), (.keepAlive, _, _), (.ping, _, _), (.pong, _, _),
      (.hello, .new, .dialer), (.hello, .dialerGreeted, .listener),
      (.accept, .invited, .listener), (.confirm, .accepted, _),
      (.open, .open, _), (.finish, .open, _), (.cancel, .open, _), (.credit, .open, _),
      (.messageAbandon, .open, _), (.addresses, .open, _), (.received, .open, _), (.raise, .open, _),
      (.move, .trial, .dialer), (.move, .moving, .listener):
      return Limits.controlFrameSize
    case (.invite, .greeted(let takesContext), .dialer):
      return Limits.controlFrameSize + (takesContext ? Limits.contextSize : 0)
    case (.introduce, .open, _):
      return Limits.introductionSize
    default:
      throw MalformedData("a frame came out of turn (\(kind))")
    }
  }

  mutating func advance(past frame: Frame) {
    switch (self, frame) {
    case (.new, .hello): self = .dialerGreeted
    case (.dialerGreeted, .hello(let hello)) where hello.purpose == .path: self = .trial
    case (.trial, .move): self = .moving
    case (.dialerGreeted, .hello(let hello)): self = .greeted(takesContext: !hello.codeShare.isEmpty)
    case (.greeted, .invite): self = .invited
    case (.invited, .accept): self = .accepted
    case (.accepted, .confirm): self = .open
    default: break
    }
  }
}
