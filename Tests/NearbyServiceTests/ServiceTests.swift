import FoundationEssentials
import Nearby
import NearbyService
import NearbySystem
import NearbyTransfer
import Testing

/// A receiver and a sender on loopback, through the public API.
@Suite(.timeLimit(.minutes(1))) struct ServiceTests {
  private struct Setup {
    let root: String
    let events: Monitor<[Transfer.Event]>
    let recipient: Recipient

    func read(_ path: String) -> String? { try? String(contentsOfFile: "\(root)/\(path)", encoding: .utf8) }

    func waitForEnd() async throws -> Transfer.Event {
      try await events.wait { $0.last { $0.isLast } }
    }

    @discardableResult
    func send(_ items: [Source.Item], as device: LocalDevice? = nil, intent: Offer.Intent = .save)
      async throws
      -> TransferSummary
    {
      var options = Sender.Options()
      options.transfer.intent = intent
      return try await withSender(device ?? LocalDevice(identity: Identity()), options: options) {
        try await $0.send(Source(items), to: recipient)
      }
    }
  }

  private func file(_ text: String, named name: String = "f") throws -> Source.Item {
    .bytes(Array(text.utf8), named: try FileName(name))
  }

  private func receiving(
    askers: (String) -> [Receiver.Asker],
    onEvent: @escaping @Sendable (Transfer, Transfer.Event) -> Void = { _, _ in },
    _ body: (Setup) async throws -> Void
  ) async throws {
    let root = "/tmp/nearby-test-\([UInt8].random(count: 8).hex)"
    defer { try? FileManager.default.removeItem(atPath: root) }
    var options = Receiver.Options()
    (options.protocols, options.isVisible, options.inbox.createsParents) = ([.nearby(port: 0)], false, true)
    let device = try await LocalDevice(name: "desk", settingsFolder: "\(root)/in/settings")
    let receiver = try await Receiver(device, savingIn: "\(root)/in", options: options)
    let (port, events, askers) = (Promise<UInt16>(), Monitor<[Transfer.Event]>([]), askers(root))
    async let running: Void = receiver.run(askers: askers) { event in
      if case .listening(let endpoint) = event { port.succeed(endpoint.port) }
      guard case .transfer(let transfer, let step) = event else { return }
      onEvent(transfer, step)
      events.update { $0.append(step) }
    }
    try await body(Setup(root: root, events: events, recipient: "127.0.0.1:\(try await port.value)"))
    #expect(receiver.shutDown())
    try await running
  }

  private func code(of body: () async throws -> Void) async -> NearbyError.Code? {
    do { try await body() } catch { return (error as? NearbyError)?.code }
    return nil
  }

  @Test func aMessageIsKeptFromTheAskerAndComesAfterTheYes() async throws {
    let shown = Locked<String?>(nil)
    let ask: Receiver.Asker = { transfer in
      shown.withLock { $0 = transfer.offer.text }
      return .accept
    }
    try await receiving { _ in
      [ask]
    } _: { setup in
      try await setup.send([.text("secret"), file("1")])
      _ = try await setup.waitForEnd()
      let story = setup.events.read { $0 }.compactMap { event -> String? in
        switch event {
        case .offered: "offered"
        case .accepted: "accepted"
        case .text(let text): text
        case .file(let file): "\(file.status)"
        case .finished: "finished"
        default: nil
        }
      }
      #expect(story == ["offered", "accepted", "secret", "saved", "finished"])
      #expect(shown.withLock { $0 } == "")
      #expect(setup.read("in/f") == "1")
    }
  }

  @Test func theFirstAnswerCountsAndTheOtherQuestionsAreWithdrawn() async throws {
    let wasWithdrawn = Locked(false)
    let slow: Receiver.Asker = { _ in
      try? await Promise<Void>().value
      wasWithdrawn.withLock { $0 = true }
      return .decline
    }
    try await receiving { root in
      [slow, { _ in nil }, { _ in .accept(into: "\(root)/other") }]
    } _: { setup in
      try await setup.send([file("1")])
      #expect(wasWithdrawn.withLock { $0 })
      #expect([setup.read("other/f"), setup.read("in/f")] == ["1", nil])
    }
  }

  @Test func aPlainYesLetsNobodyReplaceOrCheckAFile() async throws {
    try await receiving { _ in
      [{ _ in .accept }]
    } _: { setup in
      try await setup.send([file("old")])
      for intent in [Offer.Intent.update, .check] {
        #expect(await code { try await setup.send([file("new")], intent: intent) } == .declined)
      }
      #expect(setup.read("in/f") == "old")
    }
  }

  @Test func onlyAnAnswerThatSaysSoConfirmsAPairing() async throws {
    let answers = Locked<[Answer]>([.pair, .accept(always: true), .accept])
    let ask: Receiver.Asker = { $0.isPairing ? answers.withLock { $0.popLast() } : .pair }
    try await receiving { _ in
      [ask]
    } _: { setup in
      let device = try LocalDevice(name: "anna", identity: Identity())
      func pair() async throws {
        _ = try await withSender(device) { try await $0.pair(with: setup.recipient) { _, _ in true } }
      }
      for _ in 0..<2 { #expect(await code(of: pair) == .declined) }
      #expect(await code { try await setup.send([file("1")], as: device) } == .declined)
      #expect(try await device.knownDevices.devices.isEmpty)
      try await pair()
      #expect(try await device.knownDevices.devices.map(\.isTrusted) == [true])
      try await setup.send([file("1")], as: device)
    }
  }

  @Test func alwaysTrustsTheKeyAndNotTheName() async throws {
    let answers = Locked<[Answer]>([.decline, .accept(always: true)])
    try await receiving { _ in
      [{ _ in answers.withLock { $0.popLast() } }]
    } _: { setup in
      let friend = try LocalDevice(name: "anna", identity: Identity())
      try await setup.send([file("1")], as: friend)
      try await setup.send([file("2")], as: friend, intent: .update)
      let impostor = try LocalDevice(name: "anna", identity: Identity())
      #expect(await code { try await setup.send([file("3")], as: impostor) } == .declined)
      #expect(setup.read("in/f") == "2")
      #expect(try await friend.knownDevices.devices.map(\.name) == ["desk"])
    }
  }

  @Test func noSenderReachesTheDevicesOwnSettings() async throws {
    try await receiving { _ in
      [{ .accept(allowing: $0.offer.intent) }]
    } _: { setup in
      let key = try #require(setup.read("in/settings/identity"))
      try FileManager.default.createDirectory(
        atPath: "\(setup.root)/settings", withIntermediateDirectories: true)
      try "other".write(toFile: "\(setup.root)/settings/identity", atomically: false, encoding: .utf8)
      #expect(
        await code { try await setup.send([.path("\(setup.root)/settings")], intent: .update) } == .incomplete
      )
      #expect(setup.read("in/settings/identity") == key)
    }
  }

  @Test func cancellingOneTransferLeavesTheReceiverRunning() async throws {
    let endless = Source.Item.stream(named: try FileName("endless")) { buffer in
      buffer.initializeMemory(as: UInt8.self, repeating: 1).count
    }
    try await receiving { _ in
      [{ _ in .accept }]
    } onEvent: { transfer, event in
      if case .progress = event, transfer.offer.byteCount == nil { transfer.cancel() }
    } _: { setup in
      #expect(await code { try await setup.send([endless]) } == .cancelledByPeer)
      guard case .failed(let error, let canResume) = try await setup.waitForEnd() else {
        Issue.record("it did not fail")
        return
      }
      #expect(error.code == .cancelled && !canResume)
      try await setup.send([file("1")])
    }
  }

  @Test func cancellingAnUnansweredOfferDeclinesIt() async throws {
    let ask: Receiver.Asker = { transfer in
      transfer.cancel()
      return try? await Promise<Answer>().value
    }
    try await receiving { _ in
      [ask]
    } _: { setup in
      #expect(await code { try await setup.send([file("1")]) } == .declined)
      guard case .declined(.byUser) = try await setup.waitForEnd() else {
        Issue.record("it was not declined")
        return
      }
    }
  }

  @Test func textThatNamesNobodyFailsAtOnce() async throws {
    try await withSender(LocalDevice(identity: Identity())) { sender in
      #expect(await code { try await sender.send(Source([.text("x")]), to: "box:70000") } == .invalidArgument)
    }
  }
}
