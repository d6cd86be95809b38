/// A bounded queue of what links have brought, in which a flood pushes out its own entries first.
///
/// Refusing newcomers when full would let anyone keep all others out. So the newcomer always enters, and the
/// host that holds the most slots loses its oldest.
package struct FairEvictionQueue<Element> {
  private struct Slot {
    let id: LinkID
    let host: [UInt8]
    let element: Element
  }

  private let capacity: Int
  private var slots: [Slot] = []
  private var countsByHost: [[UInt8]: Int] = [:]

  package init(capacity: Int) { self.capacity = capacity }

  /// Oldest first.
  var elements: [Element] { slots.map(\.element) }

  /// Returns the element that had to make room.
  package mutating func admit(_ element: Element, id: Int, from host: [UInt8]) -> Element? {
    slots.append(Slot(id: id, host: host, element: element))
    countsByHost[host, default: 0] += 1
    return slots.count > capacity ? evict() : nil
  }

  mutating func evict() -> Element? {
    let most = countsByHost.values.max()
    return slots.first { countsByHost[$0.host] == most }.flatMap { remove($0.id) }
  }

  @discardableResult
  package mutating func remove(_ id: Int) -> Element? {
    guard let index = slots.firstIndex(where: { $0.id == id }) else { return nil }
    let slot = slots.remove(at: index)
    countsByHost[slot.host] = countsByHost[slot.host].flatMap { $0 > 1 ? $0 - 1 : nil }
    return slot.element
  }
}
