public import Nearby
import NearbySystem

/// The sending end of a transfer. It outlives a link: run it again, and it carries on.
public final class OutgoingTransfer: Sendable {
  /// How to send.
  public struct Options: Sendable {
    /// A folder below the receiver's own in which to put it all.
    public var folder: RelativePath?
    /// What the receiver is asked to do.
    public var intent: Offer.Intent = .save
    /// What it is asked for besides.
    public var features: Offer.Features = []
    /// How much a mirror may remove.
    public var removalLimit: RemovalLimit = .half
    /// Learns who has accepted, its landmark and where it saves, and throws to stop before any entry. It may block.
    package var vet: @Sendable (DeviceID, FileName?, RelativePath?) throws -> Void = { _, _, _ in }
    /// Names the watch that it is a pass of.
    package var watchID: [UInt8]?
    /// Whether and how to compress.
    public var compression: Compression = .automatic
    /// The most bytes to send in a second, after compression.
    public var rateLimit: UInt64?
    /// How long the caller will keep running the transfer again after a lost link. It tells the receiver
    /// how long to wait.
    public var retryTime: Duration = .zero
    /// Whether even a file that is unchanged, or is saved with nothing to remark, gets an event. Those cost dearly.
    package var namesEveryFile: Bool = true
    /// How many transfers the program runs side by side, which share its memory.
    package var concurrentTransfers: Int = 1

    /// Options that save at full speed.
    public init() {}
  }

  /// The stream channel on which transfers run.
  static let channel: String = "nearby.transfer"

  /// What the receiver is asked to consent to.
  public let offer: Offer

  private let source: Source
  private let options: Options
  private let reporter: Reporter
  private let receipts: ReceiptLog
  private let isRunning: Locked<Bool> = Locked(false)

  /// Prepares a transfer. Nothing is sent before ``run(on:to:)``.
  public convenience init(
    _ source: Source, options: Options = Options(),
    onEvent: @escaping @Sendable (TransferEvent) -> Void = { _ in }
  ) {
    self.init(source, offer: Self.offer(of: source, options: options), options: options, onEvent: onEvent)
  }

  /// For a handler that needs the offer first, which must come from `offer(of:options:)`.
  package init(
    _ source: Source, offer: Offer, options: Options, onEvent: @escaping @Sendable (TransferEvent) -> Void
  ) {
    self.offer = offer
    self.source = source
    self.options = options
    reporter = Reporter(offer: offer, onEvent: onEvent)
    receipts = ReceiptLog(
      manifest: source.manifest, reporter: reporter, namesEveryFile: options.namesEveryFile)
  }

  package static func offer(of source: Source, options: Options) -> Offer {
    var offer = source.makeOffer()
    (offer.folder, offer.intent, offer.features) = (
      options.folder, options.intent, offer.features.union(options.features)
    )
    offer.watchID = options.watchID
    offer.retryTime = .seconds(min(max(options.retryTime, .zero), Offer.longestRetry).seconds.rounded(.up))
    return offer
  }

  /// The receiver's name for the inbox in which the transfer has begun, if it gave one.
  package var folderTag: [UInt8]? { receipts.acceptance.folderTag }
  /// Whether a watch's pass has shown that the copy may lack what earlier ones brought.
  package var isCopyInDoubt: Bool { receipts.isCopyInDoubt }
  /// Whether a receiver has begun, and saves the files rather than passing their bytes on.
  package var receiverKeepsFiles: Bool { receipts.acceptance.folder != nil }

  /// The figures so far, also after a run has failed.
  public var summary: TransferSummary { reporter.summary }

  /// Offers the source to `peer`, sends what it lacks, and returns on its word that all is dealt with.
  ///
  /// Files that fail do not throw: see ``TransferSummary/isComplete``. Cancelling the task stops both
  /// ends, and the receiver keeps what it needs to resume.
  ///
  /// - Throws: `NearbyError`. After `linkLost`, call this again on a new session. From the receiver come
  ///   `declined`, `cancelledByPeer`, `noSpace`, `tooLarge` and `unwritableDestination`.
  @discardableResult
  public func run(on session: Session, to peer: Peer) async throws -> TransferSummary {
    try await run(on: session, to: peer, in: nil)
  }

