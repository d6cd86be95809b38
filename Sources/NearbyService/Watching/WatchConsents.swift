import Nearby
import NearbyTransfer

/// The watches that a receiver has accepted. A yes to one covers its later passes: those of the same sender and watch
/// that ask for the same, in the same folder, under no new name. It does no I/O and reads no clock.
struct WatchConsents {
  struct Consent {
    fileprivate var names: Set<FileName>
    fileprivate let otherNameCount: Int
    /// A yes that came with trust goes with it.
    fileprivate let needsTrust: Bool
    let target: SaveTarget
    let startupFiles: IncomingTransfer.Options.StartupFiles
    /// Whether somebody's yes still holds. Otherwise the options or trust have to let each pass in.
    fileprivate(set) var isAnswered: Bool

    fileprivate func covers(_ offer: Offer) -> Bool {
      names.isSuperset(of: offer.names) && offer.otherNameCount <= otherNameCount
        && !offer.features.contains(.force)
    }
  }

  private struct Watch: Hashable {
    let sender: DeviceID
    let id: [UInt8]
    let folder: RelativePath?
    let intent: Offer.Intent
    let features: Offer.Features

    /// A yes that names no update or mirror, or is to a message, holds only once.
    init?(_ offer: Offer, from sender: RemoteDevice) {
      guard let key = sender.id, let id = offer.watchID, offer.intent.replaces, offer.text == nil else {
        return nil
      }
      (self.sender, self.id, folder, intent) = (key, id, offer.folder, offer.intent)
      // Only a first pass is forced.
      features = offer.features.subtracting(.force)
    }
  }

  private var consents: StandingConsents<Watch, Consent> = StandingConsents(limit: ServiceLimits.watches)

  func consent(covering offer: Offer, from sender: RemoteDevice, at now: Moment) -> Consent? {
    consent(to: offer, from: sender, at: now).flatMap { $0.covers(offer) ? $0 : nil }
  }

  /// Notes an accepted offer, if it is a watch's.
  mutating func add(
    _ offer: Offer, from sender: RemoteDevice, into target: SaveTarget, on grounds: Transfer.Acceptance,
    startupFiles: IncomingTransfer.Options.StartupFiles = .refused,
    at now: Moment
  ) {
    guard let watch = Watch(offer, from: sender) else { return }
    var consent = Consent(
      names: Set(offer.names), otherNameCount: offer.otherNameCount,
      needsTrust: sender.isTrusted || grounds == .newTrust, target: target, startupFiles: startupFiles,
      isAnswered: grounds == .answer || grounds == .newTrust)
    if let earlier = self.consent(to: offer, from: sender, at: now) {
      if earlier.covers(offer), earlier.isAnswered || !consent.isAnswered {
        consent = earlier
      } else if earlier.isAnswered == consent.isAnswered, earlier.target.tag == target.tag,
        earlier.names.count < ServiceLimits.watchedNames
      {
        consent.names.formUnion(earlier.names)
      }
    }
    consents.grant(consent, to: watch, at: now)
  }

  /// Starts the day of silence afresh, at the end of a pass that had consent.
  mutating func renew(_ offer: Offer, from sender: RemoteDevice, at now: Moment) {
    guard let watch = Watch(offer, from: sender), let entry = consents.entry(for: watch, at: now) else {
      return
    }
    consents.grant(entry.terms, to: watch, at: now)
  }

  mutating func revoke(_ offer: Offer, from sender: RemoteDevice) {
    if let watch = Watch(offer, from: sender) { consents.revoke(watch) }
  }

  /// The folder outlasts the yes, so that a watch that needs none does not move.
  private func consent(to offer: Offer, from sender: RemoteDevice, at now: Moment) -> Consent? {
    guard let entry = Watch(offer, from: sender).flatMap({ consents.entry(for: $0, at: now) }) else {
      return nil
    }
    var consent = entry.terms
    if entry.hasLapsed || (consent.needsTrust && !sender.isTrusted) { consent.isAnswered = false }
    return consent
  }
}
