import NearbySystem

/// Stages small files that have come whole, a batch at a time and on other threads.
///
/// Such a file costs little but its system calls, and those for different folders can run side by side.
struct SmallFileWriter {
  private let writer: InboxWriter
  private let workers: WorkerPool
  private var batch: SmallFileBatch?
  private var folder: TargetFolder?
  private var count: Int = 0

  init(_ writer: InboxWriter, workers: WorkerPool) {
    self.writer = writer
    self.workers = workers
  }

  /// Takes a file of a folder that the transfer has made.
  mutating func add(_ contents: [UInt8], at destination: EntryDestination, attributes: Attributes)
    -> PendingEntry.State
  {
    if let obstacle = destination.obstacle() { return .decided(obstacle) }
    // Two threads in one folder would wait for each other.
    if destination.parent !== folder || count >= InboxLimits.smallFileBatch.upperBound { startBatch() }
    folder = destination.parent
    let file = SmallFileBatch.File(
      destination: destination, attributes: attributes, contents: contents,
      stagedKey: destination.parent.facts.stagedFolder?.addWholeFile(destination.name))
    while true {
      if let batch, let place = batch.add(file) {
        count = place + 1
        return .batched(batch, place: place)
      }
      batch = SmallFileBatch(writer)
    }
  }

  /// Hands what has been gathered to the workers, if that is worth it. The publisher sees to any other batch.
  mutating func startBatch() {
    guard count >= InboxLimits.smallFileBatch.lowerBound, let full = batch.take() else { return }
    count = 0
    workers.start(full.job)
  }
}

/// Small files that one thread stages together. It takes more until that begins.
final class SmallFileBatch: Sendable {
  struct File {
    let destination: EntryDestination
    let attributes: Attributes
    let contents: [UInt8]
    /// Its key in a staged folder that counts on it.
    let stagedKey: BytePath?
  }

  fileprivate let job: PoolJob<[Result<PendingEntry.State, any Error>]>
  private let files: Locked<[File]?>

  fileprivate init(_ writer: InboxWriter) {
    let files = Locked<[File]?>([])
    self.files = files
    job = PoolJob {
      (files.withLock { $0.take() } ?? []).map { file in Result { try Self.stage(file, for: writer) } }
    }
  }

  /// What has become of a file. It blocks until the batch is staged.
  ///
  /// - Throws: A `NearbyError` when the disk has failed.
  func state(at place: Int) throws -> PendingEntry.State { try job.value[place].get() }

  /// Returns the file's place, or nil when it is too late.
  fileprivate func add(_ file: File) -> Int? {
    files.withLock { files in
      defer { files?.append(file) }
      return files?.count
    }
  }

  private static func stage(_ file: File, for writer: InboxWriter) throws -> PendingEntry.State {
    let folder = file.destination.parent.facts.stagedFolder
    do {
      // The folder may have that name already.
      if let key = file.stagedKey,
        let item = try ignoring(.exists, from: { try write(file, as: key, in: folder, for: writer) })
      {
        return .staged(item)
      }
      if file.stagedKey != nil { folder?.loseFile() }
      return .staged(try write(file, as: file.destination.stagingKey(), in: nil, for: writer))
    } catch {
      if file.stagedKey != nil { folder?.loseFile() }
      return .decided(try writer.outcome(of: error))
    }
  }

  private static func write(_ file: File, as key: BytePath, in folder: StagedFolder?, for writer: InboxWriter)
    throws -> StagedItem
  {
    let target = file.destination.parent
    let partial = PartialFile(
      try writer.stagingFolder(for: target).createFile(key, permissions: file.attributes.permissions),
      key: key, in: folder, of: target.area, attributes: file.attributes, existing: ExistingCopies(),
      writer: writer)
    do {
      try file.contents.withUnsafeBytes(partial.append)
      return try partial.finish(isCountedOn: true)
    } catch {
      partial.discard()
      throw error
    }
  }
}
