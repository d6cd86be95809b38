import NearbyFiles
import NearbySystem

/// Paths below the roots of a watch that a receiver has to hear of.
package struct Changes: Equatable, Sendable {
  private(set) var byRoot: [BytePath: Selection] = [:]

  package init() {}

  init(allOf roots: some Sequence<BytePath>) { for root in roots { byRoot[root] = .all } }

  package var isEmpty: Bool { byRoot.isEmpty }

  mutating func insert(_ path: some Collection<FileName>, below root: BytePath, isReplaced: Bool = false) {
    byRoot[root, default: Selection()].insert(path, isReplaced: isReplaced)
  }

  package mutating func add(_ other: Changes) {
    for (root, selection) in other.byRoot { byRoot[root, default: Selection()].add(selection) }
  }

  /// Takes out all that `other` covers.
  mutating func remove(_ other: Changes) {
    for (root, selection) in other.byRoot {
      byRoot[root]?.remove(selection)
      if byRoot[root]?.isEmpty == true { byRoot[root] = nil }
    }
  }

  func covers(_ other: Changes) -> Bool {
    var rest = other
    rest.remove(self)
    return rest.isEmpty
  }

  func filter(_ isIncluded: (_ root: BytePath) -> Bool) -> Changes {
    var part = self
    part.byRoot = byRoot.filter { isIncluded($0.key) }
    return part
  }
}
