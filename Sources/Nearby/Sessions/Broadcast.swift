import NearbySystem

/// Sends each event to every current reader. A reader that falls far behind loses the oldest.
final class Broadcast<Event: Sendable>: Sendable {
  private struct State {
    var readers: [Int: AsyncStream<Event>.Continuation] = [:]
    var lastNumber: Int = 0
    var isFinished: Bool = false
  }

  private let state: Locked<State> = Locked(State())

  /// A new sequence and the step that starts it, so that a caller can choose its place among the events.
  func makeReader() -> (events: AsyncStream<Event>, start: @Sendable ([Event]) -> Void) {
    let (events, reader) = AsyncStream<Event>.makeStream(
      bufferingPolicy: .bufferingNewest(Limits.unreadEvents))
    return (events, { self.add(reader, first: $0) })
  }

  /// A new sequence of the events from now on.
  var events: AsyncStream<Event> {
    let (events, start) = makeReader()
    start([])
    return events
  }

  func send(_ event: Event) {
    for reader in state.withLock({ Array($0.readers.values) }) { reader.yield(event) }
  }

  func finish() {
    let readers = state.withLock { state in
      state.isFinished = true
      return Array(state.readers.values)
    }
    for reader in readers { reader.finish() }
  }

  private func add(_ reader: AsyncStream<Event>.Continuation, first: [Event]) {
    for event in first { reader.yield(event) }
    let number = state.withLock { (state: inout State) -> Int? in
      guard !state.isFinished else { return nil }
      state.lastNumber += 1
      state.readers[state.lastNumber] = reader
      return state.lastNumber
    }
    guard let number else { return reader.finish() }
    reader.onTermination = { [state] _ in state.withLock { _ = $0.readers.removeValue(forKey: number) } }
  }
}
