import NearbyFiles
import NearbySQLite
import NearbySystem

/// Turns the service's events into history. It writes on a thread of its own, so no transfer waits for it.
package final class HistoryRecorder: Sendable {
  private struct State {
    var accepted: Set<Transfer.ID> = []
    var texts: [Transfer.ID: String] = [:]
    var troubles: [Transfer.ID: String] = [:]
    var isWriting: Bool = false
  }

  private let history: History
  private let onLoss: @Sendable (any Error) -> Void
  private let state: Locked<State> = Locked(State())
  private let backlog: Mailbox<HistoryEntry> = Mailbox(capacity: HistoryLimits.backlog)
  private let written: Promise<Void> = Promise()

  /// `onLoss` learns why entries could not be written.
  package init(to history: History = History(), onLoss: @escaping @Sendable (any Error) -> Void) {
    self.history = history
    self.onLoss = onLoss
  }

  package func record(_ event: ServiceEvent) {
    guard case .transfer(let transfer, let step) = event, !transfer.isPairing else { return }
    switch step {
    case .file(let file) where file.status.isWhole || file.status == .removed: return
    case .progress: return
    default: state.withLock { note(step, of: transfer, in: &$0) }
    }
  }

  /// Waits a moment for the last entries to be written, also in a cancelled task.
  package func finish() async {
    backlog.finish()
    guard state.withLock({ $0.isWriting }) else { return }
    await withoutCancellation { [written] in
      _ = try? await withTimeout(HistoryLimits.exitWait) { try await written.value }
    }
  }

  private func note(_ event: Transfer.Event, of transfer: Transfer, in state: inout State) {
    if !exchange(&state.isWriting, with: true) { startWriting() }
    if case .accepted = event { state.accepted.insert(transfer.id) }
    if case .text(let text) = event { state.texts[transfer.id] = text }
    if case .file(let file) = event, state.troubles[transfer.id] == nil {
      state.troubles[transfer.id] = "\(file.path): \(file.reason ?? file.status.description)"
    }
    guard event.isLast else { return }
    let entry = HistoryEntry(
      of: transfer, endedBy: event, wasAccepted: state.accepted.remove(transfer.id) != nil,
      text: state.texts.removeValue(forKey: transfer.id),
      trouble: state.troubles.removeValue(forKey: transfer.id))
    if let entry { backlog.offer(entry) }
  }

  private func startWriting() {
    Task.detached { [self] in
      defer { written.succeed(()) }
      try? await withOwnThread(named: "nearby-history") {
        // Opened while the first transfer runs, so that a short command has only its one write to wait for.
        // Later batches open it anew, as it may have been replaced.
        var ready = try? HistoryFile(at: history.path)
        while let first = try await backlog.next() {
          let entries = Array(
            sequence(first: first) { _ in self.backlog.poll() }.prefix(HistoryLimits.backlog))
          do { try write(entries, to: ready.take()) } catch { onLoss(error) }
        }
      }
    }
  }

  private func write(_ entries: [HistoryEntry], to ready: HistoryFile?) throws {
    do {
      try (ready ?? HistoryFile(at: history.path)).append(entries)
    } catch let failure as Database.Failure where failure.isDamage {
      try history.setAside()
      try HistoryFile(at: history.path).append(entries)
    }
  }
}
