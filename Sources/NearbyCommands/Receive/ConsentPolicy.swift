import Nearby

/// Whether an offer is taken, refused or put to the user. It does no I/O.
struct ConsentPolicy: Sendable {
  enum Strangers: Sendable { case ask, accept, decline }

  /// What the decision needs to know of an offer, whichever way it came in.
  struct Case {
    /// Nil for a sender that has proven no key, and so can never be trusted.
    var sender: DeviceID?
    var isTrusted: Bool = false
    /// The bytes that would be written; nil for a stream.
    var bytes: UInt64?
    var replacesFiles: Bool = false
    /// Whether it is one file, one stream or a text, and not a check.
    var fitsStandardOutput: Bool = true
  }

  enum Decision: Equatable {
    case accept
    /// The refusal applies when there is nobody to ask.
    case ask(otherwise: Refusal)
    case decline(Refusal)
  }

  enum Refusal: Equatable, Sendable {
    case notTheExpectedSender
    case notTrusted
    case nobodyToAsk
    case updateNeedsTrust
    case tooLarge(limit: UInt64)
    case notOneFile
    case busy
    case byUser
  }

  var strangers: Strangers = .ask
  /// When not empty, these senders are accepted and no others.
  var onlyFrom: Set<DeviceID> = []
  var maximumBytes: UInt64?
  /// Whether the receiver replaces files of its own accord, so that an update asks for nothing more.
  var overwrites: Bool = false
  var writesToStandardOutput: Bool = false

  func decide(_ offer: Case) -> Decision {
    let isExpected = offer.sender.map(onlyFrom.contains) ?? false
    let isTrusted = offer.isTrusted && offer.sender != nil
    // Who is asked first, so that a stranger learns nothing of the receiver's limits.
    if !onlyFrom.isEmpty, !isExpected { return .decline(.notTheExpectedSender) }
    if strangers == .decline, !isTrusted, !isExpected { return .decline(.notTrusted) }
    if let maximumBytes, let bytes = offer.bytes, bytes > maximumBytes {
      return .decline(.tooLarge(limit: maximumBytes))
    }
    if writesToStandardOutput, !offer.fitsStandardOutput { return .decline(.notOneFile) }
    if isTrusted { return .accept }
    guard isExpected || strangers == .accept else { return .ask(otherwise: .nobodyToAsk) }
    guard offer.replacesFiles, !overwrites else { return .accept }
    return strangers == .decline ? .decline(.updateNeedsTrust) : .ask(otherwise: .updateNeedsTrust)
  }
}
