import Nearby
import NearbyService
import NearbySystem

/// `nearrecv --timeout`: stops a receiver that has accepted nothing in time.
struct AcceptanceTimeout: Sendable {
  private let time: Duration?
  private let hasStarted: Promise<Void> = Promise()
  /// Whichever comes first: true for an accepted offer, false for the end of the time.
  private let isInTime: Promise<Bool> = Promise()

  init(_ options: OptionValues) throws(UsageError) {
    time = options.time(.idleTimeout).flatMap { $0 < TimeSpan.forever ? $0 : nil }
    if time == .zero { throw UsageError("--timeout must be more than 0; 'forever' sets no limit") }
  }

  func note(_ event: ServiceEvent) {
    if case .listening = event { hasStarted.succeed(()) }
    if case .transfer(let transfer, .accepted) = event, !transfer.isPairing { isInTime.succeed(true) }
  }

  func run(stopping receiver: Receiver) async {
    guard let time, (try? await hasStarted.value) != nil, (try? await Task.sleep(for: time)) != nil else {
      return
    }
    if isInTime.succeed(false) { receiver.shutDown() }
  }

  /// - Throws: `timedOut` if it has stopped the receiver.
  func check() throws {
    guard let time, case .success(false) = isInTime.result else { return }
    throw NearbyError(.timedOut, "nothing was accepted in \(TimeSpan.describe(time)); --timeout waits longer")
  }
}
