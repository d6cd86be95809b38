import Nearby
import NearbyRadio
import NearbyService
import NearbySystem

/// Looks for receivers, and where the options use the radio, asks phones to show themselves.
struct Search: Sendable {
  let context: SendingContext

  /// Passes the receivers to `show` at each change, until it returns a value or the task is cancelled.
  func run<Value: Sendable>(until show: ([Advertisement]) -> Value?) async throws -> Value {
    let options = context.options.discovery
    let seen = Monitor<Result<[Advertisement], any Error>>(.success([]))
    return try await withThrowingTaskGroup(of: Void.self) { group in
      defer { group.cancelAll() }
      if options.usesRadio {
        group.addTask {
          await SenderBeacon.send {
            if context.radioWarning.succeed(()) { context.events.send(.notice($0.error.message)) }
          }
        }
      }
      group.addTask {
        do {
          try await ForeignService.browse(for: Advertisement.serviceType, options: options) { sightings in
            let found = sightings.compactMap { try? Advertisement($0.service, at: $0.addresses) }
            seen.update { $0 = .success(found.filter { !$0.addresses.isEmpty }) }
          }
        } catch {
          seen.update { $0 = .failure(error) }
        }
      }
      var list = ReceiverList()
      while true {
        let latest = try seen.read { try $0.get() }
        list.update(to: latest, at: .now)
        if let value = show(list.receivers) { return value }
        try await withTimeout(list.nextExpiry.map { $0 - .now }) {
          try await seen.waitUntil { try $0.get() != latest }
        }
      }
    }
  }
}
