import Nearby
import NearbySystem
public import NearbyTransfer

/// Runs `body` with a fetcher. When it returns, no discovery or task of the fetcher is left.
///
/// - Parameters:
///   - device: Who fetches.
///   - options: How to find sharers, and what to ask of them. The intent in ``Sender/Options/transfer`` says
///     what is done to the fetcher's own folder. The protocols and the compression do not apply.
///   - onEvent: Takes the events of every request.
///   - isolation: The actor on which `body` runs. Leave it out.
///   - body: Uses the fetcher.
/// - Returns: What `body` returns.
/// - Throws: What `body` throws.
@discardableResult
public func withFetcher<Value>(
  _ device: LocalDevice, options: Sender.Options = Sender.Options(),
  onEvent: @escaping ServiceEvent.Handler = { _ in }, isolation: isolated (any Actor)? = #isolation,
  _ body: (Fetcher) async throws -> Value
) async throws -> Value {
  try await withFetcher(device, calling: .sharer, options: options, onEvent: onEvent, body)
}

/// The same for either role. A receiver shares with each sender that sender's own earlier copies.
package func withFetcher<Value>(
  _ device: LocalDevice, calling role: Role, options: Sender.Options, onEvent: @escaping ServiceEvent.Handler,
  isolation: isolated (any Actor)? = #isolation, _ body: (Fetcher) async throws -> Value
) async throws -> Value {
  var options = options
  options.protocols = [.nearby]
  let context = SendingContext(device: device, options: options, calling: role, events: EventSink(onEvent))
  return try await running {
    try await body(Fetcher(context))
  } thenAlways: {
    await context.tasks.close()
  }
}

/// Lists and fetches what a ``Sharer`` shares, as `nearget` does. It only dials, so it needs no open port.
///
/// A sharer asks about a fetcher once, and its later requests go to the device that first answered.
public final class Fetcher: Sendable {
  private struct SharerFinder: PeerFinder {
    let context: SendingContext
  }

  private let directory: DeviceDirectory
  /// What has been settled with each sharer that has let it in.
  private let standings: Locked<[Recipient: Call.Standing]> = Locked([:])

  var context: SendingContext { directory.context }

  fileprivate init(_ context: SendingContext) {
    directory = DeviceDirectory([(.nearby, SharerFinder(context: context))], context: context)
  }

  /// Passes the sharers nearby to `show`, as ``Sender/watchNearby(_:)`` does the receivers.
  public func watchNearby(_ show: ([RemoteDevice]) -> Void) async throws {
    try await directory.watchNearby(show)
  }

  /// The sharers that are seen within `time`.
  public func nearby(within time: Duration) async throws -> [RemoteDevice] {
    try await directory.nearby(within: time)
  }

  /// What is in the folder at `path` of a share, or at its top, in no order. A file lists as itself.
  ///
  /// - Throws: `NearbyError` with the code `notShared`, or as ``Sender/send(_:to:)`` does.
  public func list(_ path: RelativePath? = nil, at sharer: Recipient) async throws -> [SharedEntry] {
    try await list(path, at: sharer, mayAsk: true)
  }

  /// Without `mayAsk`, a sharer that would have to ask its user declines.
  package func list(_ path: RelativePath?, at sharer: Recipient, mayAsk: Bool) async throws -> [SharedEntry] {
    let transfer = transfer(.reading([]), from: sharer)
    let entries = try await ask(ShareRequest(listing: path), of: sharer, as: transfer, mayAsk: mayAsk) {
      stream, _, _ in try await stream.listing(of: path ?? .top)
    }
    transfer.report(.admitted)
    return entries
  }

  /// Saves `paths` of a share in `folder`, each under its last name, or all of the share if there are none.
  ///
  /// Nothing else is stored, whatever the sharer sends, and the device's own settings are out of its reach.
  /// Files that fail do not throw: see `TransferSummary.isComplete`.
  ///
  /// - Throws: `NearbyError` with the code `notShared` or `unwritableDestination`, or as
  ///   ``Sender/send(_:to:)`` does.
  @discardableResult
  public func fetch(
    _ paths: [RelativePath] = [], from sharer: Recipient, into folder: LocalPath,
    options: Inbox.Options = Inbox.Options()
  ) async throws -> TransferSummary {
    try await fetch(FetchChoice(paths), from: sharer, into: folder, options: options, adding: [])
  }

