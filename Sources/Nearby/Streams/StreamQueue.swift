import NearbySystem

/// The streams that peers have opened and the program has not yet taken, by channel.
final class StreamQueue: Sendable {
  private struct State {
    var channels: [String: [ByteStream]] = [:]
    var count: Int = 0
    var isFinished: Bool = false
  }

  private let state: Monitor<State> = Monitor(State())

  func add(_ stream: ByteStream, to channel: String) {
    let isAdded = state.update { state in
      guard !state.isFinished, state.count < Limits.untakenStreams else { return false }
      state.channels[channel, default: []].append(stream)
      state.count += 1
      return true
    }
    if !isAdded {
      stream.cancel(reason: NearbyError(.limitExceeded, "too many streams are waiting to be taken"))
    }
  }

  /// Nil once the session has ended, `peer` is gone or the task is cancelled.
  func next(on channel: String, from peer: Peer? = nil, isGone: () -> Bool = { false }) async -> ByteStream? {
    try? await state.wait { (state: inout State) -> ByteStream?? in
      guard let index = state.channels[channel]?.firstIndex(where: { peer == nil || $0.peer == peer }) else {
        return state.isFinished || isGone() ? .some(nil) : nil
      }
      let stream = state.channels[channel]?.remove(at: index)
      if state.channels[channel]?.isEmpty == true { state.channels[channel] = nil }
      state.count -= 1
      return stream
    }
  }

  /// Has the readers ask again whether their peers are gone.
  func wake() { state.update { _ in } }

  func finish() { state.update { $0.isFinished = true } }
}
