/// First in, first out, in amortised constant time.
@usableFromInline
package struct Queue<Element> {
  @usableFromInline var slots: [Element?] = []
  @usableFromInline var head: Int = 0

  @inlinable package init() {}

  @inlinable package var count: Int { slots.count - head }

  @inlinable package var isEmpty: Bool { count == 0 }

  @inlinable package var first: Element? { isEmpty ? nil : slots[head] }

  @inlinable package mutating func append(_ element: Element) { slots.append(element) }

  @inlinable package mutating func popFirst() -> Element? {
    guard !isEmpty else { return nil }
    let element = slots[head].take()
    head += 1
    if head * 2 >= slots.count {
      slots.removeFirst(head)
      head = 0
    }
    return element
  }
}

extension Queue: Sendable where Element: Sendable {}
