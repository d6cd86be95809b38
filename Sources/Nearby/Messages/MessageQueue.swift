import NearbySystem

/// A session's unread messages. A reliable one keeps its sender's credit until the program takes it.
final class MessageQueue: Sendable {
  private struct Entry {
    let message: Message
    /// Nil for an unreliable message.
    let link: Link?
  }

  private struct State {
    var entries: Queue<Entry> = Queue()
    var reliableCost: Int = 0
    var unreliableCount: Int = 0
    var isFinished: Bool = false

    mutating func append(_ entry: Entry) {
      entries.append(entry)
      if entry.link == nil { unreliableCount += 1 } else { reliableCost += entry.message.body.cost }
    }

    mutating func popFirst() -> Entry? {
      guard let entry = entries.popFirst() else { return nil }
      if entry.link == nil { unreliableCount -= 1 } else { reliableCost -= entry.message.body.cost }
      return entry
    }
  }

  private let state: Monitor<State> = Monitor(State())

  func add(_ body: MessageBody, from peer: Peer, on link: Link) {
    state.update {
      $0.append(Entry(message: Message(peer: peer, delivery: .reliable, body: body), link: link))
    }
  }

  func add(unreliable body: MessageBody, from peer: Peer) {
    state.update { state in
      guard state.unreliableCount < Limits.unreadDatagrams else { return }
      state.append(Entry(message: Message(peer: peer, delivery: .unreliable, body: body), link: nil))
    }
  }

  /// Each new link brings new credit, so a program that never reads must not keep every old link's messages.
  func linkEnded(_ id: LinkID) {
    state.update { state in
      guard state.reliableCost > Limits.orphanedMessagesSize else { return }
      for _ in 0..<state.entries.count {
        if let entry = state.popFirst(), entry.link?.id != id { state.append(entry) }
      }
    }
  }

  /// Nil once the session has ended and all are taken, or the task is cancelled.
  func next() async -> Message? {
    let entry = try? await state.wait { (state: inout State) -> Entry?? in
      if let entry = state.popFirst() { return entry }
      return state.isFinished ? .some(nil) : nil
    }
    if let entry { entry.link?.free(entry.message.body) }
    return entry?.message
  }

  func finish() { state.update { $0.isFinished = true } }
}
