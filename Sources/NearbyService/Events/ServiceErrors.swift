public import Nearby

extension NearbyError.Code {
  /// Nobody answers to that name or ID.
  public static let peerNotFound: Self = Self(rawValue: "peer_not_found")
  /// Several devices answer to that name.
  public static let ambiguous: Self = Self(rawValue: "ambiguous")
  /// Some files did not arrive, or a check found differences.
  public static let incomplete: Self = Self(rawValue: "incomplete")
  /// The link was lost under a transfer that cannot resume.
  public static let streamCut: Self = Self(rawValue: "stream_cut")
}

/// The cause of an error for which a program can name a next step in its own terms, such as an option.
package enum FailureCause: Error {
  /// `nearby` holds the names that were seen instead.
  case nobodyFound(Role, wanted: String, by: ProtocolName, nearby: [String])
  case severalFound(Role, example: DeviceID?)
  /// Another key is remembered under each of these names and addresses.
  case keyChanged(under: [String])
  /// A name or an ID means none of the known devices.
  case unknownDevice
  /// A group has members, but none that may be taken unconfirmed.
  case onlyStrangers
  case seenButSilent
  case silentAddress(Role)
  case unanswered
  case damagedHistory
  case protocolLacks(ProtocolAbilities)
}

extension NearbyError {
  /// Any error as one with a code.
  package init(wrapping error: any Error) {
    switch error {
    case let error as NearbyError: self = error
    case is CancellationError: self.init(.cancelled, "stopped", cause: error)
    default: self.init(.systemFailure, "\(error)", cause: error)
    }
  }

  /// The second code is that of a link that was lost before anything could start on it.
  var meansLostLink: Bool { [.linkLost, .notConnected].contains(code) }

  static func linkLost(to peer: RemoteDevice) -> NearbyError {
    NearbyError(.linkLost, "lost the link to \(peer)")
  }

  static func streamCut(with peer: RemoteDevice) -> NearbyError {
    NearbyError(.streamCut, "lost the link to \(peer); a stream cannot resume, so send it anew")
  }
}
