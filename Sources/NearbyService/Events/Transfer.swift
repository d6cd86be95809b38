public import Nearby
import NearbySystem
public import NearbyTransfer

/// One offer and all that comes of it, on either end and by any protocol. It outlives a lost link.
public final class Transfer: Identifiable, Sendable {
  /// Which way the files go.
  public enum Direction: Sendable {
    /// To this device.
    case incoming
    /// From this device.
    case outgoing
  }

  /// What changes as a transfer goes on.
  package struct Details: Sendable {
    package var offer: Offer
    package var peer: RemoteDevice
    package var code: ComparisonCode?
    package var number: Int?
    var recipient: Recipient?
    package var folder: LocalPath?
    package var isPairing: Bool = false
    package var isReadRequest: Bool = false
    package var isFetch: Bool = false
    package var isLaterPass: Bool = false
    package var replacesFiles: Bool = false
    package var canResume: Bool = false

    package init(offer: Offer, peer: RemoteDevice, code: ComparisonCode? = nil) {
      self.offer = offer
      self.peer = peer
      self.code = code
    }
  }

  private struct State {
    var details: Details
    var furthest: UInt64 = 0
    var result: Result<TransferSummary, NearbyError>?
    var stopReason: NearbyError?
    var stopAction: (@Sendable (NearbyError) -> Void)?
  }

  /// Which way the files go.
  public let direction: Direction

  private let events: EventSink
  private let state: Locked<State>
  private let stopping: Promise<Void> = Promise()

  package init(_ direction: Direction, _ details: Details, events: EventSink) {
    self.direction = direction
    self.events = events
    state = Locked(State(details: details))
  }

  /// Makes a transfer that never runs, for a test of a user interface.
  public convenience init(_ direction: Direction, offer: Offer, peer: RemoteDevice) {
    self.init(direction, Details(offer: offer, peer: peer), events: EventSink { _ in })
  }

  /// What is proposed, and all that will run. An incoming message is empty here: see ``Event/text(_:)``.
  public var offer: Offer { state.withLock { $0.details.offer } }
  /// The other end. Until a recipient has answered, this is only what the sender was given.
  public var peer: RemoteDevice { state.withLock { $0.details.peer } }
  /// The digits that both ends show if nobody is between them, where the protocol has them.
  public var code: ComparisonCode? { state.withLock { $0.details.code } }
  /// Whether the peer asks to pair, and offers nothing. Only ``Answer/pair`` confirms that.
  public var isPairing: Bool { state.withLock { $0.details.isPairing } }
  /// Whether it only asks to read a share, and moves no file. On the sharer, ``offer`` names all that is shared.
  public var isReadRequest: Bool { state.withLock { $0.details.isReadRequest } }
  /// Whether the receiving end began it, by asking a ``Sharer``.
  public var isFetch: Bool { state.withLock { $0.details.isFetch } }
  /// Whether it carries on a watch that an earlier transfer began. There may be one for each save.
  public var isLaterPass: Bool { state.withLock { $0.details.isLaterPass } }
  /// What a user calls it in a command. Only a receiver with ``Receiver/Options/nextNumber`` gives one.
  public var number: Int? { state.withLock { $0.details.number } }
  /// The receiver's folder, below which results name their files. Nil on a sender, and where nothing is saved.
  public var folder: LocalPath? { state.withLock { $0.details.folder } }
  /// Whether a yes to this incoming offer lets it replace files, by its intent or the receiver's own policy.
  public var replacesFiles: Bool { state.withLock { $0.details.replacesFiles } }
  /// How it ended. Nil before that, and for one that was declined here or withdrawn.
  public var result: Result<TransferSummary, NearbyError>? { state.withLock { $0.result } }

  /// Stops both ends, and keeps what a resume needs. An incoming offer that has no answer yet is declined.
  public func cancel() { stop(because: NearbyError(.cancelled, "stopped the transfer with \(peer)")) }

  // MARK: For whoever runs it

  /// The most bytes that have been done, over all links.
  package var furthest: UInt64 { state.withLock { $0.furthest } }
  /// Whom a sender was told to send it to.
  package var recipient: Recipient? { state.withLock { $0.details.recipient } }
  package var canResume: Bool { state.withLock { $0.details.canResume } }
  var stopReason: NearbyError? { state.withLock { $0.stopReason } }

  package func update(_ change: (inout Details) -> Void) { state.withLock { change(&$0.details) } }

  package func report(_ event: Event) { events.send(.transfer(self, event)) }

  /// Passes on an event of the engine.
  @Sendable package func forward(_ event: TransferEvent) {
    switch event {
    case .progress(let progress):
      state.withLock { $0.furthest = max($0.furthest, progress.doneBytes) }
      report(.progress(progress))
    case .file(let result): report(.file(result))
    case .notice(let message): report(.notice(message))
    }
  }

  /// Records and reports the end.
  package func end(with outcome: Result<TransferSummary, any Error>) {
    let result = outcome.mapError { error in
      guard error is CancellationError else { return NearbyError(wrapping: error) }
      return NearbyError(.cancelled, "stopped the transfer with \(peer)", cause: error)
    }.mapError { stopReason ?? $0 }
    state.withLock { ($0.result, $0.stopAction) = (result, nil) }
    switch result {
    case .success(let summary): report(.finished(summary))
    case .failure(let error): report(.failed(error, canResume: canResume))
    }
  }

  /// Ends the transfer with `reason`. The first reason stands.
  package func stop(because reason: NearbyError) {
    // The action comes first, so that the other end hears the reason rather than a plain cancellation.
    let action = state.withLock { state in
      state.stopReason = state.stopReason ?? reason
      return state.stopAction.take()
    }
    action?(reason)
    stopping.succeed(())
  }

  /// Has `action` called when the transfer is stopped, or now if it has been. It replaces any earlier one.
  package func whenStopped(_ action: @escaping @Sendable (NearbyError) -> Void) {
    state.withLock { $0.stopAction = action }
    if let stopReason { action(stopReason) }
  }

  /// Runs `body`, and cancels it if the transfer is stopped.
  func untilStopped<Value: Sendable>(_ body: @escaping @Sendable () async throws -> Value)
    async throws
    -> Value
  {
    try await cancelling(body) { try await self.stopping.value }
  }
}
