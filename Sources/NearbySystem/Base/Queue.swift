/// First in, first out, in amortised constant time.
package struct Queue<Element> {
  private var slots: [Element?] = []
  private var head: Int = 0

  package init() {}

  package var count: Int { slots.count - head }

  package var isEmpty: Bool { count == 0 }

  package var first: Element? { isEmpty ? nil : slots[head] }

  package mutating func append(_ element: Element) { slots.append(element) }

  package mutating func popFirst() -> Element? {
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
