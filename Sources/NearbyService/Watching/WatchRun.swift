import Nearby
import NearbySystem
import NearbyTransfer

/// One recipient's watch: it feeds a `WatchState` with changes and results, and runs the passes that this asks for.
final class WatchRun: Sendable {
  private let watcher: SourceWatcher
  private let sender: Sender
  private let recipient: Recipient
  private let options: OutgoingTransfer.Options
  private let waitsForRecipient: Bool
  private let state: Monitor<WatchState>
  private let watch: Watch
  /// Keeps statuses in the order of the states that they tell of.
  private let telling: Locked<Void> = Locked(())

  init(
    of watcher: SourceWatcher, to recipient: Recipient, from sender: Sender,
    options: OutgoingTransfer.Options,
    waitsForRecipient: Bool
  ) {
    (self.watcher, self.recipient, self.sender) = (watcher, recipient, sender)
    (self.options, self.waitsForRecipient) = (options, waitsForRecipient)
    let state = Monitor(WatchState(of: watcher.everything, at: .now))
    self.state = state
    watch = Watch(of: watcher.names, to: recipient.device, events: sender.context.events) {
      state.update { $0.releaseRemovals(at: .now) }
    }
  }

  /// Returns the last transfer, once the recipient is lost for good. The runs of one watch share `reached`.
  func run(among reached: Locked<[RemoteDevice]>) async throws -> Transfer? {
    defer { watch.update { $0.hasEnded = true } }
    return try await withThrowingTaskGroup(of: Transfer?.self) { group in
      group.addTask {
        try await self.watcher.observe { changes in self.change { $0.note(changes, at: .now) } }
        return nil
      }
      group.addTask { try await self.runPasses(among: reached) }
      defer { group.cancelAll() }
      return try await group.next() ?? nil
    }
  }

  private func runPasses(among reached: Locked<[RemoteDevice]>) async throws -> Transfer {
    /// That of the last pass that the receiver has accepted.
    var earlier: Call?
    var (isFirst, folderTag): (Bool, [UInt8]?) = (true, nil)
    var others = reached
    while true {
      let pass = try await nextPass()
      let listing = try await watcher.list(
        pass.changes, isFirst: isFirst, isStrict: isFirst && !waitsForRecipient)
      var report = WatchState.Report(.unsent)
      (report.failures, report.wholeListing) = (listing.postponed, listing.wholeListing)
      if let source = listing.source {
        let failures = Locked(listing.postponed)
        let job = SendJob(
          of: source, options: options(of: pass, listing, isFirst: isFirst), to: recipient, from: sender,
          among: others, after: earlier, as: isFirst ? Transfer.Kind.send : Transfer.Kind.laterPass,
          events: events(noting: failures))
        change { $0.noteDial(at: .now) }
        let outcome = await job.run()
        try Task.checkCancellation()
        if job.call.standing.chosen != nil { others = Locked([]) }
        if job.call.standing.wasAccepted { earlier = job.call }
        watch.update(peer: job.transfer.peer) { _ in }
        // Another receiver of that name has had only this pass.
        let tag = job.outgoing.folderTag ?? folderTag
        report.isCopyInDoubt = exchange(&folderTag, with: tag) != tag || job.outgoing.isCopyInDoubt
        switch outcome {
        case .success(let summary):
          (report.ending, report.heldRemovals) = (.finished, summary.heldRemovalCount)
          report.failures = failures.withLock { $0 }
          isFirst = false
        case .failure(let error as NearbyError) where error.code == .holdsInbox:
          report.ending = .unsent
          change { $0.note(self.watcher.everything, at: .now) }
        case .failure:
          guard case .failure(let error) = job.transfer.result, !error.endsWatch,
            earlier != nil || waitsForRecipient
          else { return job.transfer }
          report.ending = error.meansAway ? .away : .failed
          isFirst = earlier == nil
          if error.code == .noSpace, pass.hasNews, try await sendWhatFits(of: listing, after: job.call) {
            report.isCopyInDoubt = true
          }
        }
      }
      change { $0.end(with: report, at: .now) }
    }
  }

