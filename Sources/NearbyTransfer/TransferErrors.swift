public import Nearby
import NearbySystem

extension NearbyError.Code {
  /// The peer's version lacks something without which data could be lost.
  public static let outdatedPeer: Self = Self(rawValue: "outdated_peer")
}

extension Violation {
  init(outOfPlace message: SenderMessage) { self.init("its '\(message.kind)' message is out of place") }
}

extension NearbyError {
  /// What a transfer with `peer` throws for a failure of any kind.
  ///
  /// A peer's own reason keeps its code only where that code is the peer's to give.
  init(endingTransferWith peer: Peer, _ error: any Error) {
    switch error {
    case let error as NearbyError where error.code == .cancelledByPeer:
      let reason = error.cause as? NearbyError
      if let reason, Self.peerReasons.contains(reason.code) {
        let verb = reason.code == .declined ? "declined" : "stopped"
        self.init(reason.code, "\(peer.name) \(verb): \(reason.message)", cause: error)
      } else if let reason, reason.code != .cancelled {
        self.init(.cancelledByPeer, "\(peer.name) stopped: \(reason.message)", cause: reason)
      } else {
        self.init(.cancelledByPeer, "\(peer.name) cancelled the transfer", cause: reason)
      }
    case let error as NearbyError:
      self = error
    case let error as Violation:
      self.init(.protocolViolation, "\(peer.name) broke the protocol: \(error.rule)")
    case let error as MalformedData:
      self.init(.protocolViolation, "\(peer.name) sent a malformed message: \(error)", cause: error)
    case is CancellationError:
      self.init(.cancelled, "the transfer was cancelled", cause: error)
    default:
      self.init(.systemFailure, "the transfer failed: \(error)", cause: error)
    }
  }

  private static let peerReasons: Set<Code> = [
    .declined, .noSpace, .tooLarge, .unwritableDestination, .corruptData,
  ]
}
