public import NearbyFiles
import NearbySystem

extension Source {
  /// What `removeFiles(confirmedBy:)` did.
  public struct Removal: Sendable {
    /// A file or folder that arrived and was not deleted.
    public struct KeptFile: Hashable, Sendable {
      /// Its path as offered.
      public let path: RelativePath
      /// Why it was kept.
      public let reason: String
      /// Whether that is for attributes or an ACL that its copy lacks.
      public let lacksTraits: Bool
    }

    /// Files and links that were deleted.
    public internal(set) var removedCount: Int = 0
    /// Those that every receiver holds, and that were kept all the same.
    public internal(set) var kept: [KeptFile] = []
  }

  /// Deletes what every one of `deliveries` has put on its receiver's disk.
  package func removeFiles(after deliveries: [Delivery]) async throws -> Removal {
    try await withOwnThread(named: "nearby-remove") {
      var remover = Remover(manifest: manifest, deliveries: deliveries, cursor: SourceCursor(manifest))
      // Backwards, so that a folder comes after what it holds.
      for index in manifest.indices.reversed() {
        try Task.checkCancellation()
        if let weakest = deliveries.map({ $0.confirmations[index] }).min() {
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
  let deliveries: [Delivery]
  var cursor: SourceCursor
  var removal: Source.Removal = Source.Removal()
  /// Files that have lost one of their hard links here, which counts as a change to the others.
  var unlinked: Set<FileStatus.Identity> = []

  mutating func remove(_ index: Int, confirmation: Delivery.Confirmation) {
    if case .content = manifest.details[index] { return }
    guard confirmation > .notHeld else { return }
    let isFolder = manifest.records[index].kind == .folder
    if let reason = reasonToKeep(index, confirmation: confirmation) {
      if !isFolder { keep(index, reason) }
    } else if isFolder {
      // Until then a folder's mode and time are only here, and a resume needs the folder in order to set them.
      guard deliveries.allSatisfy(\.isDone) else { return }
      if let loss = loss(ofTraitsAt: index) { return keep(index, loss, lacksTraits: true) }
      if let (folder, name) = try? cursor.locate(index) { try? folder.removeFolder(name) }
    } else {
      do { try removeFile(index) } catch { keep(index, "it cannot be deleted: \(error)") }
    }
  }

  private func reasonToKeep(_ index: Int, confirmation: Delivery.Confirmation) -> String? {
    if deliveries.contains(where: { $0.heldFingerprints.contains($0.revisions.record(at: index).fingerprint) }
    ) {
      return "it is the receiver's own copy"
    }
    if confirmation == .notFlushed { return "the receiver did not flush it to disk" }
    let isBehindLink = manifest.lineage(of: index).contains { manifest.records[$0].isFollowed }
    return isBehindLink ? "it was reached through a link" : nil
  }

  /// What of a file's or folder's attributes and ACLs would be lost with it, if anything.
  private func loss(ofTraitsAt index: Int) -> String? {
    guard !deliveries.allSatisfy(\.isForced) else { return nil }
    let names = (try? manifest.location(of: index).attributeNames()) ?? []
    let attributes = names.filter { $0.bytes.starts(with: Traits.userPrefix) }
    let hasList = names.contains(AccessList.attribute) || names.contains(AccessList.defaultAttribute)
    guard hasList || !attributes.isEmpty else { return nil }
    for delivery in deliveries {
      // Only a receiver that knows of the move says what it lacks.
      let isWhole = delivery.honoured.contains(.move) && !delivery.lackingTraits.contains(index)
      let held = isWhole ? manifest.entry(at: index).limited(to: delivery.honoured).attributes.traits : nil
      if hasList, held.map({ $0.accessList.isEmpty && $0.defaultList.isEmpty }) ?? true {
        return "its copy lacks its ACL"
      }
      if attributes.contains(where: { held?.attributes[$0] == nil }) {
        return "its copy lacks its user.* attributes"
      }
    }
    return nil
  }

  private mutating func removeFile(_ index: Int) throws {
    let (folder, name) = try cursor.locate(index)
    guard let status = try folder.status(of: name) else { return }
    let isOtherLink = unlinked.contains(status.identity)
    let isAsSent = deliveries.map { $0.revisions.record(at: index) }.allSatisfy { record in
      record.matches(status)
        || isOtherLink && (status.size, status.modified) == (record.size, record.modified)
    }
    guard isAsSent else {
      return keep(index, "it has changed since it was read")
    }
    if status.kind == .file {
      if let loss = loss(ofTraitsAt: index) { return keep(index, loss, lacksTraits: true) }
      guard (try? folder.openFile(name))?.hasWriters != true else {
        return keep(index, "a program has it open for writing")
      }
    }
    try folder.removeFile(name)
    if status.nameCount > 1 { unlinked.insert(status.identity) }
    removal.removedCount += 1
  }

  private mutating func keep(_ index: Int, _ reason: String, lacksTraits: Bool = false) {
    removal.kept.append(
      Source.Removal.KeptFile(path: manifest.path(at: index), reason: reason, lacksTraits: lacksTraits))
  }
}
