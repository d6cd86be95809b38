package import NearbyFiles
import NearbySystem

/// Chosen paths below a folder, as a tree. The folders on the way to them are sent too, without their other contents.
package struct Selection: Sendable {
  /// What a walk makes of a chosen name that nothing has.
  package enum Absence: Sendable {
    /// The user named it, so it fails. Links on the way to a name are followed.
    case fails
    /// It has been removed, which only its folder's time shows.
    case isIgnored
    /// It has been removed. For that, or a replacement, all that lies directly in its folder is sent: only in
    /// such a folder does a mirror make anything go.
    case listsFolder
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

  func merging(_ other: Selection) -> Selection {
    var both = Selection(isAll: isAll || other.isAll)
    both.isReplaced = isReplaced || other.isReplaced
    if !both.isAll { both.children = children.merging(other.children) { $0.merging($1) } }
    return both
  }

  subscript(name: FileName) -> Selection { isAll ? self : children[name] ?? Selection() }
}
