import NearbyFiles
import NearbySystem

/// Has workers read the next few folders within one, while a walk deals with those before them. It blocks.
struct ReadAhead {
  private let folder: Folder
  private let children: [FolderReading.Child]
  private let workers: WorkerPool
  private var jobs: Queue<(place: Int, job: PoolJob<FolderReading>)> = Queue()
  /// The first child that has not been considered.
  private var next: Int = 0

  init(in folder: Folder, children: [FolderReading.Child], on workers: WorkerPool) {
    (self.folder, self.children, self.workers) = (folder, children, workers)
  }

  /// Takes the place of each child that is a folder, in turn. Nil for one that has not been read, or could not be.
  mutating func reading(at place: Int, skipping isLeftOut: (FileName) -> Bool) -> FolderReading? {
    while next < children.count, jobs.count < SourceLimits.foldersReadAhead {
      defer { next += 1 }
      guard children[next].status?.kind == .folder, case let name = children[next].name, !isLeftOut(name)
      else { continue }
      let job = PoolJob { [folder] in try FolderReading(of: folder.openFolder(name.raw)) }
      jobs.append((next, job))
      // The first is wanted at once, so this thread may as well read it.
      if jobs.count > 1 { workers.start(job) }
    }
    guard jobs.first?.place == place else { return nil }
    return try? jobs.popFirst()?.job.value
  }
}
