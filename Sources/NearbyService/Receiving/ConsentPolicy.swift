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

  /// Whether a pairing is asked about. Nothing accepts one unasked.
  func asksAboutPairing(with sender: RemoteDevice) -> Bool {
    if !options.onlyFrom.isEmpty { return sender.id.map(options.onlyFrom.contains) ?? false }
    return options.strangers != .decline || sender.isTrusted
  }

  func decide(_ offer: Offer, from sender: RemoteDevice) -> Decision {
    let decision = decideAttended(offer, from: sender)
    guard case .ask = decision, offer.features.contains(.unattended) else { return decision }
    return .decline(.noLastingRight)
  }

  func takesUpdatesUnasked(from sender: RemoteDevice) -> Bool {
    [Offer.Intent.update, .mirror].contains { intent in
      if case .accept = decide(Offer(names: [], byteCount: 0, intent: intent), from: sender) {
        true
      } else {
        false
      }
    }
  }

  private func decideAttended(_ offer: Offer, from sender: RemoteDevice) -> Decision {
    if options.takesOnlyPairings { return .decline(.notAPairing) }
    let isExpected = sender.id.map(options.onlyFrom.contains) ?? false
    // Who is asked first, so that a stranger learns nothing of the receiver's limits.
    if !options.onlyFrom.isEmpty, !isExpected { return .decline(.notTheExpectedSender) }
    if options.strangers == .decline, !sender.isTrusted, !isExpected { return .decline(.notTrusted) }
    if let limit = options.sizeLimit, !offer.intent.onlyCompares, let bytes = offer.byteCount, bytes > limit {
      return .decline(.tooLarge(limit: limit))
    }
    if writesToSink, !fitsSink(offer) { return .decline(.notOneFile) }
    if sender.isTrusted, !offer.intent.isMirroring || mayMirror(sender) { return .accept(.trust) }
    let refusal = Self.refusal(toAllow: offer)
    guard isExpected || options.strangers == .accept else {
      guard options.strangers == .ask else { return .decline(refusal) }
      return .ask(otherwise: offer.intent.isMirroring ? refusal : .nobodyToAsk)
    }
    guard !isAllowedUnasked(offer.permission) else { return .accept(.options) }
    return options.strangers == .decline ? .decline(refusal) : .ask(otherwise: refusal)
  }

  /// Why `answer` does not let `offer` in, if it does not.
  func refusal(of offer: Offer, given answer: Answer) -> Refusal? {
    guard let allowed = answer.intent else { return .byUser }
    return offer.permission == allowed || isAllowedUnasked(offer.permission)
      ? nil : Self.refusal(toAllow: offer)
  }

  func replacesFiles(_ offer: Offer) -> Bool {
    guard !writesToSink, !offer.names.isEmpty, !offer.intent.onlyCompares else { return false }
    let policy = options.inbox.conflictPolicy
    return policy == .overwrite || (offer.intent.replaces && policy != .skip)
  }

  /// A device's own right holds only in its own folder, which ``SaveTargets`` then gives it.
  private func mayMirror(_ sender: RemoteDevice) -> Bool {
    options.allowsMirrors || (options.usesDeviceFolders && sender.ownFolder?.allowsMirrors == true)
  }

  private static func refusal(toAllow offer: Offer) -> Refusal {
    offer.permission == offer.intent ? .notAllowed(offer.intent) : .archiveNotAllowed
  }

  /// Where the receiver replaces files of its own accord, an update asks for nothing more.
  private func isAllowedUnasked(_ intent: Offer.Intent) -> Bool {
    intent == .save || options.strangerIntents.contains(intent)
      || (intent == .update && options.inbox.conflictPolicy == .overwrite)
  }

  private func fitsSink(_ offer: Offer) -> Bool {
    [.save, .update].contains(offer.intent) && offer.folderCount == 0
      && offer.fileCount + (offer.text == nil ? 0 : 1) == 1
  }
}
