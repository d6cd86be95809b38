import NearbySystem

/// A session's unread messages, and the events among them. A reliable message keeps its sender's credit
/// until the program takes it.
final class MessageQueue: Sendable {
  private struct Entry {
    let message: Message
    /// Nil for an unreliable message.
    let link: Link?
    /// How many events came before it.
    let earlierEvents: Int
  }

  private struct State {
    var entries: Queue<Entry> = Queue()
    var reliableCost: Int = 0
    var unreliableCount: Int = 0
    var isFinished: Bool = false
    var events: Queue<SessionEvent> = Queue()
    var takenEvents: Int = 0
    /// Who is connected, by the events taken so far.
    var members: Set<Peer> = []
    var poll: BriefPoll = BriefPoll(limit: Limits.messagePoll)

    mutating func append(_ message: Message, on link: Link?) {
      append(Entry(message: message, link: link, earlierEvents: takenEvents + events.count))
    }

    mutating func popEvent() -> SessionEvent? {
      guard let event = events.popFirst() else { return nil }
      takenEvents += 1
      if event.state == .connected { members.insert(event.peer) } else { members.remove(event.peer) }
      return event
    }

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
      $0.append(Message(peer: peer, delivery: .reliable, body: body), on: link)
    }
  }

  func add(unreliable body: MessageBody, from peer: Peer) {
    state.update { state in
      guard state.unreliableCount < Limits.unreadDatagrams else { return }
      state.append(Message(peer: peer, delivery: .unreliable, body: body), on: nil)
    }
  }

  /// Gives `event` its place among the messages. This is done under the mesh's lock, before the peer can
  /// act on it, so readers are woken later, by `wake`.
  func place(_ event: SessionEvent) {
    state.updateWithoutWaking { state in
      state.events.append(event)
      if state.events.count > Limits.unreadEvents { _ = state.popEvent() }
    }
  }

  func wake() { state.update { _ in } }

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
    let entry = try? await wait { (state: inout State) -> Entry?? in
      if let entry = state.popFirst() { return entry }
      return state.isFinished ? .some(nil) : nil
    }
    if let entry { entry.link?.free(entry.message.body) }
    return entry?.message
  }

  /// As `next`, with the events in their places.
  func nextActivity() async -> SessionActivity? {
    while true {
      var link: Link?
      var isFromMember = true
      let activity = try? await wait { (state: inout State) -> SessionActivity?? in
        if state.takenEvents < state.entries.first?.earlierEvents ?? .max, let event = state.popEvent() {
          return .event(event)
        }
        guard let entry = state.popFirst() else { return state.isFinished ? .some(nil) : nil }
        (link, isFromMember) = (entry.link, state.members.contains(entry.message.peer))
        return .message(entry.message)
      }
      if case .message(let message) = activity { link?.free(message.body) }
      // A message can cross the end of its link, and is then lost with it.
      if isFromMember { return activity }
    }
  }

  func finish() { state.update { $0.isFinished = true } }

  private func wait<Value>(for attempt: (inout State) -> Value?) async throws -> Value {
    let start = ContinuousClock.now
    state.read { $0.poll }.poll { state.read { !$0.entries.isEmpty } }
    return try await state.wait { state in
      let value = attempt(&state)
      if value != nil { state.poll.noteWait(since: start) }
      return value
    }
  }
}
