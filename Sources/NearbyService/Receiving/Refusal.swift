import NearbySystem
public import NearbyTransfer

/// Why a receiver said no.
@nonexhaustive
public enum Refusal: Hashable, Sendable {
  /// It takes only the senders in ``Receiver/Options/onlyFrom``.
  case notTheExpectedSender
  /// It declines strangers.
  case notTrusted
  /// It would have asked, and nobody could answer.
  case nobodyToAsk
  /// The offer's intent needs trust, or a yes that names it.
  case notAllowed(Offer.Intent)
  /// The offer is an archive, which needs what an update needs.
  case archiveNotAllowed
  /// The offer is over ``Receiver/Options/sizeLimit``.
  case tooLarge(limit: UInt64)
  /// It writes to a sink, which takes one file.
  case notOneFile
  /// No more transfers can run.
  case busy
  /// Its ``Receiver/visibility`` keeps the sender out.
  case notVisible
  /// It is a pairing, and nobody could confirm it.
  case pairingUnconfirmed
  /// It is an offer, and the receiver only waits for a pairing.
  case notAPairing
  /// The answer was no.
  case byUser

  /// What the sender is told. Its user most likely runs the commands, at both ends.
  var reasonForSender: String {
    switch self {
    case .notTheExpectedSender: "it is waiting for another sender"
    case .notTrusted: "it takes files from trusted devices only; see 'nearpeer trust'"
    case .nobodyToAsk:
      "it has no terminal to ask on; it needs --yes, or 'nearpeer trust' with this device's ID"
    case .notAllowed(.mirror), .notAllowed(.preview):
      "it takes --mirror only after a yes at its prompt, or from a trusted device under 'nearrecv --allow-mirror'"
    case .notAllowed(let intent): "it takes --\(intent) from trusted devices only; see 'nearpeer trust'"
    case .archiveNotAllowed: "it takes --archive from trusted devices only; see 'nearpeer trust'"
    case .tooLarge(let limit): "it takes at most \(NumberText.bytes(Double(limit)))"
    case .notOneFile: "it writes to standard output, so it takes only one file or stream"
    case .busy: "it is busy with other transfers"
    case .notVisible: "it takes no offers from this device for now; see 'nearpeer visible'"
    case .pairingUnconfirmed: "nobody there can confirm a pairing; run 'nearpeer pair' there first"
    case .notAPairing: "it only waits to be paired; start nearrecv there"
    case .byUser: "its user said no"
    }
  }
}
