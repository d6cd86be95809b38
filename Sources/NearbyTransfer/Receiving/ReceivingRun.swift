import Nearby
import NearbySystem

/// One run of a transfer into an intake: this thread receives, and another publishes and confirms.
struct ReceivingRun: Sendable {
  private let reception: Reception
  private let folderTag: [UInt8]?
  private let channel: ReplyChannel
  private let batches: BatchQueue = BatchQueue()
  private let published: Promise<Void> = Promise()

  init(_ reception: Reception, folderTag: [UInt8]?, channel: ReplyChannel) {
    (self.reception, self.folderTag, self.channel) = (reception, folderTag, channel)
  }

  func receive(into target: IntakeTarget, audit: Audit) async throws {
    try await withThrowingTaskGroup(of: Void.self) { tasks in
      tasks.addTask { try await batches.keepTime() }
      tasks.addTask {
        do {
          try await withOwnThread(named: "nearby-publish", publish)
          published.succeed(())
        } catch {
          published.fail(error)
          throw error
        }
      }
      tasks.addTask { try await run(into: target, audit: audit) }
      defer { tasks.cancelAll() }
      for _ in ["published", "received"] { try await tasks.next() }
    }
  }

  private func run(into target: IntakeTarget, audit: Audit) async throws {
    var opened: (any Intake)?
    // Only once the workers have stopped.
    defer { opened?.close(resumable: true) }
    try await withWorkerPool(named: "nearby-stage", upTo: TransferLimits.workers) { workers in
      let intake = try await target.open(reception, workers: workers)
      opened = intake
      let receiver = EntryReceiver(into: intake, audit: audit, workers: workers, reporter: reception.reporter)
      var reader = MessageReader<SenderMessage>()
      let received = await Result(awaiting: {
        try await accept(on: intake.terms, growth: audit.growthAllowance)
        try await receiveEntries(by: receiver, from: &reader, into: intake)
      })
      // The files that came whole before a failure are saved all the same.
      receiver.abandon()
      batches.finish(with: intake)
      try await withoutCancellation { await Result(awaiting: { try await published.value }) }.get()
      try received.get()
      if let extras = try intake.extras() { try await settle(extras, by: receiver, from: &reader) }
      let (results, notices) = try intake.finish()
      try await confirm(results)
      for notice in notices { try await channel.send(ReceiverMessage.notice(notice).encoded) }
    }
  }

  private func accept(on terms: IntakeTerms, growth: UInt64) async throws {
    // Only a sender that got as far as `start` has forgotten what an earlier receiver confirmed. A mirror has
    // to hear every name again.
    let acceptance = ReceiverMessage.Acceptance(
      answersFirst: terms.asksFirst,
      continues: reception.reporter.hasStarted && !reception.offer.intent.isMirroring,
      flushes: terms.flushes, codecs: Codec.allCases, folder: terms.folder, landmark: terms.landmark,
      folderTag: terms.folder == nil ? nil : folderTag, features: terms.features,
      growth: terms.room.map { min($0, growth) }, losesNothing: true, isCopyInDoubt: terms.isCopyInDoubt,
      passesOn: channel.relay != nil,
      matchesFolders: terms.matchesFolders)
    try await channel.send(ReceiverMessage.accept(acceptance).encoded)
  }

  private func receiveEntries(
    by receiver: EntryReceiver, from reader: inout MessageReader<SenderMessage>, into intake: any Intake
  ) async throws {
    while !receiver.isFinished {
      guard let message = try reader.next() else {
        receiver.tellUnchanged()
        try await channel.send(&receiver.answers)
        let count = try await batches.parking(intake) { try await reader.refill(from: channel.source) }
        reception.reporter.countWireBytes(count)
        continue
      }
      if case .entry(let entry) = message, entry.kind == .folder, intake.backlog >= .nearlyFull {
        try await batches.send(from: intake)
      }
      try receiver.handle(message) { reader.keep($0) }
      if let file = receiver.fileBehind { try await file.drain() }
      if receiver.answers.isFull || message.kind == .folders { try await channel.send(&receiver.answers) }
      if receiver.isFinished || intake.backlog == .full { try await batches.send(from: intake) }
    }
    try await channel.send(&receiver.answers)
  }

  @Sendable private func publish() async throws {
    while let batch = try await batches.next() {
      let (results, failure) = try batch.publish()
      try await confirm(results)
      if let failure { throw failure }
    }
  }

  private func confirm(_ results: [Receipt]) async throws {
    guard !results.isEmpty else { return }
    var block = MessageBlock()
    for receipt in results {
      block.append(ReceiverMessage.result(index: receipt.index, receipt.outcome))
      if block.isFull { try await channel.send(&block) }
    }
    try await channel.send(&block)
  }

  /// The end of a mirror: names the extras, hears which have to stay, and has the others removed.
  private func settle(
    _ extras: Extras, by receiver: EntryReceiver, from reader: inout MessageReader<SenderMessage>
  )
    async throws
  {
    var block = MessageBlock()
    for number in 0..<extras.count {
      block.append(ReceiverMessage.extra(extras[number]))
      if block.isFull { try await channel.send(&block) }
    }
    block.append(ReceiverMessage.extrasEnd)
    try await channel.send(&block)
    receiver.awaitVerdict(on: extras)
    while !receiver.isFinished {
      try receiver.handle(try await reader.next(from: channel.source, reporter: reception.reporter))
    }
    while let (numbers, outcome) = try extras.removeNext() {
      for number in numbers {
        block.append(ReceiverMessage.extraResult(extras[number], outcome))
        if block.isFull { try await channel.send(&block) }
      }
    }
    try await channel.send(&block)
  }
}
