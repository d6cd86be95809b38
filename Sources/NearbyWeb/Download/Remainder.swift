import NearbyTransfer

/// What has yet to be downloaded of a source, by any visitor and in any number of pieces. It does no I/O.
///
/// Links and folders come only in a ZIP, so nobody waits for them.
struct Remainder: Sendable {
  private var awaited: Set<Int> = []
  /// The entries that cannot be had, and so are not waited for either.
  private(set) var failed: Set<Int> = []

  init(of manifest: Manifest) {
    for index in manifest.indices {
      switch manifest.entry(at: index).kind {
      case .file: awaited.insert(index)
      case .unavailable: failed.insert(index)
      default: break
      }
    }
  }

  var isEmpty: Bool { awaited.isEmpty }

  /// Notes a download that has ended, with the entries that it held whole and those that could not be read.
  mutating func note(taken: [Int], unreadable: [Int]) {
    failed.formUnion(unreadable.filter(awaited.contains))
    failed.subtract(taken)
    awaited.subtract(taken + unreadable)
  }
}
