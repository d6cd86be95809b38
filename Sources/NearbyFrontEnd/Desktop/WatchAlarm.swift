import Nearby
package import NearbyService
import NearbySystem

/// Says on the desktop that a watch has long been behind with its receiver there, until that is no longer so.
package final class WatchAlarm: Sendable {
  private let patience: Duration
  private let session: DesktopSession = DesktopSession()
  private let tasks: TaskScope = TaskScope()
  /// For each watch that is behind, what is kept when it no longer is.
  private let reliefs: Locked<[Watch.ID: Promise<Void>]> = Locked([:])

  init(after patience: Duration) { self.patience = patience }

  package func note(_ event: ServiceEvent) {
    guard case .watch(let watch) = event else { return }
    let status = watch.status
    guard status.behindSinceTime != nil, !status.hasEnded else {
      reliefs.withLock { $0.removeValue(forKey: watch.id) }?.succeed(())
      return
    }
    guard reliefs.withLock({ $0[watch.id] == nil }) else { return }
    let relief = Promise<Void>()
    reliefs.withLock { $0[watch.id] = relief }
    tasks.run { [self] in
      try? await cancelling { [self] in
        try await Task.sleep(for: patience)
        _ = try await NotificationServer(in: session).show { DesktopNotification(behind: watch) }
      } when: {
        try await relief.value
      }
    }
  }

  /// Says that a watch which nobody looks at has ended with this transfer.
  package func announce(endOf transfer: Transfer) async {
    guard case .failure(let error) = transfer.result else { return }
    try? await NotificationServer(in: session).post(DesktopNotification(endOf: transfer, error))
  }

  /// Withdraws what stands.
  package func close() async { await tasks.closeSoon() }
}
