import Nearby
import NearbyTerminal

/// The other end of a transfer, whichever protocol it speaks.
struct Party: Sendable, Equatable {
  /// Its own claim.
  let name: String
  /// Nil for a browser or another program that has proven no key of ours. Only an ID can be trusted.
  let id: DeviceID?
  /// The `protocol` of its JSON events.
  let protocolName: String

  /// What tells it from others of its name: its short ID, or else its protocol.
  var tag: String { id?.short ?? protocolName }

  /// For the message of an error, which is escaped when it is shown.
  var description: String { "\(name) (\(tag))" }

  var text: TerminalText { "\(name, .bold) \("(" + tag + ")", .dim)" }
}

extension Party {
  init(_ peer: Peer) {
    self.init(name: peer.name, id: peer.id, protocolName: "nearby")
  }
}
