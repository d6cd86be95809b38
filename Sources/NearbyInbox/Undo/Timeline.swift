package import NearbySystem

/// Something that has had a name in an inbox, and for how long. Times are in milliseconds.
package struct Tenancy: Sendable {
  /// How it lost its name.
  package struct End: Sendable {
    /// When the transfer began that took it away, and when that was done.
    var began: Int64
    package var time: Int64
    /// Otherwise it was replaced.
    package var isRemoval: Bool
    /// Whose transfer that was, and into which inbox, where the record knows.
    package var sender: String?
    package var inbox: BytePath?
    /// Whether it was that sender's own copy.
    package var tookOwnCopy: Bool = false
  }

  /// The absolute path that it has had.
  package var path: BytePath
  var since: Int64
  /// Nil while it stands.
  package var end: End?
  /// Where it lies now. Nil if it is gone.
  package var location: BytePath?
  package var status: FileStatus?
  var isFolder: Bool = false

  fileprivate var until: Int64 { end?.time ?? .max }
}

/// Says what stood at a path, and below it, at some time. It does no I/O.
struct Timeline {
  /// Removals that follow each other so closely are one change, as when a watch sees `rm -r` in several passes.
  private static let removalPause: Int64 = 10_000

  let root: BytePath
  let tenancies: [Tenancy]

  /// For each path, what had it then. What is gone counts only where nothing else does.
  func state(at time: Int64) -> [Tenancy] {
    let standing = tenancies.lazy.filter { $0.since <= time && time < $0.until }.map { ($0.path, $0) }
    return Array(Dictionary(standing) { Self.rank($1) < Self.rank($0) ? $1 : $0 }.values)
  }

  /// The state before anything was last replaced or removed, with its time. Nil if nothing has been.
  func stateBeforeLastChange() -> (time: Int64, state: [Tenancy])? {
    let ended = tenancies.compactMap { tenancy in tenancy.end.map { (tenancy, $0) } }.sorted {
      ($0.1.time, $0.0.location == nil ? 0 : 1) > ($1.1.time, $1.0.location == nil ? 0 : 1)
    }
    guard let (last, end) = ended.first else { return nil }
    guard tenancies.contains(where: { $0.path != root || $0.isFolder }),
      last.path != root || last.isFolder || last.location == nil
    else { return (max(last.since, end.began - 1), [last]) }
    var began = end.began
    if !tenancies.contains(where: { $0.path == root && $0.end == nil }) {
      for (_, earlier) in ended {
        guard earlier.isRemoval, earlier.time + Self.removalPause >= began else { break }
        began = min(began, earlier.began)
      }
      // It may have been sent only just before.
      let born = tenancies.filter { $0.until >= end.began }.map(\.since).max() ?? began
      began = min(end.began, max(began, born + 1))
    }
    return (began - 1, state(at: began - 1))
  }

  private static func rank(_ tenancy: Tenancy) -> (Int, Int64) {
    (tenancy.location == nil ? 1 : 0, tenancy.until)
  }
}
