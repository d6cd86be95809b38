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
  private let isSearchWanted: Promise<Void> = Promise()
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

  /// The sender, which from now on looks for devices.
  func searchingSender() async throws -> LocalSendSender {
    isSearchWanted.succeed(())
    return try await sender()
  }

  /// The same where LocalSend is only an extra: nil when it is not wanted, or cannot be had on this machine.
  func searchingSenderIfAny() async throws -> LocalSendSender? {
    guard invocation.protocolChoice != .nearby else { return nil }
    do {
      return try await searchingSender()
    } catch  where invocation.protocolChoice == .auto && !(error is CancellationError) {
      let sentence = "not looking for LocalSend devices: \(error)"
      if NearbyError(wrapping: error).code == .damagedFile {
        invocation.output.notice(sentence)
      } else {
        invocation.output.step("\(sentence)")
      }
      return nil
    }
  }

  /// The list after looking for `time`.
  func devices(after time: Duration) async throws -> [LocalSendDevice] {
    guard let sender = try await searchingSenderIfAny() else { return [] }
    _ = try await withTimeout(time) { try await sender.first { _ in Bool?.none } }
    return sender.devices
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
        try await isSearchWanted.value
        // A scan knocks on every door, so it is made only for a user who has asked for LocalSend.
        async let scan: Void =
          invocation.protocolChoice == .localSend ? sender.scan(options: invocation.discovery) : ()
        await sender.search(options: invocation.discovery)
        await scan
      }
    } catch {
      started.fail(error)
    }
  }
}
