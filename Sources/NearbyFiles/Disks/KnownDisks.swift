package import NearbySystem

/// The mount points that have been written to or read from, and the links that have led to folders. A point that is a
/// plain folder now stands for a disk that is away: what was saved there would vanish below the disk when that is
/// back, and a mirror of it would empty its copy. It blocks.
///
/// The file is the line `nearby disks 1`, then absolute paths, each ended by a NUL. A link's has an `@` before it.
package final class KnownDisks: Sendable {
  package struct Places: Equatable, Sendable {
    package var disks: Set<BytePath> = []
    package var links: Set<BytePath> = []

    package init() {}

    fileprivate init(disks: some Sequence<BytePath>) { self.disks = Set(disks) }

    /// The missing disks on which the absolute `path` would lie, or that would lie below it.
    package func missing(around path: BytePath) -> [BytePath] {
      disks.filter { ($0.holds(path) || path.holds($0)) && KnownDisks.isMounted($0) == false }.sorted()
    }
  }

  private static let header: [UInt8] = Array("nearby disks 1\n".utf8)
  private static let linkMark: UInt8 = UInt8(ascii: "@")

  private let file: SmallFile?
  /// What counts in place of the file, while there is none or it cannot be written.
  private let unstored: Locked<Places?> = Locked(nil)

  package init(storedAt path: LocalPath?) { file = path.map { SmallFile($0.raw) } }

  package var places: Places { unstored.withLock { $0 } ?? stored }

  package func missing(around path: BytePath) -> [BytePath] { places.missing(around: path) }

  package func remember(diskOf path: BytePath) {
    let point = Self.mountPoint(of: path)
    if point != "/" { change(adding: Places(disks: [point]), removing: Places()) }
  }

  package func forget(_ points: [BytePath]) { change(adding: Places(), removing: Places(disks: points)) }

  package func change(adding new: Places, removing old: Places) {
    unstored.withLock { unstored in
      let before = unstored ?? stored
      var places = before
      places.disks = places.disks.union(new.disks).subtracting(old.disks)
      places.links = places.links.union(new.links).subtracting(old.links)
      guard places != before else { return }
      let paths =
        places.disks.sorted().map(\.bytes) + places.links.sorted().map { [Self.linkMark] + $0.bytes }
      unstored = (try? file?.replace(with: Self.header + paths.flatMap { $0 + [0] })) == nil ? places : nil
    }
  }

  /// `path` is absolute, and has no link in it.
  package static func mountPoint(of path: BytePath) -> BytePath {
    var point = path
    while point != point.parent, isMounted(point) != true { point = point.parent }
    return point
  }

  /// Nil when that cannot be told.
  package static func isMounted(_ point: BytePath) -> Bool? {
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

  private var stored: Places {
    guard let bytes = try? file?.read(), bytes.starts(with: Self.header) else { return Places() }
    let paths = bytes.dropFirst(Self.header.count).split(separator: 0)
    var places = Places(disks: paths.filter { $0.first != Self.linkMark }.map(BytePath.init))
    places.links = Set(paths.filter { $0.first == Self.linkMark }.map { BytePath($0.dropFirst()) })
    return places
  }
}

extension BytePath {
  /// Whether `other` is this path or lies below it.
  package func holds(_ other: BytePath) -> Bool { other.components.starts(with: components) }

  /// The absolute path, resolved as far as it exists.
  package var resolvedInPart: BytePath {
    (try? resolved()) ?? lastComponent.flatMap { parent == self ? nil : parent.resolvedInPart.appending($0) }
      ?? self
  }
}
