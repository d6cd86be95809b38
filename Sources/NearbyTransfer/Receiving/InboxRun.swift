import Nearby
import NearbySystem

/// A pending entry, with what its result needs to name it to the sender and to count it.
struct IndexedEntry: Sendable {
  let index: Int
  let size: UInt64
  let pending: PendingEntry
}

/// One run of a transfer into an inbox: this thread receives and stages, another flushes and confirms.
struct InboxRun: Sendable {
  let offer: Offer
  let channel: ReplyChannel
  let reporter: Reporter

  private let groups: Mailbox<[IndexedEntry]> = Mailbox(capacity: TransferLimits.waitingGroups)

  init(offer: Offer, channel: ReplyChannel, reporter: Reporter) {
    self.offer = offer
    self.channel = channel
    self.reporter = reporter
  }

  func receive(
    from sender: DeviceID, into folder: RelativePath, of inbox: Inbox, confirmed: ConfirmedFiles, audit: Audit
  ) async throws {
    let writer = try await InboxWriter(
      of: offer, from: sender.description, into: folder, of: inbox, confirmed: confirmed,
      onNotice: reporter.notice)
    var isFinished = false
    defer { writer.close(isFinished: isFinished) }
    try await withThrowingTaskGroup(of: Void.self) { tasks in
      tasks.addTask { try await withOwnThread(named: "nearby-publish") { try await publish(writer) } }
      tasks.addTask {
        // The publisher passes a failure on, once it has saved the files that came whole before it.
        do {
          try await stage(writer, in: folder, audit: audit)
          groups.finish()
        } catch {
          groups.finish(throwing: writer.inbox.failure(error))
        }
      }
      while try await tasks.next() != nil {}
    }
    isFinished = true
  }

  private func stage(_ writer: InboxWriter, in folder: RelativePath, audit: Audit)
    async throws
  {
    let stager = EntryStager(writer)
    let base = try stager.base(folder)
    // Only a sender that got as far as `start` has forgotten what an earlier receiver confirmed.
    let acceptance = ReceiverMessage.Acceptance(
      answersFirst: try offer.intent == .check || stager.mayHold(offer, in: base),
      continues: reporter.hasStarted,
      flushes: writer.inbox.options.flushes, codecs: Codec.allCases, folder: base.savedPath)
    try await channel.send(ReceiverMessage.accept(acceptance).encoded)

    let receiver = EntryReceiver(
      stager: stager, base: base, audit: audit, answersFirst: acceptance.answersFirst, reporter: reporter)
    defer {
      receiver.abandon()
      groups.offer(receiver.takePendingEntries())
    }
    var reader = MessageReader<SenderMessage>()
    var lastGroup = ContinuousClock.now
    while !receiver.isFinished {
      let message = try reader.next()
      if let message { try receiver.handle(message) }
      if message == nil || receiver.answers.isFull { try await channel.send(&receiver.answers) }
      let isLate = message == nil && receiver.pendingCount > 0 && .now - lastGroup >= TransferLimits.groupWait
      if isLate || receiver.isFinished || receiver.isGroupFull {
        try await groups.send(receiver.takePendingEntries())
        lastGroup = .now
      }
      if message == nil { reporter.countWireBytes(try await reader.refill(from: channel.stream)) }
    }
  }

  /// Groups that pile up during one flush share the next, so a slow disk gets fewer, larger flushes.
  private func publish(_ writer: InboxWriter) async throws {
    let publisher = Publisher(writer)
    var results = MessageBlock()
    while var group = try await groups.next() {
      for _ in 0..<TransferLimits.waitingGroups { group += groups.poll() ?? [] }
      for (numbered, outcome) in zip(group, try publisher.publish(group.map(\.pending))) {
        let status = reporter.report(
          numbered.pending.result(outcome), at: numbered.index, size: numbered.size)
        let newName = outcome.name == numbered.pending.destination.name ? nil : outcome.name
        results.append(
          ReceiverMessage.result(
            Receipt(
              index: numbered.index, status: status, newName: newName, reason: outcome.reason,
              stamp: outcome.match?.stamp)))
        if results.isFull { try await channel.send(&results) }
      }
      try await channel.send(&results)
    }
  }
}
