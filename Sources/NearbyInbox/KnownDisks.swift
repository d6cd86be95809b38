import NearbyFiles
package import NearbySystem

/// The mount points at which inboxes have been written to. One that is a plain folder now stands for a disk that is
/// away, and what was saved there would vanish below the disk when that is back. It blocks.
///
/// The file is the line `nearby disks 1`, then absolute paths, each ended by a NUL.
final class KnownDisks: Sendable {
  private static let header: [UInt8] = Array("nearby disks 1\n".utf8)

  private let file: SmallFile?
  /// Those of this process, which count when there is no file or it cannot be written.
  private let own: Locked<Set<BytePath>> = Locked([])

  init(storedAt path: LocalPath?) { file = path.map { SmallFile($0.raw) } }

  /// The missing disks on which the absolute `path` would lie, or that would lie below it.
  func missing(around path: BytePath) -> [BytePath] {
    all.filter { ($0.holds(path) || path.holds($0)) && Self.isMounted($0) == false }.sorted()
  }

  func remember(diskOf path: BytePath) {
    let point = Self.mountPoint(of: path)
    guard point != "/", own.withLock({ $0.insert(point).inserted }), !stored.contains(point) else { return }
    store(all)
  }

  func forget(_ points: [BytePath]) {
    guard !points.isEmpty else { return }
    own.withLock { $0.subtract(points) }
    store(all.subtracting(points))
  }

  /// `path` is absolute, and has no link in it.
  static func mountPoint(of path: BytePath) -> BytePath {
    var point = path
    while point != point.parent, isMounted(point) != true { point = point.parent }
    return point
  }

  /// Nil when that cannot be told.
  static func isMounted(_ point: BytePath) -> Bool? {
    do {
      guard let folder = try ignoring(.notFound, from: { try Folder.current.enterFolder(point) }) else {
        return false
      }
      let (inner, outer) = (
        try folder.inheritance(), try Folder.current.enterFolder(point.parent).inheritance()
      )
      return point == "/" || (inner.mount == 0 ? inner.device != outer.device : inner.mount != outer.mount)
    } catch {
      return nil
    }
  }

  private var all: Set<BytePath> { stored.union(own.withLock { $0 }) }

  private var stored: Set<BytePath> {
    guard let bytes = try? file?.read(), bytes.starts(with: Self.header) else { return [] }
    return Set(bytes.dropFirst(Self.header.count).split(separator: 0).map(BytePath.init))
  }

  private func store(_ points: Set<BytePath>) {
    try? file?.replace(with: Self.header + points.sorted().flatMap { $0.bytes + [0] })
  }
}

extension BytePath {
  /// Whether `other` is this path or lies below it.
  func holds(_ other: BytePath) -> Bool { other.components.starts(with: components) }

  /// The absolute path, resolved as far as it exists.
  package var resolvedInPart: BytePath {
    (try? resolved()) ?? lastComponent.flatMap { parent == self ? nil : parent.resolvedInPart.appending($0) }
      ?? self
  }
}
