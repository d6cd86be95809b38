import Nearby
import NearbySystem
public import NearbyTransfer

/// Takes offers as `nearrecv` does: by any protocol, through one consent policy, into one folder.
public final class Receiver: Sendable {
  /// Puts a stranger's offer to a person or a program. Return nil if there is no way to ask.
  ///
  /// Show the transfer's peer, code, offer and `replacesFiles`, or that it `isPairing`.
  /// The task is cancelled when the sender gives
  /// up, or another asker has answered first.
  public typealias Asker = @Sendable (Transfer) async -> Answer?

  let openness: Monitor<Openness> = Monitor(Openness())

  private let device: LocalDevice
  private let target: SaveTarget
  private let options: Options
  private let running: Locked<ReceivingContext?> = Locked(nil)

  /// Prepares to save in `folder`, which is created if its parent exists. No sender can reach the device's
  /// own settings, even if they lie in it.
  ///
  /// - Throws: `NearbyError` with the code `unwritableDestination`.
  public init(_ device: LocalDevice, savingIn folder: LocalPath, options: Options = Options()) async throws {
    self.device = device
    self.options = options
    target = try await SaveTarget(folder: folder, of: device, options: options)
  }

  /// Prepares to hand the bytes of each file to `sink`. Only offers of one file, or of a message, are taken.
  /// Set ``Options/stopsAfterOne``, or the bytes of several senders may mix.
  public init(
    _ device: LocalDevice, writingTo sink: @escaping IncomingTransfer.Sink, options: Options = Options()
  ) {
    self.device = device
    self.options = options
    target = SaveTarget(sink: sink)
  }

  /// Receives until the task is cancelled, ``shutDown()`` is called, or ``Options/stopsAfterOne`` has had its
  /// transfer. Transfers that still run are then stopped, and keep what a resume needs.
  ///
  /// - Parameters:
  ///   - askers: All are asked at once about each stranger's offer, and the first answer counts.
  ///   - onEvent: Takes the events, messages included.
  /// - Throws: `NearbyError` when it cannot start, as with the code `portInUse`; or `CancellationError`.
  public func run(askers: [Asker], onEvent: @escaping ServiceEvent.Handler) async throws {
    let gate = Gate(
      of: .receiver, on: device, room: Room(for: options.stopsAfterOne ? 1 : ServiceLimits.runningTransfers),
      askers: askers, events: EventSink(onEvent), openness: openness, nextNumber: options.nextNumber)
    let context = ReceivingContext(behind: gate, options: options, target: target)
    try running.withLock { running in
      guard running == nil else { throw NearbyError(.invalidArgument, "the receiver is running already") }
      running = context
    }
    defer { running.withLock { $0 = nil } }
    // Damage is better reported now than at the first offer.
    _ = try await device.knownDevices.load()
    var listeners: [any OfferListener] = []
    for make in options.protocols.compactMap(\.makeListener) { listeners.append(try await make(context)) }
    try await Self.listen(on: listeners[...]) {
      await sweep(telling: context.events)
      await context.targets.sweepOwn()
      // The trash keeps time by being looked at.
      while try await withTimeout(ServiceLimits.sweepInterval, { try await gate.closing.value }) == nil {
        _ = try? await target.inbox?.sweep()
        await context.targets.sweepOwn()
      }
    }
  }

  /// Receives as ``run(askers:onEvent:)`` does, with one asker.
  public func run(ask: @escaping Asker, onEvent: @escaping ServiceEvent.Handler) async throws {
    try await run(askers: [ask], onEvent: onEvent)
  }

  /// Makes a running `run` return, as for a restart. Unlike after a cancellation, senders with
  /// ``Sender/Options/outlastsShutdown`` go on redialling.
  ///
  /// - Returns: False if it was not running.
  @discardableResult
  public func shutDown() -> Bool { running.withLock { $0 }?.shutDown() != nil }

  /// Makes `folder` ready for an ``Answer``, so that a mistake in it costs no offer.
  package func prepare(_ folder: LocalPath) async throws {
    guard target.inbox != nil else {
      throw NearbyError(.invalidArgument, "this receiver saves nothing, so it takes no folder")
    }
    _ = try await SaveTarget(folder: folder, of: device, options: options)
  }

  private func sweep(telling events: EventSink) async {
    do {
      guard let leftovers = try await target.inbox?.sweep() else { return }
      if leftovers.fileCount + leftovers.expiredFileCount > 0 { events.send(.leftovers(leftovers)) }
    } catch {
      if let error = error as? NearbyError, error.code == .diskMissing { events.send(.hindered(error)) }
    }
  }

  private static func listen(on listeners: ArraySlice<any OfferListener>, while body: () async throws -> Void)
    async throws
  {
    guard let first = listeners.first else { return try await body() }
    try await first.listen { try await listen(on: listeners.dropFirst(), while: body) }
  }
}
