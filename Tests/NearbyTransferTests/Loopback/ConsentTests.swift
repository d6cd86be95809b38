import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@Suite(.timeLimit(.minutes(1))) struct ConsentTests {
  let disk: Scratch

  init() throws {
    disk = try Scratch()
    try disk.write("from/f", "new")
    try disk.write("from/g", "other")
    try disk.write("to/f", "old")
    try disk.age("to/f")
  }

  func outgoing(_ name: String = "f", intent: Offer.Intent = .save, text: String? = nil) async throws
    -> OutgoingTransfer
  {
    var options = OutgoingTransfer.Options()
    options.intent = intent
    let items = [Source.Item.path(disk.path("from/\(name)"))] + (text.map { [.text($0)] } ?? [])
    return OutgoingTransfer(try await Source(items), options: options)
  }

  func run(
    _ transfer: OutgoingTransfer, invitingWith context: [UInt8] = [],
    _ receive: @escaping @Sendable (TransferRequest, Invitation, Inbox) async throws -> TransferSummary
  ) async throws -> Run {
    let (run, inbox) = (Run(), try await disk.inbox())
    try await Pair.with(context: context) { pair in
      async let sent: Void = run.sender.run { try await transfer.run(on: pair.sending, to: pair.receiver) }
      await run.receiver.run { try await receive(pair.nextRequest(), pair.invitation, inbox) }
      await sent
    }
    return run
  }

  @Test(arguments: [(Offer.Intent.update, Offer.Intent.check), (.check, .update)])
  func anIntentNeedsItsOwnPermission(intent: Offer.Intent, other: Offer.Intent) async throws {
    for allowed in [[], [other]] as [Set] {
      let run = try await run(outgoing(intent: intent)) { try await $0.save(into: $2, allowing: allowed) }
      #expect(run.receiver.error?.code == .declined && run.sender.error?.code == .declined)
      #expect(run.sender.error?.message.contains(intent == .update ? "'update'" : "'check'") == true)
    }
    #expect(try disk.tree("to") == ["f": "old"])
    let run = try await run(outgoing(intent: intent)) { try await $0.save(into: $2, allowing: [intent]) }
    #expect(try run.sender.summary.count(of: intent == .update ? .saved : .different) == 1)
  }

  @Test func aYesToAnInvitationCoversItsOfferAlone() async throws {
    let invited = try await outgoing(text: "hi")
    let context = invited.offer.invitationContext
    let swapped = try await run(outgoing("g"), invitingWith: context) { try await $0.save(into: $2) }
    #expect(swapped.receiver.error?.code == .protocolViolation && swapped.sender.error != nil)
    #expect(try disk.tree("to") == ["f": "old"])
    let inMemory = try await run(outgoing("g"), invitingWith: context) { request, _, _ in
      _ = try await request.acceptBytes(limit: 100)
      return TransferSummary(results: [])
    }
    #expect(inMemory.receiver.error?.code == .protocolViolation)
    _ = try await run(invited, invitingWith: context) { try await $0.save(into: $2) }
    _ = try await run(outgoing("g"), invitingWith: Array("a room".utf8)) { try await $0.save(into: $2) }
    #expect(try disk.tree("to") == ["f": "old", "f (2)": "new", "g": "other"])
  }

  @Test func aMessageWaitsForConsentAndComesOnce() async throws {
    let transfer = try await outgoing(text: "secret")
    let context = transfer.offer.invitationContext
    #expect(try Offer(decoding: context).text == "")
    let (texts, kept) = (Locked<[String]>([]), Locked<IncomingTransfer?>(nil))
    for _ in 1...2 {
      let run = try await run(transfer, invitingWith: context) { request, invitation, inbox in
        let incoming =
          try kept.withLock { $0 }
          ?? IncomingTransfer(
            accepting: Offer(invitation), from: invitation.peer, into: inbox,
            onText: { text in texts.withLock { $0.append(text) } })
        kept.withLock { $0 = incoming }
        return try await incoming.run(request)
      }
      #expect(try run.sender.summary.isComplete)
    }
    #expect(texts.withLock { $0 } == ["secret"])
  }

  @Test func aMessageThatCannotBeShownDeclinesTheTransfer() async throws {
    let run = try await run(outgoing(text: "hi")) { request, _, inbox in
      try await IncomingTransfer(
        accepting: request.offer, from: request.peer, into: inbox,
        onText: { _ in throw NearbyError(.systemFailure, "no screen") }
      ).run(request)
    }
    #expect(run.sender.error?.message == "bob declined: no screen")
    #expect(try disk.tree("to") == ["f": "old"])
  }
}
