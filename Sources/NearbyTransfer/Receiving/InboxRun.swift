import Nearby
import NearbySystem

/// An arrival, with what its result needs to name it to the sender and to count it.
struct NumberedArrival: Sendable {
  let index: Int
  let size: UInt64
  let arrival: Arrival
}

/// One run of a transfer into an inbox: this thread receives and stages, another flushes and confirms.
struct InboxRun: Sendable {
  let offer: Offer
  let channel: ReplyChannel
  let reporter: Reporter

  private let groups: Mailbox<[NumberedArrival]> = Mailbox(capacity: TransferLimits.waitingGroups)

  init(offer: Offer, channel: ReplyChannel, reporter: Reporter) {
    self.offer = offer
    self.channel = channel
    self.reporter = reporter
  }

  func receive(
    from sender: DeviceID, into folder: RelativePath, of inbox: Inbox, shield: Shield, audit: Audit
  ) async throws {
    let delivery = try await Delivery(
      of: offer, from: sender.description, into: folder, of: inbox, shield: shield, onNotice: reporter.notice)
    var isFinished = false
    defer { delivery.close(isFinished: isFinished) }
    try await withThrowingTaskGroup(of: Void.self) { tasks in
      tasks.addTask { try await withOwnThread(named: "nearby-publish") { try await publish(delivery) } }
      tasks.addTask {
        // The publisher passes a failure on, once it has saved the files that came whole before it.
        do {
          try await stage(delivery, in: folder, audit: audit)
          groups.finish()
        } catch {
          groups.finish(throwing: delivery.inbox.failure(error))
        }
      }
      while try await tasks.next() != nil {}
    }
    isFinished = true
  }

  private func stage(_ delivery: Delivery, in folder: RelativePath, audit: Audit)
    async throws
  {
    let placer = Placer(delivery)
    let base = try placer.base(folder)
    // Only a sender that got as far as `start` has forgotten what an earlier receiver confirmed.
    let acceptance = ReceiverMessage.Acceptance(
      answersFirst: try offer.intent == .check || placer.mayHold(offer, in: base),
      continues: reporter.hasStarted,
      flushes: delivery.inbox.options.flushes, codecs: Codec.allCases, folder: base.savedPath)
    try await channel.send(ReceiverMessage.accept(acceptance).encoded)

    let receiver = EntryReceiver(
      placer: placer, base: base, audit: audit, answersFirst: acceptance.answersFirst, reporter: reporter)
    defer {
      receiver.abandon()
      groups.offer(receiver.takeArrivals())
    }
    var reader = MessageReader<SenderMessage>()
    var lastGroup = ContinuousClock.now
    while !receiver.isFinished {
      let message = try reader.next()
      if let message { try receiver.handle(message) }
      if message == nil || receiver.answers.isFull { try await channel.send(&receiver.answers) }
      let isLate = message == nil && receiver.arrivalCount > 0 && .now - lastGroup >= TransferLimits.groupWait
      if isLate || receiver.isFinished || receiver.isGroupFull {
        try await groups.send(receiver.takeArrivals())
        lastGroup = .now
      }
      if message == nil { reporter.countWireBytes(try await reader.refill(from: channel.stream)) }
    }
  }

  /// Groups that pile up during one flush share the next, so a slow disk gets fewer, larger flushes.
  private func publish(_ delivery: Delivery) async throws {
    let publisher = Publisher(delivery)
    var results = MessageBlock()
    while var group = try await groups.next() {
      for _ in 0..<TransferLimits.waitingGroups { group += groups.poll() ?? [] }
      for (numbered, outcome) in zip(group, try publisher.publish(group.map(\.arrival))) {
        let status = reporter.report(
          numbered.arrival.result(outcome), at: numbered.index, size: numbered.size)
        let newName = outcome.name == numbered.arrival.slot.name ? nil : outcome.name
        results.append(
          ReceiverMessage.result(
            Receipt(
              index: numbered.index, status: status, newName: newName, reason: outcome.reason,
              stamp: outcome.twin?.stamp)))
        if results.isFull { try await channel.send(&results) }
      }
      try await channel.send(&results)
    }
  }
}
