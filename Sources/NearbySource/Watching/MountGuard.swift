import NearbyFiles
import NearbySystem

/// Remembers the mount points around and below a watched folder. What an unmounted disk leaves behind would look
/// as if its files had been removed. It blocks.
struct MountGuard {
  private var devices: Set<UInt64> = []
  private var points: Set<BytePath> = []

  /// Takes note of a folder that is being walked. Folders come before what they hold.
  mutating func note(_ folder: BytePath, status: FileStatus) {
    guard devices.insert(status.identity.device).inserted, var point = try? folder.resolved() else { return }
    while point != point.parent, Self.isMounted(point) != true { point = point.parent }
    if point != point.parent { points.insert(point) }
  }

  /// A mount point that is now a plain folder.
  var unmounted: BytePath? { points.first { Self.isMounted($0) == false } }

  /// Nil when there is no such folder.
  private static func isMounted(_ point: BytePath) -> Bool? {
    guard let own = try? Folder.current.status(of: point),
      let outer = try? Folder.current.status(of: point.parent)
    else { return nil }
    return own.identity.device != outer.identity.device
  }
}
