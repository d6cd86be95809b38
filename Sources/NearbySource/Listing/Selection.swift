package import NearbyFiles
import NearbySystem

/// Chosen paths below a folder, as a tree. The folders on the way to them are sent too, without their other contents.
package struct Selection: Equatable, Sendable {
  /// What a walk makes of a chosen name that nothing has.
  package enum Absence: Sendable {
    /// The user named it, so it fails. Links on the way to a name are followed.
    case fails
    /// It has been removed, which only its folder's time shows.
    case isIgnored
    /// It has been removed. Its folder's entry names that, and a replacement, so that a mirror can make them go.
    case isNamed
  }

  package static let all: Selection = Selection(isAll: true)

  /// Whether the entry itself is chosen, with all below it.
  package private(set) var isAll: Bool = false
  private(set) var children: [FileName: Selection] = [:]
  /// What had the name is gone, and whatever has it now may be of another kind.
  private(set) var isReplaced: Bool = false

  package init() {}

  private init(isAll: Bool) { self.isAll = isAll }

  package var isEmpty: Bool { !isAll && children.isEmpty }

  package mutating func insert(_ path: some Collection<FileName>, isReplaced: Bool = false) {
    guard let name = path.first else {
      (isAll, children, self.isReplaced) = (true, [:], self.isReplaced || isReplaced)
      return
    }
    guard !isAll else { return }
    children[name, default: Selection()].insert(path.dropFirst(), isReplaced: isReplaced)
  }

  mutating func add(_ other: Selection) {
    isReplaced = isReplaced || other.isReplaced
    if other.isAll { (isAll, children) = (true, [:]) }
    guard !isAll else { return }
    for (name, child) in other.children { children[name, default: Selection()].add(child) }
  }

  /// Takes out all that `other` covers.
  mutating func remove(_ other: Selection) {
    if other.isAll { self = Selection() }
    for (name, child) in other.children {
      children[name]?.remove(child)
      if children[name]?.isEmpty == true { children[name] = nil }
    }
  }

  subscript(name: FileName) -> Selection { isAll ? self : children[name] ?? Selection() }
}
