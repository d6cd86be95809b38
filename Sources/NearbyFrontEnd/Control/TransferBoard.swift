import Nearby
package import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// What a receiver has in hand, as its events tell. Reading it never waits for an event's handler.
package final class TransferBoard: Sendable {
  package struct Entry: Sendable {
    package let number: Int
    package let transfer: Transfer
    /// The answer that comes by the control socket.
    let answer: Promise<Answer> = Promise()
    /// The event by which it stopped waiting: `accepted`, or its last.
    let verdict: Promise<Transfer.Event> = Promise()
    let ending: Promise<Transfer.Event> = Promise()
    package var isRunning: Bool = false
    var isLinkLost: Bool = false
    var progress: TransferProgress?
  }

  package struct Contents: Sendable {
    package var port: UInt16?
    /// Oldest first.
    package var entries: [Entry] = []
    var declined: [PeerStatus] = []
    /// Grows with each change.
    package var revision: UInt64 = 0
  }

  private let state: Monitor<Contents> = Monitor(Contents())

  var contents: Contents { state.read { $0 } }

  func entry(_ number: Int?) -> Entry? { state.read { $0.entries.first { $0.number == number } } }

  /// The contents, once `condition` holds for them.
  @discardableResult
  package func contents(when condition: (Contents) -> Bool) async throws -> Contents {
    try await state.waitUntil(condition)
    return contents
  }

  /// Wakes the watchers, for a change that is no event.
  func touch() { change { _ in } }

  package func note(_ event: ServiceEvent) {
    switch event {
    case .listening(let endpoint) where endpoint.protocolName == .nearby: change { $0.port = endpoint.port }
    case .transfer(let transfer, let step): note(step, of: transfer)
    default: break
    }
  }

  private func note(_ event: Transfer.Event, of transfer: Transfer) {
    switch event {
    case .offered:
      guard let number = transfer.number else { return }
      change { $0.entries.append(Entry(number: number, transfer: transfer)) }
    case .accepted: update(transfer) { $0.isRunning = true }?.verdict.succeed(event)
    case .waiting(let wait): update(transfer) { $0.isLinkLost = wait == .redial }
    case .progress(let progress): update(transfer) { ($0.progress, $0.isLinkLost) = (progress, false) }
    case _ where event.isLast:
      guard let entry = entry(transfer.number) else { return }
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
  /// What a running transfer is doing: what comes from whom, and how far it is.
  var activity: TerminalText {
    let peer = transfer.peer
    if transfer.isPairing { return "\(peer.text) has yet to confirm the pairing" }
    let figures = progress.map {
      "\(Quantity.bytes($0.doneBytes)) so far, \(Quantity.rate($0.bytesPerSecond))"
    }
    let state = isLinkLost ? transfer.redialStatus : figures ?? "starting"
    return "\(transfer.offer.headline) from \(peer.text): \(state)"
  }
}
