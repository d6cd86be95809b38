import NearbyFiles
import NearbySystem

/// What one look into a folder has shown.
struct FolderReading {
  let identity: FileStatus.Identity
  let listing: [BytePath]
  /// The names that can be sent, in sending order, with what `stat` said of each. Nil for a very large folder.
  let children: [(name: FileName, status: FileStatus?)]?

  /// It blocks.
  init(of folder: Folder) throws {
    (identity, listing) = (try folder.status().identity, try folder.names())
    guard listing.count <= SourceLimits.namesReadAhead else {
      children = nil
      return
    }
    let names = listing.filter { FileName.fault(in: $0.bytes) == nil }.map { FileName(checked: $0.bytes) }
    children = FileName.inSendingOrder(names).map { ($0, try? folder.status(of: $0.raw)) }
  }
}

/// Has workers read the next few folders within one, while a walk deals with those before them. It blocks.
struct ReadAhead {
  private let folder: Folder
  private let children: [(name: FileName, status: FileStatus?)]
  private let workers: WorkerPool
  private var jobs: Queue<(place: Int, job: PoolJob<FolderReading>)> = Queue()
  /// The first child that has not been considered.
  private var next: Int = 0

  init(in folder: Folder, children: [(name: FileName, status: FileStatus?)], on workers: WorkerPool) {
    (self.folder, self.children, self.workers) = (folder, children, workers)
  }

  /// Takes each child's place in turn. Nil for one that has not been read, or could not be.
  mutating func reading(at place: Int, skipping isLeftOut: (FileName) -> Bool) -> FolderReading? {
    while next < children.count, jobs.count < SourceLimits.foldersReadAhead {
      defer { next += 1 }
      guard case (let name, let status?) = children[next], status.kind == .folder, !isLeftOut(name) else {
        continue
      }
      let job = PoolJob { [folder] in try FolderReading(of: folder.openFolder(name.raw)) }
      jobs.append((next, job))
      // The first is wanted at once, so this thread may as well read it.
      if jobs.count > 1 { workers.start(job) }
    }
    guard jobs.first?.place == place else { return nil }
    return try? jobs.popFirst()?.job.value
  }
}
