/// A bounded queue between tasks. Unlike `AsyncStream`, a full one suspends the producer.
package final class Mailbox<Element: Sendable>: Sendable {
  /// Thrown to a producer once the mailbox is finished.
  package struct Finished: Error {}

  private struct State {
    var elements: Queue<Element> = Queue()
    var end: Result<Void, any Error>?
  }

  private let capacity: Int
  private let state: Monitor<State> = Monitor(State())

  package init(capacity: Int) { self.capacity = capacity }

  package var isEmpty: Bool { state.read { $0.elements.isEmpty } }

  /// Adds an element, waiting for room.
  package func send(_ element: Element) async throws {
    try await state.wait { (state: inout State) -> Void? in
      guard state.end == nil else { throw Finished() }
      return state.elements.count < capacity ? state.elements.append(element) : nil
    }
  }

  /// Adds an element unless the mailbox is full or finished.
  @discardableResult
  package func offer(_ element: Element) -> Bool {
    state.update { state in
      guard state.end == nil, state.elements.count < capacity else { return false }
      state.elements.append(element)
      return true
    }
  }

  /// Ends the mailbox. Consumers get what is queued, then nil or `error`. The first end stands.
  package func finish(throwing error: (any Error)? = nil) {
    state.update { $0.end = $0.end ?? error.map(Result.failure) ?? .success(()) }
  }

  /// The next element, or nil after the end.
  package func next() async throws -> Element? {
    try await state.wait { (state: inout State) -> Element?? in
      if let element = state.elements.popFirst() { return element }
      guard let end = state.end else { return .none }
      try end.get()
      return .some(nil)
    }
  }

  /// The next element if one is queued.
  package func poll() -> Element? { state.update { $0.elements.popFirst() } }
}