  /// The same, with `features` besides those of the fetcher's options, and `limit` in place of theirs.
  package func fetch(
    _ choice: FetchChoice, from sharer: Recipient, into folder: LocalPath, options: Inbox.Options,
    adding features: Offer.Features, removing limit: RemovalLimit? = nil
  ) async throws -> TransferSummary {
    var terms = context.options.transfer
    terms.features.formUnion(features)
    let request = try ShareRequest(fetching: choice.paths, excluding: choice.exclusions, options: terms)
    return try await fetch(
      request, isSpeltOut: choice.isSpeltOut, as: .wanting(request.names, terms.intent), from: sharer,
      into: folder, options: options, removing: limit ?? terms.removalLimit)
  }

  func fetch(
    _ request: ShareRequest, isSpeltOut: Bool = true, as kind: Transfer.Kind, from sharer: Recipient,
    into folder: LocalPath, options: Inbox.Options, removing limit: RemovalLimit = .half
  ) async throws -> TransferSummary {
    var settings = options
    settings.protectedPaths += context.device.privateFolders
    let inbox = try await Inbox(folder, options: settings)
    try await inbox.checkWritable()
    let intake = FetchIntake(for: request, isSpeltOut: isSpeltOut, into: .inbox(inbox), removalLimit: limit)
    let transfer = transfer(kind, from: sharer)
    transfer.update { $0.folder = folder }
    return try await take(request, by: intake, from: sharer, as: transfer)
  }

  /// Hands the bytes of the one file at `path` to `sink`. That cannot resume, so give the fetcher no time to redial.
  package func fetch(
    _ path: RelativePath, from sharer: Recipient, writingTo sink: @escaping IncomingTransfer.Sink
  )
    async throws -> TransferSummary
  {
    let request = try ShareRequest(fetching: [path], options: context.options.transfer)
    let intake = FetchIntake(for: request, isSpeltOut: true, into: .sink(sink))
    return try await take(
      request, by: intake, from: sharer, as: transfer(.wanting(request.names, .save), from: sharer))
  }

  private func take(
    _ request: ShareRequest, by intake: FetchIntake, from sharer: Recipient, as transfer: Transfer
  )
    async throws -> TransferSummary
  {
    let summary = try await ask(request, of: sharer, as: transfer, mayAsk: true) { stream, session, peer in
      try await stream.waitForTransfer(answering: request)
      return try await intake.receive(from: peer, in: session, as: transfer)
    }
    transfer.end(with: .success(summary))
    return summary
  }

  /// The device that has answered for `sharer`, if one has.
  package func host(for sharer: Recipient) -> RemoteDevice? { standings.withLock { $0[sharer]?.chosen } }

  func transfer(_ kind: Transfer.Kind, from sharer: Recipient) -> Transfer {
    Transfer(
      .incoming, Transfer.Details(kind, with: host(for: sharer) ?? sharer.device), events: context.events)
  }

  /// Has `take` hear the sharer's answer on each link. A failure is reported as well as thrown.
  func ask<Value: Sendable>(
    _ request: ShareRequest, of sharer: Recipient, as transfer: Transfer, mayAsk: Bool,
    take: @escaping @Sendable (ShareStream, Session, Peer) async throws -> Value
  ) async throws -> Value {
    var terms = Call.Terms(context.options)
    terms.redialling?.waitsForRoom = true
    terms.remembersPeer = mayAsk
    let standing = standings.withLock { $0[sharer] } ?? Call.Standing()
    let call = Call(for: transfer, to: sharer, in: directory, terms: terms, from: standing)
    do {
      try await context.refresh()
      return try await call.run { dial in
        try await call.make(self.context.role == .sharer ? .fetch(mayAsk: mayAsk) : .restore, by: dial) {
          session, peer in
          self.standings.withLock { $0[sharer] = call.standing }
          return try await take(ShareStream(asking: request, of: peer, in: session), session, peer)
        }
      }
    } catch {
      transfer.end(with: .failure(error))
      throw error
    }
  }
}
