public import Nearby
import NearbySystem

extension NearbyError.Code {
  /// Something to be sent is missing or cannot be read.
  public static let unreadableSource: Self = Self(rawValue: "unreadable_source")
  /// The receiver cannot write to its folder.
  public static let unwritableDestination: Self = Self(rawValue: "unwritable_destination")
  /// The receiver's disk is full, or would be.
  public static let noSpace: Self = Self(rawValue: "no_space")
  /// The transfer is larger than the receiver allows.
  public static let tooLarge: Self = Self(rawValue: "too_large")
  /// Bytes did not match their digest: memory or a disk is faulty on one end.
  public static let corruptData: Self = Self(rawValue: "corrupt_data")
}

/// A peer's message that is well formed but not allowed.
struct Violation: Error {
  let rule: String

  init(_ rule: String) { self.rule = rule }

  init(outOfPlace message: SenderMessage) { rule = "its '\(message.kind)' message is out of place" }
}

/// As an error's cause: its message, without what is this machine's own business.
struct WordsForPeer: Error, CustomStringConvertible {
  let description: String
}

extension NearbyError {
  /// The error as the other end may hear it.
  package var asToldToPeer: NearbyError {
    (cause as? WordsForPeer).map { NearbyError(code, $0.description) } ?? self
  }

  static func tooLarge(limit: UInt64) -> NearbyError {
    NearbyError(.tooLarge, "the transfer is larger than the receiver's limit of \(limit) bytes")
  }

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
