/// What the record says of a file, to one sender.
enum Provenance: CaseIterable, Sendable {
  /// The sender's own earlier copy, unchanged since.
  case sendersCopy
  /// The same by its size and time, but its stamp shows that something was done to it.
  case touchedCopy
  /// It has changed since a transfer saved or found it.
  case changed
  /// Its original was deleted when it had arrived.
  case moved
  /// It has no record, or is another sender's.
  case unknown

  /// What a transfer has saved or found under a name.
  struct Note: Hashable, Sendable {
    var size: UInt64
    /// In nanoseconds, wrapping.
    var modified: UInt64
    var isOfThisSender: Bool
    var isMoved: Bool = false
    /// When it was first noted, in milliseconds. 0 if it was only about to be saved.
    var since: Int64 = 1
  }

  /// What this sender's stamp for the name shows.
  enum Evidence: Sendable {
    case none
    case copyUnchanged
    case copyTouched
    /// The copy was touched and the original was not, so any difference between them was made here.
    case onlyCopyTouched
  }

  /// For a file of this size and time that differs from the sender's.
  init(size: UInt64, modified: UInt64, notes: [Note], stamp: Evidence) {
    let current = notes.filter { ($0.size, $0.modified) == (size, modified) }
    if !current.isEmpty, notes.contains(where: { $0.isMoved && $0.size == size }) {
      self = .moved
    } else if stamp == .copyUnchanged {
      self = .sendersCopy
    } else if current.contains(where: \.isOfThisSender) {
      self = stamp == .none ? .sendersCopy : stamp == .copyTouched ? .touchedCopy : .changed
    } else {
      // Where another sender has saved it, this one's stamp is of the file before it.
      self = !current.isEmpty || (notes.allSatisfy { $0.since == 0 } && stamp == .none) ? .unknown : .changed
    }
  }

  /// Why the file is the receiver's own work, if it is.
  func work(isNewer: Bool) -> Fate.KeepingReason? {
    switch self {
    case .sendersCopy, .touchedCopy: nil
    case .changed: .changed
    case .moved: .moved
    case .unknown: isNewer ? .newer : nil
    }
  }
}
