import Nearby
import NearbySystem
public import NearbyTransfer

extension Sender {
  /// Sends `items`, and from then on whatever changes in them, until the task is cancelled.
  ///
  /// Each pass is a transfer of its own, under the receiver's first yes. A receiver that goes away is waited for
  /// without end. The options' intent must be to update or to mirror. The feature `force` and the
  /// removal limit cover only the first pass. What fails is tried again until it arrives.
  ///
  /// With `waitsForRecipients`, that also holds for one that is away, or fails, from the start.
  ///
  /// - Returns: Each recipient's last transfer, once all have been lost for good: never found, or said no.
  /// - Throws: `CancellationError`, or `NearbyError` when the items cannot be listed at first.
  public func watch(
    _ items: [Source.Item], listedBy listing: Source.Options = Source.Options(),
    toEach recipients: [Recipient], waitsForRecipients: Bool = false
  )
    async throws -> [Transfer]
  {
    guard context.options.transfer.intent.replaces, !context.options.removesSource else {
      throw NearbyError(.invalidArgument, "a watch must update or mirror, and leave its source")
    }
    let (recipients, shared) = try await prepare(for: recipients)
    var options = shared
    options.watchID = [UInt8].random(count: FileLimits.watchIDBytes)
    let reached = Locked<[RemoteDevice]>([])
    return try await withThrowingTaskGroup(of: Transfer?.self) { [context, options] group in
      // Each has its own watcher, so that one which is away holds up no other.
      for recipient in recipients {
        let watcher = try SourceWatcher(items, options: listing, intent: options.intent) {
          context.events.send(.notice($0))
        }
        let run = WatchRun(
          of: watcher, to: recipient, from: self, options: options, waitsForRecipient: waitsForRecipients)
        group.addTask { try await run.run(among: reached) }
      }
      return try await group.reduce(into: []) { if let last = $1, last.result != nil { $0.append(last) } }
    }
  }
}
