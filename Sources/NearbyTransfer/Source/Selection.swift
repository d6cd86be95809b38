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

  /// Whether everything below is chosen.
  package private(set) var isAll: Bool = false
  private(set) var children: [FileName: Selection] = [:]
  /// Whether this very entry is chosen, and does not merely lie on the way.
  private(set) var isChosen: Bool = false

  package init() {}

  private init(isAll: Bool) { (self.isAll, isChosen) = (isAll, isAll) }

  package var isEmpty: Bool { !isChosen && children.isEmpty }

  /// Chooses what is at `path`: if it is a folder, with its contents or without.
  package mutating func insert(_ path: some Collection<FileName>, withContents: Bool = true) {
    guard !isAll else { return }
    if let name = path.first {
      children[name, default: Selection()].insert(path.dropFirst(), withContents: withContents)
    } else if withContents {
      self = .all
    } else {
      isChosen = true
    }
  }

  subscript(name: FileName) -> Selection { isAll ? self : children[name] ?? Selection() }
}
