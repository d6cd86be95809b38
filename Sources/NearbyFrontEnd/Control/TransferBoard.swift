import Nearby
package import NearbyService
import NearbySystem
import NearbyTerminal
package import NearbyTransfer

/// What a receiver or a sender has in hand, as its events tell. Reading it never waits for an event's handler.
package final class TransferBoard: Sendable {
  package struct Entry: Sendable {
    package var number: Int?
    package let transfer: Transfer
    /// The answer that comes by the control socket.
    let answer: Promise<Answer> = Promise()
    /// The event by which it stopped waiting: `accepted`, or its last.
    let verdict: Promise<Transfer.Event> = Promise()
    let ending: Promise<Transfer.Event> = Promise()
    package var isRunning: Bool = false
    var wait: Transfer.Wait?
    var progress: TransferProgress?
  }

  package struct Contents: Sendable {
    package var port: UInt16?
    var page: Endpoint?
    /// Oldest first.
    package var entries: [Entry] = []
    var declined: [PeerStatus] = []
    var watches: [Watch] = []
    var shared: [FileName]?
    /// That of the watches or the share.
    var number: Int?
    /// Grows with each change.
    package var revision: UInt64 = 0
  }

  private let state: Monitor<Contents>
  private let nextNumber: (@Sendable () async -> Int)?

  /// A gate numbers what it asks about. `nextNumber` is for the rest, and is called only once somebody looks.
  init(numberedBy nextNumber: (@Sendable () async -> Int)? = nil, having number: Int? = nil) {
    (self.nextNumber, state) = (nextNumber, Monitor(Contents(number: number)))
  }

  var contents: Contents { state.read { $0 } }

  func entry(_ number: Int?) -> Entry? {
    number == nil ? nil : state.read { $0.entries.first { $0.number == number } }
  }

  func numberedContents() async -> Contents {
    let now = contents
    guard let nextNumber else { return now }
    if now.number == nil, !now.watches.isEmpty || now.shared != nil {
      let number = await nextNumber()
      change { $0.number = $0.number ?? number }
    }
    for entry in now.entries where entry.number == nil {
      let number = await nextNumber()
      update(entry.transfer) { $0.number = $0.number ?? number }
    }
    return contents
  }

  /// Says what others may fetch.
  package func note(sharing names: [FileName]) { change { $0.shared = names } }

  /// The contents, once `condition` holds for them.
  @discardableResult
  package func contents(when condition: (Contents) -> Bool) async throws -> Contents {
    try await state.waitUntil(condition)
    return contents
  }

  /// Wakes the watchers, for a change that is no event.
  @Sendable func touch() { change { _ in } }

  package func note(_ event: ServiceEvent) {
    switch event {
    case .listening(let endpoint) where endpoint.protocolName == .nearby: change { $0.port = endpoint.port }
    case .listening(let endpoint) where endpoint.url != nil: change { $0.page = endpoint }
    // A watch stands for its passes.
    case .transfer(let transfer, let step) where transfer.direction == .incoming || !transfer.offer.isWatch:
      note(step, of: transfer)
    case .watch(let watch):
      change { contents in
        if !contents.watches.contains(where: { $0 === watch }) { contents.watches.append(watch) }
        contents.watches.removeAll(where: \.status.hasEnded)
      }
    default: break
    }
  }

  private func note(_ event: Transfer.Event, of transfer: Transfer) {
    switch event {
    case .offered, .waiting:
      change { contents in
        guard !contents.entries.contains(where: { $0.transfer === transfer }) else { return }
        let isAskedAbout = transfer.number != nil
        contents.entries.append(Entry(number: transfer.number, transfer: transfer, isRunning: !isAskedAbout))
      }
      if case .waiting(let wait) = event { update(transfer) { $0.wait = wait } }
    case .accepted: update(transfer) { ($0.isRunning, $0.wait) = (true, nil) }?.verdict.succeed(event)
    case .progress(let progress): update(transfer) { ($0.progress, $0.wait) = (progress, nil) }
    case _ where event.isLast:
      guard let entry = update(transfer, { _ in }) else { return }
      let peer = PeerStatus(transfer.peer)
      change { contents in
        contents.entries.removeAll { $0.transfer === transfer }
        guard !entry.isRunning, peer.id != nil else { return }
        contents.declined = (contents.declined.filter { $0 != peer } + [peer]).suffix(
          FrontEndLimits.declinedDevices)
      }
      entry.verdict.succeed(event)
      entry.ending.succeed(event)
    default: break
    }
  }

  @discardableResult
  private func update(_ transfer: Transfer, _ body: (inout Entry) -> Void) -> Entry? {
    change { contents in
      guard let index = contents.entries.firstIndex(where: { $0.transfer === transfer }) else { return nil }
      body(&contents.entries[index])
      return contents.entries[index]
    }
  }

  private func change<Result>(_ body: (inout Contents) -> Result) -> Result {
    state.update { contents in
      contents.revision += 1
      return body(&contents)
    }
  }
}

extension TransferBoard.Entry {
  /// What a running transfer is doing: what moves to or from whom, and how far it is.
  var activity: TerminalText {
    let peer = transfer.peer
    if transfer.isPairing { return "\(peer.text) has yet to confirm the pairing" }
    let figures = progress.map {
      "\(Quantity.bytes($0.doneBytes)) so far, \(Quantity.rate($0.bytesPerSecond))"
    }
    let state =
      switch wait {
      case .redial: transfer.redialStatus
      case .recipient: "looking for it"
      case .answer: "waiting for its answer"
      default: figures ?? "starting"
      }
    let way = transfer.direction == .incoming ? "from" : "to"
    return "\(transfer.offer.headline) \(way) \(peer.text): \(state)"
  }
}
