import NearbySystem

/// Chosen paths below a folder, as a tree. The folders on the way to them are sent too, without their other contents.
package struct Selection: Sendable {
  /// What a walk makes of a chosen name that nothing has.
  package enum Absence: Sendable {
    /// The user named it, so it fails. Links on the way to a name are followed.
    case fails
    /// It has been removed, which only its folder's time shows.
    case isIgnored
    /// It has been removed. All that lies directly in its folder is sent, so that a mirror can tell.
    case listsFolder
  }

  package static let all: Selection = Selection(isAll: true)

  /// Whether the entry itself is chosen, with all below it.
  package private(set) var isAll: Bool = false
  private(set) var children: [FileName: Selection] = [:]

  package init() {}

  private init(isAll: Bool) { self.isAll = isAll }

  package var isEmpty: Bool { !isAll && children.isEmpty }

  package mutating func insert(_ path: some Collection<FileName>) {
    guard !isAll, let name = path.first else {
      self = .all
      return
    }
    children[name, default: Selection()].insert(path.dropFirst())
  }

  func merging(_ other: Selection) -> Selection {
    guard !isAll, !other.isAll else { return .all }
    var both = self
    both.children.merge(other.children) { $0.merging($1) }
    return both
  }

  subscript(name: FileName) -> Selection { isAll ? self : children[name] ?? Selection() }
}
