import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem

/// `nearrecv --timeout`: stops a receiver that has accepted nothing in time.
struct AcceptanceTimeout: Sendable {
  private let time: Duration?
  private let hasStarted: Promise<Void> = Promise()
  /// Whichever comes first: true for an accepted offer, false for the end of the time.
  private let isInTime: Promise<Bool> = Promise()

  init(after time: Duration?) { self.time = time }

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
