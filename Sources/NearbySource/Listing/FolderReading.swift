import NearbyFiles
import NearbySystem

/// What one look into a folder has shown.
struct FolderReading {
  struct Child {
    let name: FileName
    let status: FileStatus?
  }

  let identity: FileStatus.Identity
  let listing: [BytePath]
  /// The whole listing, in sending order. Nil for a very large folder, and for one with a name that cannot be sent.
  private(set) var children: [Child]?

  /// It blocks.
  init(of folder: Folder) throws {
    (identity, listing) = (try folder.status().identity, try folder.names())
    guard listing.count <= SourceLimits.namesReadAhead,
      listing.allSatisfy({ FileName.fault(in: $0.bytes) == nil })
    else { return }
    children = FileName.inSendingOrder(listing.map { FileName(checked: $0.bytes) }).map {
      Child(name: $0, status: try? folder.status(of: $0.raw))
    }
  }
}
