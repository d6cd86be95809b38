import NearbySystem

extension Source {
  /// What ``removeFiles(confirmedBy:)`` did.
  public struct Removal: Sendable {
    /// A file that arrived and was not deleted.
    public struct KeptFile: Hashable, Sendable {
      /// Its path as offered.
      public let path: RelativePath
      /// Why it was kept.
      public let reason: String
    }

    /// Files and links that were deleted.
    public internal(set) var removedCount: Int = 0
    /// Those that every receiver holds, and that were kept all the same.
    public internal(set) var kept: [KeptFile] = []
  }

  /// Deletes each file that every one of `transfers` has seen confirmed on its receiver's disk, and, if
  /// they all ran to their end, the folders that this leaves empty.
  ///
  /// A file stays when it has changed since it was listed, lies behind a link, was not flushed by a
  /// receiver, or is a receiver's own copy. A transfer of another source, or a check, confirms nothing.
  public func removeFiles(confirmedBy transfers: [OutgoingTransfer]) async throws -> Removal {
    let receiptLogs = transfers.compactMap { $0.receiptLog(of: self) }
    guard receiptLogs.count == transfers.count else { return Removal() }
    let confirmations = receiptLogs.map(\.confirmations)
    return try await withOwnThread(named: "nearby-remove") {
      var remover = Remover(manifest: manifest, receiptLogs: receiptLogs, cursor: SourceCursor(manifest))
      // Backwards, so that a folder comes after what it holds.
      for index in manifest.indices.reversed() {
        try Task.checkCancellation()
        if let weakest = confirmations.map({ $0[index] }).min() {
          remover.remove(index, confirmation: weakest)
        }
      }
      remover.removal.kept.reverse()
      return remover.removal
    }
  }
}

private struct Remover {
  let manifest: Manifest
  let receiptLogs: [ReceiptLog]
  var cursor: SourceCursor
  var removal: Source.Removal = Source.Removal()
  /// Files that have lost one of their hard links here, which counts as a change to the others.
  var unlinked: Set<FileStatus.Identity> = []

  mutating func remove(_ index: Int, confirmation: Confirmation) {
    if case .content = manifest.details[index] { return }
    guard confirmation > .notHeld else { return }
    let isFolder = manifest.records[index].kind == .folder
    if let reason = reasonToKeep(index, confirmation: confirmation) {
      if !isFolder { keep(index, reason) }
    } else if isFolder {
      // Until then a folder's mode and time are only here, and a resume needs the folder in order to set them.
      guard receiptLogs.allSatisfy(\.isDone) else { return }
      if let (folder, name) = try? cursor.locate(index) { try? folder.removeFolder(name) }
    } else {
      do { try removeFile(index) } catch { keep(index, "it cannot be deleted: \(error)") }
    }
  }

  private func reasonToKeep(_ index: Int, confirmation: Confirmation) -> String? {
    if receiptLogs.contains(where: { $0.isReceiversOwn($0.revisions.record(at: index)) }) {
      return "it is the receiver's own copy"
    }
    if confirmation == .notFlushed { return "the receiver did not flush it to disk" }
    let isBehindLink = manifest.lineage(of: index).contains { manifest.records[$0].isFollowed }
    return isBehindLink ? "it was reached through a link" : nil
  }

  private mutating func removeFile(_ index: Int) throws {
    let (folder, name) = try cursor.locate(index)
    guard let status = try folder.status(of: name) else { return }
    let isOtherLink = unlinked.contains(status.identity)
    let isAsSent = receiptLogs.map { $0.revisions.record(at: index) }.allSatisfy { record in
      record.matches(status)
        || isOtherLink && (status.size, status.modified) == (record.size, record.modified)
    }
    guard isAsSent else {
      return keep(index, "it has changed since it was read")
    }
    try folder.removeFile(name)
    if status.nameCount > 1 { unlinked.insert(status.identity) }
    removal.removedCount += 1
  }

  private mutating func keep(_ index: Int, _ reason: String) {
    removal.kept.append(Source.Removal.KeptFile(path: manifest.path(at: index), reason: reason))
  }
}
