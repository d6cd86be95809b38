import Nearby
import NearbyTransfer

/// Whether an offer is taken, refused or asked about, whichever way it came in. It does no I/O.
struct ConsentPolicy: Sendable {
  enum Decision: Equatable {
    case accept(Transfer.Acceptance)
    /// The refusal applies when nobody answers.
    case ask(otherwise: Refusal)
    case decline(Refusal)
  }

  var options: Receiver.Options = Receiver.Options()
  var writesToSink: Bool = false

  /// Why a receiver that is so open keeps `sender` out, whatever else would let it in.
  func exclusion(of sender: RemoteDevice, pairing: Bool, by openness: Receiver.Openness) -> Refusal? {
    let isWelcome = sender.isTrusted || (pairing && openness.pairingWaiters > 0)
    return openness.visibility == .off || (openness.visibility == .trusted && !isWelcome) ? .notVisible : nil
  }

  /// Whether a pairing is asked about. Nothing accepts one unasked.
  func asksAboutPairing(with sender: RemoteDevice) -> Bool {
    if !options.onlyFrom.isEmpty { return sender.id.map(options.onlyFrom.contains) ?? false }
    return options.strangers != .decline || sender.isTrusted
  }

  func decide(_ offer: Offer, from sender: RemoteDevice) -> Decision {
    if options.takesOnlyPairings { return .decline(.notAPairing) }
    let isExpected = sender.id.map(options.onlyFrom.contains) ?? false
    // Who is asked first, so that a stranger learns nothing of the receiver's limits.
    if !options.onlyFrom.isEmpty, !isExpected { return .decline(.notTheExpectedSender) }
    if options.strangers == .decline, !sender.isTrusted, !isExpected { return .decline(.notTrusted) }
    if let limit = options.sizeLimit, offer.intent != .check, let bytes = offer.byteCount, bytes > limit {
      return .decline(.tooLarge(limit: limit))
    }
    if writesToSink, !fitsSink(offer) { return .decline(.notOneFile) }
    if sender.isTrusted { return .accept(.trust) }
    guard isExpected || options.strangers == .accept else { return .ask(otherwise: .nobodyToAsk) }
    guard !isAllowedUnasked(offer.intent) else { return .accept(.options) }
    let refusal = Refusal.notAllowed(offer.intent)
    return options.strangers == .decline ? .decline(refusal) : .ask(otherwise: refusal)
  }

  /// Why `answer` does not let `offer` in, if it does not.
  func refusal(of offer: Offer, given answer: Answer) -> Refusal? {
    guard let allowed = answer.intent else { return .byUser }
    return offer.intent == allowed || isAllowedUnasked(offer.intent) ? nil : .notAllowed(offer.intent)
  }

  func replacesFiles(_ offer: Offer) -> Bool {
    guard !writesToSink, !offer.names.isEmpty, offer.intent != .check else { return false }
    let policy = options.inbox.conflictPolicy
    return policy == .overwrite || (offer.intent == .update && policy != .skip)
  }

  /// Where the receiver replaces files of its own accord, an update asks for nothing more.
  private func isAllowedUnasked(_ intent: Offer.Intent) -> Bool {
    intent == .save || options.strangerIntents.contains(intent)
      || (intent == .update && options.inbox.conflictPolicy == .overwrite)
  }

  private func fitsSink(_ offer: Offer) -> Bool {
    offer.intent != .check && offer.folderCount == 0 && offer.fileCount + (offer.text == nil ? 0 : 1) == 1
  }
}
