import Nearby
package import NearbySystem
package import NearbyTransfer

/// What a fetcher that calls receivers can ask: for this device's own earlier copies there.
extension Fetcher {
  /// What the receiver's trash holds of `path`, which is as it was sent.
  package func versions(of path: RelativePath, at receiver: Recipient) async throws -> [EarlierVersion] {
    let transfer = transfer(.restoring, from: receiver)
    let versions = try await ask(ShareRequest(listing: path), of: receiver, as: transfer, mayAsk: true) {
      stream, _, _ in try await stream.versions(of: path)
    }
    transfer.report(.admitted)
    return versions
  }

  /// Saves `path` in `folder` as it was at `time`, or else before its last change.
  ///
  /// - Throws: `NearbyError` with the code `notInTrash`, or as a fetch does.
  package func restore(
    _ path: RelativePath, at time: Timestamp?, from receiver: Recipient, into folder: LocalPath,
    options: Inbox.Options
  ) async throws -> TransferSummary {
    var terms = OutgoingTransfer.Options()
    terms.retryTime = context.options.transfer.retryTime
    var request = try ShareRequest(fetching: path == .top ? [] : [path], options: terms)
    request.time = time
    return try await fetch(request, as: .restoring, from: receiver, into: folder, options: options)
  }
}
