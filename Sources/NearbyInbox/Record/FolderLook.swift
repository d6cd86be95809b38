import NearbyFiles
import NearbySystem

/// One folder of an inbox, held against its stamps. It needs nothing from the sender, so it can be taken beforehand.
struct FolderLook: Sendable {
  /// The folder's, from before it was listed.
  let status: FileStatus
  private(set) var files: HeldFiles
  private(set) var identities: [FileStatus.Identity] = []
  /// The sender's half of each file's stamp.
  private var proofs: [UInt64] = []

  /// Nil where the folder cannot be matched as a whole with so many files. It blocks.
  init?(
    at path: RelativePath, forAtLeast fileCount: Int, in record: StampRecord,
    besides protected: ProtectedPaths,
    through cursor: inout FolderCursor
  ) {
    let originals = record.originals(in: path)
    guard originals.count >= fileCount, let folder = try? cursor.open(path), folder.keepsNamesApart,
      let status = try? folder.status(), let names = try? folder.names(),
      // A few files among very many are cheaper to look for one by one.
      names.count <= 2 * originals.count + InboxLimits.otherNamesLookedAt
    else { return nil }
    (self.status, files) = (status, HeldFiles(in: path))
    identities.reserveCapacity(min(names.count, originals.count))
    proofs.reserveCapacity(identities.capacity)
    for name in names {
      guard let file = try? folder.status(of: name), file.kind == .file,
        let proof = originals[Stamp.copy(file)]?.proof, proof != 0, !protected.contains(file),
        FileName.fault(in: name.bytes) == nil
      else {
        files.otherNames.append(name)
        continue
      }
      files.add(FileName(checked: name.bytes), status: file)
      identities.append(file.identity)
      proofs.append(proof)
    }
  }

  /// What the sender's summary says if it has just these files, and has changed none.
  func digest(seed: UInt64) -> FolderSummary.Digest {
    var digest = FolderSummary.Digest()
    try? files.forEach(among: [proofs.indices]) { place, name, _, _ in
      digest.add(name, proof: proofs[place], seed: seed)
    }
    return digest
  }

  /// Whether the same folder is there, and has gained and lost no name since. It blocks.
  func isCurrent(below root: Folder) -> Bool {
    guard let now = try? root.status(of: files.folder.raw) else { return false }
    return now.identity == status.identity && now.changed == status.changed
  }
}