  /// Sends the smaller files of a pass that has found no room, so that they do not wait for the larger. The pass
  /// still counts as failed. Returns whether the copy is in doubt.
  private func sendWhatFits(of listing: SourceWatcher.Listing, after call: Call) async throws -> Bool {
    var (options, tried) = (options, listing.source)
    options.features.remove(.force)
    while let larger = tried,
      let source = try? await watcher.smallerFiles(of: larger, listedFor: listing.changes)
    {
      let job = SendJob(
        of: source, options: options, to: recipient, from: sender, among: Locked([]), after: call,
        as: Transfer.Kind.laterPass, events: events(noting: Locked(Changes())))
      await job.run()
      try Task.checkCancellation()
      guard case .failure(let error) = job.transfer.result, error.code == .noSpace else {
        return job.outgoing.isCopyInDoubt
      }
      tried = source
    }
    return false
  }

  private func nextPass() async throws -> WatchState.Pass {
    while true {
      let (pass, due) = state.update { ($0.begin(at: .now), $0.nextPass) }
      if let pass {
        change { _ in }
        return pass
      }
      try await withTimeout(max(.zero, due - .now)) { try await self.state.waitUntil { $0.nextPass < due } }
      try Task.checkCancellation()
    }
  }

  private func options(of pass: WatchState.Pass, _ listing: SourceWatcher.Listing, isFirst: Bool)
    -> OutgoingTransfer.Options
  {
    var options = options
    if !isFirst {
      options.features.remove(.force)
      options.removalLimit = pass.released.map(RemovalLimit.files) ?? .half
    }
    options.vet = { [watcher] peer, landmark, base in
      watcher.claimRoots(to: peer.description)
      guard listing.wholeListing != nil, let source = listing.source, let landmark, let base,
        watcher.leavesOutInbox(of: source, markedBy: landmark, savingIn: base)
      else { return }
      throw NearbyError(
        .holdsInbox, "what it sends holds the receiver's folder, so it begins again without that")
    }
    return options
  }

  /// Passes on a pass's events, and takes from them whether the receiver is there and what has not arrived.
  private func events(noting failures: Locked<Changes>) -> EventSink {
    EventSink { [self] event in
      if case .transfer(let transfer, let step) = event {
        switch step {
        case .offered, .accepted: change { $0.noteAnswer() }
        case .waiting(.redial): change { $0.noteDial(at: .now) }
        case .file(let file) where [.failed, .skipped].contains(file.status):
          failures.withLock { watcher.add(file.path, to: &$0) }
        default: break
        }
        if transfer.isProbe { return }
      }
      sender.context.events.send(event)
    }
  }

  private func change(_ change: (inout WatchState) -> Void) {
    state.update(change)
    telling.withLock { _ in
      let (standing, held, hasFinishedPass) = state.read {
        ($0.standing(at: .now), $0.heldRemovals, $0.hasFinishedPass)
      }
      watch.update { status in
        let new = Watch.State(standing)
        if new != status.state {
          if new == .current || status.state == .current { status.lastCurrentTime = .now }
          status.behindSinceTime = new == .behind ? .now : nil
        }
        (status.state, status.heldRemovals, status.isPastFirstPass) = (new, held, hasFinishedPass)
      }
    }
  }
}

extension Watch.State {
  fileprivate init(_ standing: WatchState.Standing) {
    self =
      switch standing {
      case .current: .current
      case .sending: .sending
      case .waiting: .waiting
      case .behind: .behind
      }
  }
}

extension NearbyError.Code {
  /// A watch has found the receiver's folder in what it sends.
  static let holdsInbox: Self = Self(rawValue: "holds_inbox")
}

extension NearbyError {
  fileprivate var meansAway: Bool {
    [.peerNotFound, .unreachable, .linkLost].contains(code)
      || [.shutDown, .noRoom, .otherFolder].contains(peerReason)
  }

  /// Whether somebody has said no, or trying again could only fail alike.
  fileprivate var endsWatch: Bool {
    !meansAway
      && [.declined, .cancelled, .cancelledByPeer, .unsupported, .outdatedPeer, .tooLarge].contains(code)
  }
}
