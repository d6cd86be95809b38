public import Nearby
import NearbySystem
public import NearbyTransfer

/// Why a receiver or a sharer said no.
@nonexhaustive
public enum Refusal: Error, Hashable, Sendable {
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
  /// It would have asked, and the offer has the feature `unattended`.
  case noLastingRight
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

  /// What the asking side is told. Its program knows by the code what its user can do about it.
  func reason(from role: Role) -> NearbyError {
    let (code, message): (NearbyError.Code, String) =
      switch self {
      case .notTheExpectedSender where role == .sharer: (.declined, "it shares with other devices")
      case .notTheExpectedSender: (.declined, "it is waiting for another sender")
      case .notTrusted: (.notTrusted, "it takes files from trusted devices only")
      case .nobodyToAsk: (role == .sharer ? .notAReader : .nobodyToAsk, "it has no terminal to ask on")
      case .notAllowed(let intent) where intent.isMirroring:
        (.mirrorNotAllowed, "it takes a mirror only after a yes, or from a trusted device that may mirror")
      case .notAllowed(.check): (.checkNotAllowed, "it takes a check from trusted devices only")
      case .notAllowed: (.updateNotAllowed, "it takes an update from trusted devices only")
      case .archiveNotAllowed: (.archiveNotAllowed, "it takes an archive from trusted devices only")
      case .noLastingRight: (.noLastingRight, "it would have to ask its user each time")
      case .tooLarge(let limit): (.declined, "it takes at most \(NumberText.bytes(Double(limit)))")
      case .notOneFile: (.declined, "it writes to standard output, so it takes only one file or stream")
      case .busy: (.declined, "it is busy with other transfers")
      case .notVisible: (.notVisible, "it takes no offers from this device for now")
      case .pairingUnconfirmed: (.pairingUnconfirmed, "nobody there can confirm a pairing")
      case .notAPairing: (.notAReceiver, "it only waits to be paired")
      case .byUser: (.declined, "its user said no")
      }
    return NearbyError(code, message)
  }
}

/// The codes of the reasons for which a request is declined, which the asking side finds in `peerReason`.
extension NearbyError.Code {
  /// It declines strangers.
  public static let notTrusted: Self = Self(rawValue: "not_trusted")
  /// The receiver would have asked, and nobody could answer.
  public static let nobodyToAsk: Self = Self(rawValue: "nobody_to_ask")
  /// The sharer would have asked, and nobody could answer.
  public static let notAReader: Self = Self(rawValue: "not_a_reader")
  /// A mirror, or its preview, needs a yes or the right to mirror.
  public static let mirrorNotAllowed: Self = Self(rawValue: "mirror_not_allowed")
  /// A check needs trust, or a yes that names it.
  public static let checkNotAllowed: Self = Self(rawValue: "check_not_allowed")
  /// An update needs trust, or a yes that names it.
  public static let updateNotAllowed: Self = Self(rawValue: "update_not_allowed")
  /// An archive needs what an update needs.
  public static let archiveNotAllowed: Self = Self(rawValue: "archive_not_allowed")
  /// An unattended sender needs trust, and to mirror also the right to that.
  public static let noLastingRight: Self = Self(rawValue: "no_lasting_right")
  /// The receiver's visibility keeps this device out.
  public static let notVisible: Self = Self(rawValue: "not_visible")
  /// Nobody there could confirm a pairing.
  public static let pairingUnconfirmed: Self = Self(rawValue: "pairing_unconfirmed")
  /// What answered takes no files.
  public static let notAReceiver: Self = Self(rawValue: "not_a_receiver")
  /// What answered shares no files.
  public static let notASharer: Self = Self(rawValue: "not_a_sharer")

  /// It is stopping, and may be started again.
  static let shutDown: Self = Self(rawValue: "shut_down")
  /// The transfer began in another receiver's folder.
  static let otherFolder: Self = Self(rawValue: "other_folder")
  /// It cannot take the request now, and may be dialled again.
  static let noRoom: Self = Self(rawValue: "no_room")
}

extension NearbyError {
  static let shutDown: NearbyError = NearbyError(.shutDown, "it was shut down, which cancelled the transfer")
  static let noRoom: NearbyError = NearbyError(.noRoom, Refusal.busy.reason(from: .receiver).message)

  /// The code that the peer gave with its refusal or cancellation, which is only its claim.
  public var peerReason: Code? {
    [.declined, .cancelledByPeer].contains(code) ? (cause as? NearbyError)?.code : nil
  }
}
