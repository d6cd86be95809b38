public import Nearby
import NearbySystem

/// The receiving end of a transfer: consent to one offer from one identity.
///
/// It outlives a link. When the sender comes back with the same offer, run it again and it carries on.
/// It holds nothing open between runs, so it can simply be dropped.
public final class IncomingTransfer: Sendable {
  /// How to receive.
  public struct Options: Sendable {
    /// A folder below the inbox in which to put it all, outside of the one that the offer asks for.
    public var folder: RelativePath?
    /// Larger offers are refused, and a stream that grows past it is stopped.
    public var sizeLimit: UInt64?

    /// Options that take all of the offer, straight into the inbox.
    public init() {}
  }

  /// Takes the verified bytes of one file, in order. They are lent for the call only.
  public typealias Sink = @Sendable (UnsafeRawBufferPointer) async throws -> Void

  private enum Target {
    case inbox(Inbox)
    case sink(Sink)
  }

  /// What was consented to.
  public let offer: Offer

  private let sender: DeviceID
  private let target: Target
  private let options: Options
  private let reporter: Reporter
  private let confirmed: ConfirmedFiles = ConfirmedFiles()
  private let running: Monitor<ByteStream?> = Monitor(nil)

  /// Prepares to save `offer` in `inbox`.
  public convenience init(
    _ offer: Offer, from peer: Peer, into inbox: Inbox, options: Options = Options(),
    onEvent: @escaping @Sendable (TransferEvent) -> Void = { _ in }
  ) {
    self.init(offer, from: peer, target: .inbox(inbox), options: options, onEvent: onEvent)
  }

  /// Prepares to hand the one file of `offer` to `sink`. Such a transfer cannot be run a second time,
  /// and throws unless the file is whole.
  public convenience init(
    _ offer: Offer, from peer: Peer, writingTo sink: @escaping Sink, options: Options = Options(),
    onEvent: @escaping @Sendable (TransferEvent) -> Void = { _ in }
  ) {
    self.init(offer, from: peer, target: .sink(sink), options: options, onEvent: onEvent)
  }

  private init(
    _ offer: Offer, from peer: Peer, target: Target, options: Options,
    onEvent: @escaping @Sendable (TransferEvent) -> Void
  ) {
    self.offer = offer
    self.target = target
    self.options = options
    sender = peer.id
    reporter = Reporter(offer: offer, onEvent: onEvent)
  }

  /// The figures so far, also after a run has failed.
  public var summary: TransferSummary { reporter.summary }

  /// Accepts `request`, and returns when every entry has its result and the sender has been told.
  ///
  /// Files that fail do not throw: see ``TransferSummary/isComplete``. An earlier run that still waits on
  /// a dead link is ended first. Cancelling the task stops both ends, and keeps what a resume needs.
  ///
  /// - Throws: `NearbyError`: `protocolViolation` unless the request has this transfer's offer and
  ///   identity; `linkLost`, `cancelledByPeer`, `noSpace`, `tooLarge` or `unwritableDestination`.
  @discardableResult
  public func run(_ request: TransferRequest) async throws -> TransferSummary {
    try await request.stream.runTransfer(named: "nearby-receive") {
      guard request.offer == offer, request.peer.id == sender else {
        throw Violation("it sent another offer than the one that was accepted")
      }
      let audit = try Audit(offer: offer, sizeLimit: options.sizeLimit)
      try await takeOver(with: request.stream)
      defer { running.update { $0 = nil } }
      reporter.countWireBytes(request.wireBytes)
      let channel = ReplyChannel(stream: request.stream, reporter: reporter)
      switch target {
      case .inbox(let inbox) where offer.entryCount > 0:
        let folder = (options.folder ?? .top).appending(offer.folder ?? .top)
        try await InboxRun(offer: offer, channel: channel, reporter: reporter)
          .receive(from: sender, into: folder, of: inbox, confirmed: confirmed, audit: audit)
      case .inbox:
        try await SinkRun(offer: offer, channel: channel, reporter: reporter).receive(audit: audit) { _ in }
      case .sink(let sink):
        guard !reporter.hasStarted else { throw NearbyError(.declined, "a stream cannot be resumed") }
        try await SinkRun(offer: offer, channel: channel, reporter: reporter).receive(
          audit: audit, into: sink)
      }
      guard reporter.settledCount == offer.entryCount else { throw Violation("it sent less than it offered") }
      try await channel.send(ReceiverMessage.done.encoded)
    }
    return summary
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