  /// Runs it in the room that the invitation has named, if there is one and `peer` takes part.
  package func run(on session: Session, to peer: Peer, in relay: RelayHost?) async throws -> TransferSummary {
    try source.check(for: offer.intent)
    guard offer.features.contains(.archive) == source.options.isArchive else {
      throw NearbyError(.invalidArgument, "an archive needs a source that was listed as one")
    }
    try isRunning.withLock { isRunning in
      guard !isRunning else { throw NearbyError(.invalidArgument, "the transfer is running already") }
      isRunning = true
    }
    defer { isRunning.withLock { $0 = false } }
    let stream = try await session.openStream(named: offer.id, to: peer, channel: Self.channel)
    let share = MemoryShare(among: options.concurrentTransfers)
    let seat = relay?.seat(for: peer, in: session, reporter: reporter)
    try await stream.runTransfer(named: "nearby-send") {
      try await withWorkerPool(named: "nearby-pack", upTo: share.workerCount) {
        try await run(on: stream, within: share, workers: $0, seat: seat)
      }
    }
    return summary
  }

  /// What the receiver has confirmed of `source`, if this transfer is one that saves it.
  func delivery(of source: Source) -> Delivery? {
    guard source.manifest.totals.id == self.source.manifest.totals.id, !offer.intent.onlyCompares else {
      return nil
    }
    var delivery = receipts.delivery
    delivery.isForced = offer.features.contains(.force)
    return delivery
  }

  private func run(on stream: ByteStream, within share: MemoryShare, workers: WorkerPool, seat: RelaySeat?)
    async throws
  {
    let replies = ReplyReader(source: source, intent: offer.intent, receipts: receipts, reporter: reporter)
    if let count = share.bytesInFlight { stream.limitBytesInFlight(to: count) }
    let writer = BlockWriter(stream: stream, rateLimit: options.rateLimit, reporter: reporter)
    try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask {
        try await withOwnThread(named: "nearby-replies") {
          try await replies.read(from: stream, telling: seat)
        }
      }
      group.addTask { try await withOwnThread(named: "nearby-write") { try await writer.run() } }
      group.addTask { [self] in
        let blocks = BlockBuilder(writer: writer, workers: workers, reporter: reporter)
        defer { writer.finish() }
        do {
          blocks.block.append(SenderMessage.offer(offer.wireForm))
          try await blocks.flush()
          let acceptance = try await replies.acceptance.value
          guard !offer.intent.onlyCompares || acceptance.answersFirst || offer.entryCount == 0 else {
            throw Violation("it asked for contents in a check")
          }
          try offer.checkHonoured(by: stream.peer.name, announcing: acceptance.features)
          guard
            !offer.intent.replaces || acceptance.losesNothing || acceptance.folder == nil
              || offer.features.contains(.force)
          else {
            throw NearbyError(
              .outdatedPeer,
              "\(stream.peer.name) runs an older Nearby, which destroys the files that it replaces, so nothing was sent; upgrade it"
            )
          }
          try options.vet(stream.peer.id, acceptance.landmark, acceptance.folder)
          if let seat, acceptance.passesOn {
            writer.handOver(to: seat)
          } else {
            blocks.compress(options.compression, among: acceptance.codecs, within: share)
          }
          try await EntrySender(
            manifest: source.manifest, blocks: blocks, replies: replies, reporter: reporter,
            intent: offer.intent
          ).send(
            settled: receipts.delivery.confirmations, asking: acceptance.answersFirst,
            removing: options.removalLimit)
        } catch is BlockWriter.StreamEnded {
          // The reader meets the same end, after the results that came before it.
        }
      }
      while try await group.next() != nil {}
    }
  }
}

extension Session {
  /// Sends `source` to a member of the session, in one run of an ``OutgoingTransfer``.
  @discardableResult
  public func send(
    _ source: Source, to peer: Peer, options: OutgoingTransfer.Options = OutgoingTransfer.Options(),
    onEvent: @escaping @Sendable (TransferEvent) -> Void = { _ in }
  ) async throws -> TransferSummary {
    try await OutgoingTransfer(source, options: options, onEvent: onEvent).run(on: self, to: peer)
  }
}
