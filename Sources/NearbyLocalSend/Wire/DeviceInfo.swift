import Nearby

/// What a device says of itself: in an announcement, in `register` and `info`, and in an offer.
///
/// All of it is a claim. What only some versions send is optional.
struct DeviceInfo: JSONMessage {
  /// The model of a `nearsend`, which has to announce itself in order to look around, but takes no files.
  static let senderModel: String = "Nearby (sending only)"
  static let senderAlias: String = "Nearby"
  static let receiverModel: String = "Nearby"

  var alias: String
  var version: String?
  var deviceModel: String?
  var deviceType: String?
  var fingerprint: String?
  var port: UInt16?
  var `protocol`: String?
  var download: Bool?
  /// Whether an announcement asks for an answer, under its new name and its old one.
  var announce: Bool?
  var announcement: Bool?
  /// Our addition: the ID under which the same receiver speaks our own protocol.
  var nearbyId: String?

  var wantsAnswer: Bool { announce == true || announcement == true }

  var onlySends: Bool { deviceModel == Self.senderModel }

  /// The alias, made fit to be a name: short, not blank, and without a NUL.
  var name: String {
    var name = ""
    for scalar in alias.unicodeScalars.lazy.map({ $0 == "\0" ? "\u{FFFD}" : $0 }) {
      guard name.utf8.count + scalar.utf8.count <= Peer.nameBytes else { break }
      name.unicodeScalars.append(scalar)
    }
    return name.allSatisfy(\.isWhitespace) ? "unnamed" : name
  }

  func announcing(wantsAnswer: Bool) -> DeviceInfo {
    var info = self
    (info.announce, info.announcement) = (wantsAnswer, wantsAnswer)
    return info
  }
}
