import Nearby
import NearbySystem
public import NearbyTransfer

extension Sender {
  /// Sends `items`, and from then on whatever changes in them, until the task is cancelled.
  ///
  /// Each pass is a transfer of its own, under the receiver's first yes. A receiver that goes away is waited for
  /// without end. The options' intent must be to update or to mirror. The feature `force` covers only the first pass.
  ///
  /// With `waitsForRecipients`, that also holds for one that is away from the start.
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
    return try await withThrowingTaskGroup(of: Transfer.self) { [context, options] group in
      // Each has its own watcher, so that one which is away holds up no other.
      for recipient in recipients {
        let watcher = try SourceWatcher(items, options: listing, intent: options.intent) {
          context.events.send(.notice($0))
        }
        group.addTask {
          let watch = Watch(
            of: watcher.names, to: recipient.device, events: context.events, onRelease: watcher.rescan)
          defer { watch.update { $0.hasEnded = true } }
          let first = SendJob(
            of: try await watcher.next(), options: options, to: recipient, from: self, among: reached)
          return try await self.runPasses(from: first, of: watcher, as: watch, waits: waitsForRecipients)
        }
      }
      return try await group.reduce(into: []) { if $1.result != nil { $0.append($1) } }
    }
  }

  private func runPasses(from first: SendJob, of watcher: SourceWatcher, as watch: Watch, waits: Bool)
    async throws -> Transfer
  {
    var (job, repeats): (SendJob, Int) = (first, 0)
    var folderTag: [UInt8]?
    while true {
      await job.run()
      try Task.checkCancellation()
      switch job.transfer.result {
      case .success(let summary):
        watch.update(peer: job.transfer.peer) { status in
          (status.isPastFirstPass, status.state) = (true, summary.isComplete ? .current : .behind)
          status.behindSinceTime = summary.isComplete ? nil : status.behindSinceTime ?? .now
          if summary.isComplete { status.lastCurrentTime = .now }
        }
        // A mirror removes nothing in a pass that something fails in, such as a file that has gone meanwhile.
        if !summary.isComplete, repeats < ServiceLimits.repeatedPasses, try await watcher.repeatIfOutdated() {
          repeats += 1
        } else {
          repeats = 0
        }
        // Another receiver of that name has had only this pass.
        if let earlier = exchange(&folderTag, with: job.outgoing.folderTag), earlier != folderTag {
          watcher.rescan()
        }
      case .failure(let error)
      where (waits && error.meansAway) || (job.call.standing.wasAccepted && !Self.endsWatch(error)):
        watch.update { status in
          status.state = error.meansAway ? .waiting : .behind
          status.behindSinceTime = error.meansAway ? nil : status.behindSinceTime ?? .now
        }
        watcher.rescan()
        folderTag = nil
        try await Task.sleep(
          for: error.meansAway ? ServiceLimits.passPauses.lowerBound : ServiceLimits.passPauses.upperBound)
      case .failure, nil:
        return job.transfer
      }
      job = job.followed(by: try await watcher.next())
      watch.update { if $0.state == .current { $0.state = .sending } }
    }
  }

  /// Whether somebody has said no, or trying again could only fail alike.
  private static func endsWatch(_ error: NearbyError) -> Bool {
    !error.meansAway
      && [.declined, .cancelled, .cancelledByPeer, .unsupported, .outdatedPeer, .tooLarge].contains(
        error.code)
  }
}

extension NearbyError {
  fileprivate var meansAway: Bool {
    [.peerNotFound, .unreachable, .linkLost].contains(code)
      || [.shutDown, .noRoom, .otherFolder].contains(peerReason)
  }
}
