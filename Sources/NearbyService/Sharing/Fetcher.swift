import Nearby
import NearbySystem
public import NearbyTransfer

/// Runs `body` with a fetcher. When it returns, no discovery or task of the fetcher is left.
///
/// - Parameters:
///   - device: Who fetches.
///   - options: How to find sharers, and what to ask of them. The intent in ``Sender/Options/transfer`` says
///     what is done to the fetcher's own folder. The protocols, the rate limit and the compression do not apply.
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
  var way = TransferProtocol(.nearby)
  way.makeSender = { SharerDiscovery(context: $0) }
  var options = options
  (options.protocols, options.callsSharers) = ([way], true)
  return try await withSender(device, options: options, onEvent: onEvent) { try await body(Fetcher($0)) }
}

/// Lists and fetches what a ``Sharer`` shares, as `nearget` does. It only dials, so it needs no open port.
///
/// A sharer asks about a fetcher once, and its later requests go to the device that first answered.
public final class Fetcher: Sendable {
  package let sender: Sender

  /// The sharers that have let it in.
  let hosts: Locked<[Recipient: RemoteDevice]> = Locked([:])

  fileprivate init(_ sender: Sender) { self.sender = sender }

  /// Passes the sharers nearby to `show`, as ``Sender/watchNearby(_:)`` does the receivers.
  public func watchNearby(_ show: ([RemoteDevice]) -> Void) async throws {
    try await sender.watchNearby(show)
  }

  /// What is in the folder at `path` of a share, or at its top, in no order. A file lists as itself.
  ///
  /// - Throws: `NearbyError` with the code `notShared`, or as ``Sender/send(_:to:)`` does.
  public func list(_ path: RelativePath? = nil, at sharer: Recipient) async throws -> [SharedEntry] {
    try await list(path, at: sharer, mayAsk: true)
  }

  /// Without `mayAsk`, a sharer that would have to ask its user declines.
  package func list(_ path: RelativePath?, at sharer: Recipient, mayAsk: Bool) async throws -> [SharedEntry] {
    let request = ShareRequest(listing: path)
    var details = Transfer.Details(offer: request.terms, peer: host(for: sharer) ?? sharer.device)
    details.isReadRequest = true
    let job = FetchJob(request, details, at: sharer, by: self, mayAsk: mayAsk)
    let entries = try await job.run { stream, _, _ in try await stream.listing(of: path ?? .top) }
    job.transfer.report(.admitted)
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
    let request = try ShareRequest(fetching: paths, options: sender.context.options.transfer)
    var settings = options
    settings.protectedPaths += sender.context.device.privateFolders
    let intake = FetchIntake(for: request, into: try await Inbox(folder, options: settings))
    var details = Transfer.Details(offer: request.terms, peer: host(for: sharer) ?? sharer.device)
    (details.offer.names, details.folder) = (request.names, folder)
    let job = FetchJob(request, details, at: sharer, by: self, mayAsk: true)
    let summary = try await job.run { [transfer = job.transfer] stream, session, peer in
      try await stream.waitForTransfer()
      return try await intake.receive(from: peer, in: session, as: transfer)
    }
    job.transfer.end(with: .success(summary))
    return summary
  }

  /// The device that has answered for `sharer`, if one has.
  package func host(for sharer: Recipient) -> RemoteDevice? { hosts.withLock { $0[sharer] } }
}
