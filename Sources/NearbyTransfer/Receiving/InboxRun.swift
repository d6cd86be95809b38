import Nearby
import NearbySystem

/// One run of a transfer into an inbox: this thread receives and stages, another flushes and confirms.
struct InboxRun: Sendable {
  let offer: Offer
  let folderTag: [UInt8]?
  let channel: ReplyChannel
  let reporter: Reporter

  private let groups: GroupQueue = GroupQueue()
  /// What only the inbox has, once the last entry of a mirror has come.
  private let extras: Locked<[ExtraFinder.Find]> = Locked([])

  init(offer: Offer, folderTag: [UInt8]?, channel: ReplyChannel, reporter: Reporter) {
    self.offer = offer
    self.folderTag = folderTag
    self.channel = channel
    self.reporter = reporter
  }

  func receive(
    from sender: DeviceID, into folder: RelativePath, of inbox: Inbox, confirmed: ConfirmedFiles, audit: Audit
  ) async throws {
    let writer = try await InboxWriter(
      of: offer, from: sender.description, into: folder, of: inbox, confirmed: confirmed,
      onNotice: reporter.notice)
    try await run(writer, in: folder, audit: audit)
    for notice in writer.traits.notices { try await channel.send(ReceiverMessage.notice(notice).encoded) }
  }

  private func run(_ writer: InboxWriter, in folder: RelativePath, audit: Audit) async throws {
    var isFinished = false
    defer { writer.close(isFinished: isFinished) }
    try await withWorkerPool(named: "nearby-stage", upTo: TransferLimits.workers) {
      try await run(writer, in: folder, audit: audit, workers: $0)
    }
    isFinished = true
  }

  private func run(_ writer: InboxWriter, in folder: RelativePath, audit: Audit, workers: WorkerPool)
    async throws
  {
    try await withThrowingTaskGroup(of: Void.self) { tasks in
      tasks.addTask { try? await groups.keepTime() }
      tasks.addTask {
        // The publisher passes a failure on, once it has saved the files that came whole before it.
        var group = PendingGroup()
        do {
          try await stage(writer, in: folder, audit: audit, workers: workers, leaving: &group)
          groups.finish(with: group, throwing: nil)
        } catch {
          groups.finish(with: group, throwing: writer.failure(error))
        }
      }
      defer { tasks.cancelAll() }
      try await withOwnThread(named: "nearby-publish") { try await publish(writer) }
    }
  }

  private func stage(
    _ writer: InboxWriter, in folder: RelativePath, audit: Audit, workers: WorkerPool,
    leaving unsent: inout PendingGroup
  ) async throws {
    let stager = EntryStager(writer)
    let base = try stager.base(folder)
    let answersFirst = try offer.features.contains(.archive) || stager.needsAsking(offer, in: base)
    // Only a sender that got as far as `start` has forgotten what an earlier receiver confirmed. A mirror has
    // to hear every name again.
    var acceptance = ReceiverMessage.Acceptance(
      answersFirst: answersFirst, continues: reporter.hasStarted && !offer.intent.isMirroring,
      flushes: writer.inbox.options.flushes,
      codecs: Codec.allCases, folder: base.savedPath(),
      landmark: answersFirst && !offer.intent.onlyCompares ? try? base.area.landmark() : nil,
      folderTag: folderTag, features: offer.features.intersection(.ofInbox))
    acceptance.growth = min(audit.growthAllowance, base.area.root.freeSpace() ?? .max)
    try await channel.send(ReceiverMessage.accept(acceptance).encoded)

    let receiver = EntryReceiver(
      of: offer, stager: stager, base: base, audit: audit, answersFirst: answersFirst, workers: workers,
      reporter: reporter)
    defer {
      receiver.abandon()
      unsent = receiver.group
    }
    func sendGroup() async throws {
      receiver.smallFiles.startBatch()
      try await groups.send(&receiver.group)
    }
    var reader = MessageReader<SenderMessage>()
    while !receiver.isFinished {
      let message = try reader.next()
      if case .entry(let entry) = message, entry.kind == .folder, receiver.group.isNearlyFull {
        try await sendGroup()
      }
      if let message { try receiver.handle(message) }
      if message == nil { receiver.shortcuts?.tell(in: &receiver.answers) }
      if message == nil || receiver.answers.isFull { try await channel.send(&receiver.answers) }
      if receiver.isFinished || receiver.group.isFull { try await sendGroup() }
      guard message == nil else { continue }
      let count = try await groups.holding(&receiver.group) { try await reader.refill(from: channel.stream) }
      reporter.countWireBytes(count)
    }
    extras.withLock { $0 = receiver.extras?.finds ?? [] }
  }

  private func publish(_ writer: InboxWriter) async throws {
    let publisher = Publisher(writer)
    var results = MessageBlock()
    var (behindFolders, hasFailures): ([IndexedEntry], Bool) = ([], false)
    while var group = try await groups.next() {
      let failure = awaitStaging(of: &group)
      if offer.intent == .mirror {
        behindFolders += group.filter(\.isBehindFolder)
        group.removeAll(where: \.isBehindFolder)
      }
      let outcomes = try await publish(group, by: publisher, results: &results)
      if let failure { throw failure }
      hasFailures = hasFailures || outcomes.contains { $0.status == .failed }
    }
    guard offer.intent.isMirroring else { return }
    if !hasFailures || offer.intent == .preview {
      try await MirrorEnding(writer: writer, channel: channel, reporter: reporter).run(extras.withLock { $0 })
    }
    try await publish(behindFolders, by: Publisher(writer), results: &results)
  }

  /// Waits for the workers. If the disk has failed them, it leaves the entries that came before, and returns why.
  private func awaitStaging(of group: inout [IndexedEntry]) -> (any Error)? {
    for place in group.indices {
      do { try group[place].pending.awaitStaging() } catch {
        // A staged folder must not carry the later ones into place unflushed.
        for entry in group[place...] { entry.pending.destination.parent.facts.stagedFolder?.loseFile() }
        group.removeSubrange(place...)
        return error
      }
    }
    return nil
  }

  @discardableResult
  private func publish(_ group: [IndexedEntry], by publisher: Publisher, results: inout MessageBlock)
    async throws
    -> [Outcome]
  {
    let outcomes = try publisher.publish(group.map(\.pending))
    for (entry, outcome) in zip(group, outcomes) {
      let standing = reporter.report(entry.pending.result(outcome), at: entry.index, size: entry.size)
      let receipt = Receipt(
        index: entry.index, status: standing.status,
        newName: outcome.name == entry.pending.destination.name ? nil : outcome.name, reason: outcome.reason,
        fingerprint: outcome.match?.fingerprint, replaced: standing.replaced)
      results.append(ReceiverMessage.result(receipt))
      if results.isFull { try await channel.send(&results) }
    }
    try await channel.send(&results)
    return outcomes
  }
}
