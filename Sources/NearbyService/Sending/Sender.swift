import Nearby
import NearbySystem
public import NearbyTransfer

/// Runs `body` with a sender. When it returns, no discovery, port or task of the sender is left.
///
/// - Parameters:
///   - device: Who sends.
///   - options: How to find recipients, and what to ask of them.
///   - onEvent: Takes the events of every transfer.
///   - isolation: The actor on which `body` runs. Leave it out.
///   - body: Uses the sender.
/// - Returns: What `body` returns.
/// - Throws: What `body` throws.
@discardableResult
public func withSender<Value>(
  _ device: LocalDevice, options: Sender.Options = Sender.Options(),
  onEvent: @escaping ServiceEvent.Handler = { _ in }, isolation: isolated (any Actor)? = #isolation,
  _ body: (Sender) async throws -> Value
) async throws -> Value {
  let context = SendingContext(
    device: device, options: options, calling: .receiver, events: EventSink(onEvent))
  return try await running {
    try await body(Sender(context))
  } thenAlways: {
    await context.tasks.close()
  }
}

/// Sends as `nearsend` does: finds each recipient, holds a name to its remembered key, and redials a lost link.
public final class Sender: Sendable {
  let directory: DeviceDirectory
  package let senders: [ProtocolName: any ProtocolSender]

  var context: SendingContext { directory.context }

  fileprivate init(_ context: SendingContext) {
    let senders = context.options.protocols.compactMap { way in way.makeSender.map { (way.name, $0(context)) }
    }
    self.senders = Dictionary(senders) { first, _ in first }
    directory = DeviceDirectory(senders, context: context)
  }

  /// Sends `source`, and returns once the recipient holds all of it. Cancelling the task stops both ends.
  ///
  /// - Throws: `NearbyError`. The usual codes are `peerNotFound`, `ambiguous`, `identityMismatch`, `declined`,
  ///   `timedOut`, `linkLost` once the retry time is over, and `incomplete` when only some files arrived.
  @discardableResult
  public func send(_ source: Source, to recipient: Recipient) async throws -> TransferSummary {
    let transfer = try await send(source, toEach: [recipient]).first
    guard let summary = try transfer?.result?.get() else { throw CancellationError() }
    guard summary.isComplete else {
      throw NearbyError(.incomplete, "\(recipient.device.name) does not hold all that was offered")
    }
    return summary
  }

  /// Sends `source` to several recipients at once. None is held up by another, unless they share a stream.
  ///
  /// - Returns: The transfers in order, each with its ``Transfer/result``. A device that is named twice has one.
  /// - Throws: `CancellationError`, or `NearbyError` when the known devices cannot be read.
  public func send(_ source: Source, toEach recipients: [Recipient]) async throws -> [Transfer] {
    let (recipients, shared) = try await prepare(for: recipients)
    var options = shared
    try source.check(for: options.intent)
    if context.options.removesSource {
      options.features.formUnion(options.intent.replaces ? [.move, .checksum] : .move)
    }
    let splitter = StreamSplitter(source, branches: recipients.count)
    let reached = Locked<[RemoteDevice]>([])
    let relays = try relays(for: recipients, of: source, options: options)
    let jobs = try recipients.enumerated().map { index, recipient in
      var job = SendJob(
        of: try splitter.source(of: index), options: options, to: recipient, from: self, among: reached)
      job.relay = relays[index]
      return job
    }
    await splitter.pumping {
      await withDiscardingTaskGroup { group in
        for (index, job) in jobs.enumerated() {
          group.addTask {
            await job.run()
            splitter.close(index)
          }
        }
      }
    }
    try Task.checkCancellation()
    let ended = jobs.filter { $0.transfer.result != nil }
    if context.options.removesSource, !source.manifest.indices.isEmpty {
      context.events.send(.sourceRemoved(try await source.removeFiles(confirmedBy: ended.map(\.outgoing))))
    }
    return ended.map(\.transfer)
  }

  /// Passes the receivers nearby to `show`, now and at each change, until the task is cancelled.
  ///
  /// A device that several protocols see is listed once, under the preferred one. This device comes last.
  ///
  /// - Throws: `CancellationError`, or `NearbyError` when the preferred protocol cannot look.
  public func watchNearby(_ show: ([RemoteDevice]) -> Void) async throws {
    try await directory.watchNearby(show)
  }

  /// The receivers that are seen within `time`, as ``watchNearby(_:)`` lists them.
  public func nearby(within time: Duration) async throws -> [RemoteDevice] {
    try await directory.nearby(within: time)
  }

  /// Lets others fetch `source` by each protocol that can, such as a web page, until the task is cancelled.
  ///
  /// - Throws: `CancellationError`, or `NearbyError` when it cannot start.
  public func publish(_ source: Source) async throws {
    let ways = context.options.protocols.compactMap(\.serve)
    guard !ways.isEmpty else {
      throw NearbyError(.invalidArgument, "the sender's options list no protocol by which others can fetch")
    }
    try await withThrowingTaskGroup(of: Void.self) { [context] group in
      for serve in ways { group.addTask { try await serve(source, context) } }
      while try await group.next() != nil {}
    }
  }

  /// Loads the known devices. Returns each recipient once, and the options with their shares of the limits.
  func prepare(for recipients: [Recipient]) async throws -> ([Recipient], OutgoingTransfer.Options) {
    try await context.refresh()
    var seen: Set<Recipient> = []
    let recipients = recipients.filter { seen.insert($0).inserted }
    var options = context.options.transfer
    options.concurrentTransfers = max(1, recipients.count(where: \.mayAnswer))
    options.rateLimit = options.rateLimit.map { max(1, $0 / UInt64(options.concurrentTransfers)) }
    return (recipients, options)
  }
}
