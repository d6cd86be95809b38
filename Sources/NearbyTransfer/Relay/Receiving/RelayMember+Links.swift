package import Nearby
import NearbySystem

/// The links between members. Nothing that happens on one can fail a transfer.
extension RelayMember {
  // MARK: Serving

  /// Whether the sender has named this device as one that fetches here. Its word may come just after the caller.
  package func admits(_ id: DeviceID) async -> Bool {
    _ = try? await withTimeout(RelayLimits.dialTime) {
      try await self.state.waitUntil { $0.store.admitted.contains(id) || $0.end != nil }
    }
    return state.read { $0.store.admitted.contains(id) && $0.end == nil }
  }

  /// Gives an admitted member the pieces that it asks for, each once it is here, until either's run is over.
  package func serve(_ stream: ByteStream) async throws {
    let (link, id) = (ObjectIdentifier(stream), stream.peer.id)
    try state.update { state in
      guard state.store.admitted.contains(id), state.guests.count < RelayLimits.links,
        state.guests.values.count(where: { $0.id == id }) < RelayLimits.links / 4
      else { throw NearbyError(.declined, "it has no place for that member") }
      state.guests[link] = (id, [])
    }
    defer { state.update { $0.guests[link] = nil } }
    stream.limitBytesInFlight(to: RelayLimits.directPieces * RelayLimits.pieceBytes)
    try await whicheverEnds([
      { try await self.hearWants(on: stream) }, { try await self.givePieces(on: stream) },
      { try await self.state.waitUntil { $0.end != nil } },
    ])
  }

  private func hearWants(on stream: ByteStream) async throws {
    let link = ObjectIdentifier(stream)
    try await stream.forEachRelayMessage { message in
      try state.update { state in
        switch message {
        case .want(let name): state.guests[link]?.wanted.append(name)
        case .unwant(let name): state.guests[link]?.wanted.removeAll { $0 == name }
        default: throw message.outOfPlace
        }
        guard state.guests[link]?.wanted.count ?? 0 <= RelayLimits.openSteps.upperBound else {
          throw Violation("it wants too many pieces at once")
        }
      }
    }
  }

  private func givePieces(on stream: ByteStream) async throws {
    let link = ObjectIdentifier(stream)
    while true {
      try await state.waitUntil { $0.piece(for: link) != nil }
      let piece = state.update { state -> RelayMessage? in
        guard let name = state.piece(for: link), let packed = state.store[name] else { return nil }
        state.guests[link]?.wanted.removeAll { $0 == name }
        return .piece(name, packed)
      }
      if let piece { try await stream.write(piece.framed) }
    }
  }

  // MARK: Fetching

  /// Fetches from one member for as long as anything is due from it. The sender hears of any failure.
  func fetch(from source: Int) async {
    var isDue = true
    while isDue {
      let isIdle = Promise<Void>()
      if let contact = state.read({ $0.store.contacts[source] }) {
        try? await dial(contact.id, contact.address, RelayLimits.dialTime) { stream in
          let given = Locked<Set<PieceName>>([])
          try await whicheverEnds([
            { try await self.takePieces(on: stream, noting: given) },
            {
              try await self.ask(source, on: stream, knowing: given)
              isIdle.succeed(())
            },
          ])
        }
      }
      isDue = state.update { state in
        if isIdle.result == nil { state.store.miss(source) }
        if state.store.due(from: source).isEmpty { state.sources.remove(source) }
        return state.sources.contains(source)
      }
    }
  }

  private func takePieces(on stream: ByteStream, noting given: Locked<Set<PieceName>>) async throws {
    try await stream.forEachRelayMessage(counting: countWireBytes) { message in
      guard case .piece(let name, let packed) = message else { throw message.outOfPlace }
      guard try PieceName(of: packed) == name else { throw Violation("it passed on wrong bytes") }
      state.update { state in
        let isNew = state.store[name] == nil
        state.store.put(packed, named: name)
        if isNew, state.store[name] != nil { given.withLock { _ = $0.insert(name) } }
      }
    }
  }

  /// Keeps the member told of what is due from it. Returns once nothing has been for a while.
  private func ask(_ source: Int, on stream: ByteStream, knowing given: Locked<Set<PieceName>>) async throws {
    var asked: [PieceName] = []
    while true {
      let news: Void? = try await withTimeout(asked.isEmpty ? RelayLimits.idleTime : nil) { [asked] in
        try await self.state.waitUntil { $0.store.hasNews(for: source, beyond: asked) }
      }
      guard news != nil else { return }
      let due = state.read { $0.store.due(from: source) }
      let withdrawn = asked.filter { name in !due.contains(name) && given.withLock { $0.remove(name) } == nil
      }
      let messages =
        withdrawn.map(RelayMessage.unwant) + due.filter { !asked.contains($0) }.map(RelayMessage.want)
      try await stream.write(messages.flatMap(\.framed))
      asked = due
    }
  }
}

/// Runs all until one ends, and ends as that did.
private func whicheverEnds(_ tasks: [@Sendable () async throws -> Void]) async throws {
  try await withThrowingTaskGroup(of: Void.self) { group in
    for task in tasks { group.addTask { try await task() } }
    defer { group.cancelAll() }
    try await group.next()
  }
}
