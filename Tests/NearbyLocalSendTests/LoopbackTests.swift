import Foundation
import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer
import Testing

@testable import NearbyLocalSend

/// Our sender and our receiver, over HTTPS on loopback, without discovery.
@Suite(.timeLimit(.minutes(2))) struct LoopbackTests {
  private struct Ends: Sendable {
    let sender: LocalSendSender
    let device: LocalSendDevice
    let inbox: String
    /// How each offer ended at the receiver: with its message, if it had one.
    let outcomes: Mailbox<Result<String?, any Error>>

    @discardableResult
    func send(
      _ items: [Source.Item], to other: LocalSendDevice? = nil, options: OutgoingSession.Options = .init()
    ) async throws -> TransferSummary {
      let transfer = ForeignSender(try await Source(items))
      return try await OutgoingSession(transfer, to: other ?? device, from: sender, options: options).run {
        _ in
      }
    }

    func failureAtReceiver() async throws -> NearbyError.Code? {
      guard case .failure(let error) = try await outcomes.next() else { return nil }
      return (error as? NearbyError)?.code
    }
  }

  private let file: Source.Item = .bytes([1, 2, 3], named: try! FileName("a"))

  private func withEnds(
    pin: String? = nil, consent: @escaping @Sendable () async throws -> Void = {},
    _ body: (Ends) async throws -> Void
  ) async throws {
    try await withScratchFolder { folder in
      let inbox = try await Inbox(LocalPath(folder))
      var options = LocalSendReceiver.Options()
      (options.port, options.address, options.pin) = (0, SocketAddress(host: "127.0.0.1", port: 0), pin)
      let receiver = try LocalSendReceiver(
        name: "phone", nearbyID: Identity().id, certificate: certificates[0], options: options)
      let sender = try LocalSendSender(name: "desk", certificate: certificates[1], address: options.address)
      let outcomes = Mailbox<Result<String?, any Error>>(capacity: 8)
      try await withThrowingTaskGroup(of: Void.self) { group in
        defer { group.cancelAll() }
        group.addTask {
          try await receiver.serve { session in
            do {
              var text: String?
              try await Self.obtain(consent, for: session)
              _ = try await session.receive(
                into: ForeignReceiver(session.contents, into: .inbox(inbox)) { _ in }
              ) { text = $0 }
              outcomes.offer(.success(text))
            } catch {
              outcomes.offer(.failure(error))
            }
          } onRefusal: { _, _ in
          } while: {
            try await Promise<Void>().value
          }
        }
        try await sender.serve {
          let device = try await sender.device(at: SocketAddress(host: "127.0.0.1", port: receiver.port)!)
          try await body(Ends(sender: sender, device: device, inbox: folder, outcomes: outcomes))
        }
      }
    }
  }

  /// Asks as the service does: a withdrawal ends the question, and a no goes to the sender.
  private static func obtain(
    _ consent: @escaping @Sendable () async throws -> Void, for session: IncomingSession
  )
    async throws
  {
    do {
      try await cancelling(consent) { _ = try await session.withdrawn() }
    } catch is CancellationError {
      throw try await session.withdrawn()
    } catch {
      session.decline(reason: "\(error)")
      throw error
    }
  }

  @Test func filesAndMessagesArrive() async throws {
    try await withEnds { ends in
      #expect(ends.device.name == "phone" && ends.device.fingerprint?.bytes == certificates[0].fingerprint)
      let sizes = [0, 1, LocalSendLimits.blockBytes, 1_000_001]
      let contents = sizes.map { size in
        Array([UInt8](repeating: 7, count: size).dropLast(9) + .random(count: min(size, 9)))
      }
      let summary = try await ends.send(contents.map { .bytes($0, named: try FileName("\($0.count)")) })
      #expect(summary.isComplete && summary.fileCount == 4)
      for bytes in contents {
        #expect(FileManager.default.contents(atPath: "\(ends.inbox)/\(bytes.count)") == Data(bytes))
      }
      #expect(try await ends.outcomes.next()?.get() == nil)
      try await ends.send([.text("hé\n")])
      #expect(try await ends.outcomes.next()?.get() == "hé\n")
    }
  }

  @Test func anotherCertificateHearsNothing() async throws {
    try await withEnds { ends in
      let expected = LocalSendDevice(
        name: "phone", fingerprint: DeviceID(bytes: certificates[1].fingerprint),
        addresses: ends.device.addresses)
      let error = await #expect(throws: NearbyError.self) { try await ends.send([file], to: expected) }
      #expect(error?.code == .identityMismatch && ends.outcomes.isEmpty)
    }
  }

  @Test func aForgedAddressDoesNotKeepTheRealOneFromBeingTried() async throws {
    try await withEnds { ends in
      var device = ends.device
      device.addresses.insert(
        SocketAddress(host: "127.0.0.1", port: ends.sender.endpoint.server.port)!, at: 0)
      let summary = try await ends.send([file], to: device)
      #expect(summary.count(of: .saved) == 1)
    }
  }

  @Test func thePINIsAskedForUntilItIsRight() async throws {
    try await withEnds(pin: "a+ é") { ends in
      var options = OutgoingSession.Options()
      options.pin = { misses in ["1", "2", "a+ é"][misses] }
      let summary = try await ends.send([file], options: options)
      #expect(summary.count(of: .saved) == 1)
    }
  }

  @Test func aRefusalCarriesItsReason() async throws {
    let refuse: @Sendable () async throws -> Void = { throw NearbyError(.declined, "not today") }
    try await withEnds(consent: refuse) { ends in
      let error = await #expect(throws: NearbyError.self) { try await ends.send([file]) }
      #expect(error?.code == .declined && error?.message == "phone declined: not today")
    }
  }

  @Test func cancellingWithdrawsTheQuestion() async throws {
    let asked = Promise<Void>()
    let consent: @Sendable () async throws -> Void = {
      asked.succeed(())
      try await Promise<Void>().value
    }
    try await withEnds(consent: consent) { ends in
      let sending = Task { try await ends.send([file]) }
      try await asked.value
      sending.cancel()
      await #expect(throws: CancellationError.self) { try await sending.value }
      #expect(try await ends.failureAtReceiver() == .withdrawn)
    }
  }

  @Test func cancellingMidwayLeavesNothing() async throws {
    try await withEnds { ends in
      let flowing = Promise<Void>()
      let endless = Source.Item.stream(named: try FileName("a"), size: 1 << 24) { buffer in
        guard flowing.succeed(()) else { return try await Promise<Int>().value }
        buffer.initializeMemory(as: UInt8.self, repeating: 1)
        return buffer.count
      }
      let sending = Task { try await ends.send([endless]) }
      try await flowing.value
      sending.cancel()
      await #expect(throws: CancellationError.self) { try await sending.value }
      #expect(try await ends.failureAtReceiver() != nil)
      #expect(try FileManager.default.contentsOfDirectory(atPath: ends.inbox).isEmpty)
    }
  }
}
