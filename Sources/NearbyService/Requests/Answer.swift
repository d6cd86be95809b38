public import NearbyTransfer

/// A person's, or a program's, answer to an offer.
public struct Answer: Sendable {
  /// What a yes covers. Nil is a no.
  let intent: Offer.Intent?
  var folder: LocalPath?
  var trustsSender: Bool = false
  var confirmsPairing: Bool = false

  /// No.
  public static let decline: Answer = Answer(intent: nil)
  /// Yes, to adding files. An offer to replace or to check files is still declined.
  public static let accept: Answer = Answer(intent: .save)
  /// Yes, to a pairing whose code the user has found the same on both devices. To an offer it is a no.
  public static let pair: Answer = Answer(intent: nil, confirmsPairing: true)

  /// Yes, with more said.
  ///
  /// - Parameters:
  ///   - intent: What the sender may do besides adding files. Pass the offer's `permission` only if the user was shown it.
  ///   - folder: Where to save this transfer, in place of the receiver's folder.
  ///   - always: Whether to trust the sender from now on. That needs a sender with an ID.
  public static func accept(
    allowing intent: Offer.Intent = .save, into folder: LocalPath? = nil, always: Bool = false
  )
    -> Answer
  {
    Answer(intent: intent, folder: folder, trustsSender: always)
  }
}
