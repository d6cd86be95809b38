import Nearby
import NearbyTransfer

/// The watches that a receiver has accepted. A yes to one covers its later passes: those of the same sender and watch
/// that ask for the same, in the same folder, under no new name. It does no I/O.
struct WatchConsents {
  struct Consent {
    fileprivate let sender: DeviceID
    fileprivate let offer: Offer
    fileprivate var names: Set<FileName>
    let target: SaveTarget
    /// Whether somebody said yes. Otherwise the options or trust have to let each pass in.
    let isAnswered: Bool
  }

  /// The one that was used last comes last.
  private var consents: [Consent] = []

  func consent(covering offer: Offer, from sender: RemoteDevice) -> Consent? {
    guard let index = index(of: offer, from: sender), case let consent = consents[index] else { return nil }
    return consent.names.isSuperset(of: offer.names) && offer.otherNameCount <= consent.offer.otherNameCount
      ? consent : nil
  }

  /// Notes an accepted offer, if it is a watch's. A yes that names no update or mirror holds only once.
  mutating func add(_ offer: Offer, from sender: RemoteDevice, into target: SaveTarget, isAnswered: Bool) {
    guard offer.isWatch, offer.intent.replaces, let id = sender.id else { return }
    var consent = Consent(
      sender: id, offer: offer, names: Set(offer.names), target: target, isAnswered: isAnswered)
    let isCovered = self.consent(covering: offer, from: sender).map { $0.isAnswered || !isAnswered } == true
    if let earlier = index(of: offer, from: sender).map({ consents.remove(at: $0) }) {
      if isCovered {
        consent = earlier
      } else if earlier.isAnswered == isAnswered, earlier.target.tag == target.tag,
        earlier.names.count < ServiceLimits.watchedNames
      {
        consent.names.formUnion(earlier.names)
      }
    }
    consents = consents.suffix(ServiceLimits.watches - 1) + [consent]
  }

  mutating func revoke(_ offer: Offer, from sender: RemoteDevice) {
    if let index = index(of: offer, from: sender) { consents.remove(at: index) }
  }

  private func index(of offer: Offer, from sender: RemoteDevice) -> Int? {
    guard offer.isWatch, offer.text == nil else { return nil }
    return consents.lastIndex {
      $0.sender == sender.id
        && ($0.offer.watchID, $0.offer.folder, $0.offer.intent, $0.offer.features)
          == (offer.watchID, offer.folder, offer.intent, offer.features)
    }
  }
}
