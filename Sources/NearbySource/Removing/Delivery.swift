package import NearbyFiles

/// What one receiver has confirmed of a source.
package struct Delivery: Sendable {
  /// What it has said of an entry, from least to most.
  package enum Confirmation: Comparable, Sendable {
    case none, notHeld, notFlushed, onDisk
  }

  /// By the entries' indices.
  package var confirmations: [Confirmation]
  /// The files that it counts on as its copies. One of them may be the sender's very file.
  package var heldFingerprints: Set<UInt64> = []
  /// Whether it has said that it is done, which is when folders have their modes and times.
  package var isDone: Bool = false
  /// The features of the offer that it has honoured.
  package var honoured: Offer.Features = []
  /// The entries whose copies lack some of the traits that were sent.
  package var lackingTraits: Set<Int> = []
  /// Whether the sender's user does without those.
  package var isForced: Bool = false

  /// The files as they were sent.
  let revisions: Revisions

  package init(entryCount: Int, revisions: Revisions) {
    confirmations = Array(repeating: .none, count: entryCount)
    self.revisions = revisions
  }
}
