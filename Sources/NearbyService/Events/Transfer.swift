public import Nearby
import NearbySystem
public import NearbyTransfer

/// One request and all that comes of it, on either end and by any protocol. It outlives a lost link.
public final class Transfer: Identifiable, Sendable {
  /// Where the files go.
  public enum Direction: Sendable {
    /// To this device.
    case incoming
    /// From this device.
    case outgoing
  }

  /// What changes as a transfer goes on.
  package struct Details: Sendable {
    package var kind: Kind
    package var peer: RemoteDevice
    var code: ComparisonCode?
    var number: Int?
    var recipient: Recipient?
    var folder: LocalPath?
    var replacesFiles: Bool = false
    var storesStartupFiles: Bool = false
    var canResume: Bool = false

    package init(_ kind: Kind, with peer: RemoteDevice, code: ComparisonCode? = nil) {
      self.kind = kind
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

  /// Where the files go.
  public let direction: Direction

  private let ownLabel: String = [UInt8].random(count: 8).hex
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
    self.init(direction, Details(.send(offer), with: peer), events: EventSink { _ in })
  }

  /// What is asked for. A fetch gets its offer once it is let in, and a pass that must be asked about is a plain send.
  public var kind: Kind { state.withLock { $0.details.kind } }
  /// The other end. Until a recipient has answered, this is only what the sender was given.
  public var peer: RemoteDevice { state.withLock { $0.details.peer } }
  /// The digits that both ends show if nobody is between them, where the protocol has them.
  public var code: ComparisonCode? { state.withLock { $0.details.code } }
  /// What a user calls it in a command. Only a receiver or a sharer whose options have a `nextNumber` gives one.
  public var number: Int? { state.withLock { $0.details.number } }
  /// The receiver's folder, below which results name their files. Nil on a sender, and where nothing is saved.
  public var folder: LocalPath? { state.withLock { $0.details.folder } }
  /// Whether a yes to this incoming offer lets it replace files, by its intent or the receiver's own policy.
  public var replacesFiles: Bool { state.withLock { $0.details.replacesFiles } }
  /// Whether a yes lets it store, directly in the home folder, names that programs run or obey: `bin`, or one that
  /// begins with a dot. That takes ``Receiver/Options/asksAboutStartupFiles``.
  public var storesStartupFiles: Bool { state.withLock { $0.details.storesStartupFiles } }
  /// How it ended. Nil before that, and for one that was declined here or withdrawn.
  public var result: Result<TransferSummary, NearbyError>? { state.withLock { $0.result } }

  /// Stops both ends, and keeps what a resume needs. An incoming offer that has no answer yet is declined.
  public func cancel() { stop(because: NearbyError(.cancelled, "stopped the transfer with \(peer)")) }

  // MARK: For whoever runs it

  /// What names it in a log: the ID of its offer, which both ends know, once there is one.
  package var label: String { kind.offer?.id ?? ownLabel }
  /// The most bytes that have been done, over all links.
  package var furthest: UInt64 { state.withLock { $0.furthest } }
  /// Whom a sender was told to send it to.
  package var recipient: Recipient? { state.withLock { $0.details.recipient } }
  var canResume: Bool { state.withLock { $0.details.canResume } }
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

  /// Makes a watch's later pass a transfer like any other, since the user has to hear of it.
  func treatAsNew() { update { if case .laterPass(let offer) = $0.kind { $0.kind = .send(offer) } } }

  /// Runs `body`, and cancels it if the transfer is stopped.
  func untilStopped<Value: Sendable>(_ body: @escaping @Sendable () async throws -> Value)
    async throws
    -> Value
  {
    try await cancelling(body) { try await self.stopping.value }
  }
}
