import Nearby
import NearbyLocalSend
import NearbySystem
import NearbyTerminal

/// The LocalSend devices nearby, for all the recipients of one command.
///
/// Until somebody asks, no library is loaded and no port is open: a send to one of our own never pays.
final class LocalSendDirectory: Sendable {
  private let invocation: Invocation
  private let isWanted: Promise<Void> = Promise()
  private let searchers: Monitor<Int> = Monitor(0)
  private let started: Promise<LocalSendSender> = Promise()
  private let claims: Locked<[LocalSendDevice]> = Locked([])

  private init(_ invocation: Invocation) { self.invocation = invocation }

  /// Provides a directory while `body` runs.
  static func open<Value>(
    _ invocation: Invocation, _ body: (LocalSendDirectory) async throws -> Value
  ) async rethrows -> Value {
    let directory = LocalSendDirectory(invocation)
    return try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask { await directory.runOnDemand() }
      defer { group.cancelAll() }
      return try await body(directory)
    }
  }

  /// The devices found so far.
  var devices: [LocalSendDevice] { (try? started.result?.get().devices) ?? [] }

  func sender() async throws -> LocalSendSender {
    isWanted.succeed(())
    return try await started.value
  }

  /// Looks for devices while `body` runs.
  ///
  /// - Returns: Nil when LocalSend is not wanted, or when it cannot be had on this machine and is only an
  ///   extra, which `isNeeded` denies.
  func searching<Value>(isNeeded: Bool = false, _ body: (LocalSendSender) async throws -> Value) async throws
    -> Value?
  {
    guard invocation.protocolChoice != .nearby else { return nil }
    let sender: LocalSendSender
    do {
      sender = try await self.sender()
    } catch  where !isNeeded && invocation.protocolChoice == .auto && !(error is CancellationError) {
      let sentence = "not looking for LocalSend devices: \(error)"
      if NearbyError(wrapping: error).code == .damagedFile {
        invocation.output.notice(sentence)
      } else {
        invocation.output.step("\(sentence)")
      }
      return nil
    }
    searchers.update { $0 += 1 }
    defer { searchers.update { $0 -= 1 } }
    return try await body(sender)
  }

  /// The list after looking for `time`.
  func devices(after time: Duration) async throws -> [LocalSendDevice] {
    _ = try await searching { sender in
      try await withTimeout(time) { try await sender.first { _ in Bool?.none } }
    }
    return devices
  }

  /// Returns false if another job sends to `device`, because the user named it in two ways.
  func claim(_ device: LocalSendDevice) -> Bool {
    claims.withLock { claims in
      defer { claims.append(device) }
      return !claims.contains { $0.addresses.contains(where: device.addresses.contains) }
    }
  }

  private func runOnDemand() async {
    do {
      try await isWanted.value
      let sender = try LocalSendSender(
        name: invocation.name, certificate: await invocation.localSendCertificate())
      try await sender.serve {
        started.succeed(sender)
        while true { try await searchWhileWanted(from: sender) }
      }
    } catch {
      started.fail(error)
    }
  }

  /// Every announcement has each device call back, so none is made during a transfer.
  private func searchWhileWanted(from sender: LocalSendSender) async throws {
    try await searchers.waitUntil { $0 > 0 }
    let options = invocation.discovery
    try await withThrowingTaskGroup(of: Void.self) { group in
      defer { group.cancelAll() }
      group.addTask { await sender.search(options: options) }
      // A scan knocks on every door, so it is made only for a user who has asked for LocalSend.
      if invocation.protocolChoice == .localSend { group.addTask { await sender.scan(options: options) } }
      try await searchers.waitUntil { $0 == 0 }
    }
  }
}
