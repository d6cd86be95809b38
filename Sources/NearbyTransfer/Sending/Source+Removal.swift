extension Source {
  /// Deletes each file that every one of `transfers` has seen confirmed on its receiver's disk, and, if
  /// they all ran to their end, the folders that this leaves empty.
  ///
  /// A file stays when it has changed since it was listed, lies behind a link, was not flushed by a
  /// receiver, is open for writing, has attributes or an ACL that a copy lacks, or is a receiver's own copy. A transfer of another source, or a check, confirms nothing.
  public func removeFiles(confirmedBy transfers: [OutgoingTransfer]) async throws -> Removal {
    let deliveries = transfers.compactMap { $0.delivery(of: self) }
    return try await removeFiles(after: deliveries.count == transfers.count ? deliveries : [])
  }
}
