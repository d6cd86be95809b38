import NearbySystem

/// Something in the trash that may go before its time: a sender's own copy, replaced or removed. Times are in
/// milliseconds.
struct Expendable: Hashable, Sendable {
  /// Rises with the time of trashing, whatever the clock said.
  var id: Int64
  /// The absolute path that it had.
  var origin: BytePath
  /// Otherwise it was replaced, and is a version.
  var isRemoved: Bool = false
  /// What deleting it frees.
  var size: UInt64
  /// For how long it stood under its name.
  var stood: Int64
  var trashed: Int64
}

/// Decides what leaves the trash early. It does no I/O.
struct Retention {
  static let hour: Int64 = 3_600_000
  static let day: Int64 = 24 * hour

  let now: Int64

  /// Those of one file's versions that go as they age. The last few stay, and of the others the one that stood longest
  /// in each hour, and after a day in each day.
  func thinned(_ versions: [Expendable]) -> [Expendable] {
    let older = versions.sorted { $0.id < $1.id }.dropLast(InboxLimits.lastVersions)
    let periods = Dictionary(grouping: older) {
      isInFirstDay($0) ? $0.trashed / Self.hour : -1 - $0.trashed / Self.day
    }
    return periods.values.flatMap { $0.sorted(by: Self.isWorthLess).dropLast() }
  }

  /// Those of one disk's versions that go, so that the others keep within `bound`. Those that stood longest stay.
  ///
  /// A file's last version stays for its first day. If it is too large for what is left of the bound, it takes no room
  /// from the others.
  func overflow(of versions: [Expendable], beyond bound: UInt64) -> [Expendable] {
    let (guarded, others) = split(versions)
    var room = bound
    func fits(_ version: Expendable) -> Bool {
      guard version.size <= room else { return false }
      room -= version.size
      return true
    }
    for version in guarded.sorted(by: { $0.size < $1.size }) { _ = fits(version) }
    return others.sorted { Self.isWorthLess($1, $0) }.filter { !fits($0) }
  }

  /// What of one sender's on one disk gives way to its need for room, in that order: versions, then files that have
  /// been removed for a day. `isReplaced` says which files are getting their next version.
  func givingWay(_ items: [Expendable], isReplaced: (BytePath) -> Bool) -> [Expendable] {
    let (guarded, others) = split(items.filter { !$0.isRemoved })
    let removed = items.filter { $0.isRemoved && !isInFirstDay($0) }.sorted { $0.id < $1.id }
    return ((others + guarded.filter { isReplaced($0.origin) }).sorted(by: Self.isWorthLess) + removed).filter
    { $0.size > 0 }
  }

  private func split(_ versions: [Expendable]) -> (guarded: [Expendable], others: [Expendable]) {
    let latest = Dictionary(versions.map { ($0.origin, $0.id) }, uniquingKeysWith: max)
    let isGuarded = { (version: Expendable) in latest[version.origin] == version.id && isInFirstDay(version) }
    return (versions.filter(isGuarded), versions.filter { !isGuarded($0) })
  }

  private func isInFirstDay(_ item: Expendable) -> Bool { now - item.trashed < Self.day }

  private static func isWorthLess(_ one: Expendable, _ other: Expendable) -> Bool {
    (one.stood, one.id) < (other.stood, other.id)
  }
}
