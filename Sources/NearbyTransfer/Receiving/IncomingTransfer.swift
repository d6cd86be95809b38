public import Nearby
import NearbySystem

/// The receiving end of a transfer: consent to one offer from one identity.
///
/// It outlives a link. When the sender comes back with the same offer, run it again and it carries on.
/// It holds nothing open between runs, so it can simply be dropped.
public final class IncomingTransfer: Sendable {
  /// How to receive.
  public typealias Options = ReceivingOptions

  /// Takes the verified bytes of one file, in order. They are lent for the call only.
  public typealias Sink = @Sendable (UnsafeRawBufferPointer) async throws -> Void

  /// Takes an offer's message: once, when the sender has begun, and before it is told that anything arrived.
  /// Throwing declines the transfer.
  public typealias TextHandler = @Sendable (String) async throws -> Void

  /// What was consented to.
  public let offer: Offer

  private let sender: DeviceID
  private let target: IntakeTarget
  private let intents: Set<Offer.Intent>
  private let options: Options
  private let onText: TextHandler
  private let hasDeliveredText: Locked<Bool> = Locked(false)
  private let reporter: Reporter
  private let reception: Reception
  private let history: Audit.History = Audit.History()
  private let running: Monitor<ByteStream?> = Monitor(nil)

  /// Prepares to save `offer` in `inbox`, once the program or its user has said yes to it.
  ///
  /// - Parameters:
  ///   - offer: What was consented to, from an invitation or from a request. No other offer will run.
  ///   - peer: The sender. No other identity is served.
  ///   - inbox: Where to save.
  ///   - intents: What the sender may ask for besides saving. Any other intent is declined.
  ///   - options: The folder and the size limit.
  ///   - onText: Takes the offer's message, which an invitation withholds.
  ///   - onEvent: Follows the transfer.
  public convenience init(
    accepting offer: Offer, from peer: Peer, into inbox: Inbox, allowing intents: Set<Offer.Intent> = [],
    options: Options = Options(), onText: @escaping TextHandler = { _ in },
    onEvent: @escaping @Sendable (TransferEvent) -> Void = { _ in }
  ) {
    self.init(
      offer, from: peer, target: .inbox(inbox), intents: intents, options: options, onText: onText,
      onEvent: onEvent)
  }

  /// Prepares to hand the one file of `offer` to `sink`. Such a transfer cannot be run a second time,
  /// and throws unless the file is whole. It replaces and compares nothing, so it needs no permission.
  public convenience init(
    accepting offer: Offer, from peer: Peer, writingTo sink: @escaping Sink, options: Options = Options(),
    onText: @escaping TextHandler = { _ in },
    onEvent: @escaping @Sendable (TransferEvent) -> Void = { _ in }
  ) {
    self.init(
      offer, from: peer, target: .sink(sink), intents: [.update, .check], options: options, onText: onText,
      onEvent: onEvent)
  }

  package init(
    _ offer: Offer, from peer: Peer, target: IntakeTarget, intents: Set<Offer.Intent>, options: Options,
    onText: @escaping TextHandler, onEvent: @escaping @Sendable (TransferEvent) -> Void
  ) {
    self.offer = offer
    self.target = target
    self.intents = intents.union([.save])
    self.options = options
    self.onText = onText
    sender = peer.id
    reporter = Reporter(offer: offer, onEvent: onEvent)
    reception = Reception(of: offer, from: peer.id.description, options: options, reporter: reporter)
  }

  /// The figures so far, also after a run has failed.
  public var summary: TransferSummary { reporter.summary }

  /// Accepts `request`, and returns when every entry has its result and the sender has been told.
  ///
  /// Files that fail do not throw: see ``TransferSummary/isComplete``. An earlier run that still waits on
  /// a dead link is ended first. Cancelling the task stops both ends, and keeps what a resume needs.
  ///
  /// - Throws: `NearbyError`: `protocolViolation` unless the request has this transfer's offer and
  ///   identity; `declined` for an intent that is not allowed, or with what `onText` threw as its cause;
  ///   `linkLost`, `cancelledByPeer`, `noSpace`, `tooLarge` or `unwritableDestination`.
  @discardableResult
  public func run(_ request: TransferRequest) async throws -> TransferSummary {
    try await run(request, as: nil)
  }

  /// Runs it as a member of the room that the sender's invitation has named, if there is one.
  package func run(_ request: TransferRequest, as relay: RelayMember?) async throws -> TransferSummary {
    try await request.stream.runTransfer(named: "nearby-receive") {
      try checkConsent(to: request)
      let audit = try Audit(offer: offer, sizeLimit: options.sizeLimit, history: history)
      try await takeOver(with: request.stream)
      defer { running.update { $0 = nil } }
      if let text = request.offer.text { try await deliver(text) }
      reporter.countWireBytes(request.wireBytes)
      let channel = ReplyChannel(stream: request.stream, relay: relay, reporter: reporter)
      guard let relay else { return try await receive(on: channel, audit: audit) }
      try await relay.run(on: channel) { try await receive(on: channel, audit: audit) }
    }
    return summary
  }

  private func receive(on channel: ReplyChannel, audit: Audit) async throws {
    try await ReceivingRun(reception, folderTag: options.folderTag, channel: channel).receive(
      into: target, audit: audit)
    guard reporter.settledCount == offer.entryCount else { throw Violation("it sent less than it offered") }
    try await channel.send(ReceiverMessage.done.encoded)
  }

  private func checkConsent(to request: TransferRequest) throws {
    let isSame = request.offer == offer || request.offer.asInvited == offer
    guard isSame, request.peer.id == sender else { throw Violation.anotherOffer }
    guard intents.contains(offer.permission) else {
      throw NearbyError(.declined, "the receiver does not allow the intent '\(offer.permission)'")
    }
  }

  /// Runs take turns, so no two are here at once.
  private func deliver(_ text: String) async throws {
    guard !hasDeliveredText.withLock({ $0 }) else { return }
    do { try await onText(text) } catch { throw NearbyError(.declined, "\(error)", cause: error) }
    hasDeliveredText.withLock { $0 = true }
  }

  /// Ends the run before this one, if it still goes on.
  private func takeOver(with stream: ByteStream) async throws {
    running.read { $0 }?.cancel(reason: NearbyError(.linkLost, "\(stream.peer.name) came back on a new link"))
    try await running.wait { (running: inout ByteStream?) -> Void? in
      guard running == nil else { return nil }
      running = stream
      return ()
    }
  }
}

extension Violation {
  static let anotherOffer: Violation = Violation("it sent another offer than the one that was accepted")
}
