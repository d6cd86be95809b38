package import NearbyFiles
package import NearbySystem

/// What has stood at one path of this machine, and below it, as far as the trash and the record know. All of it blocks.
package struct Past: Sendable {
  /// How things stood at one time.
  package struct State: Sendable {
    package let time: Timestamp
    /// One for each path, in no order. Some of the folders on the way to them may have none.
    package let tenancies: [Tenancy]
    /// The folders whose contents cannot be known.
    package let unreadable: [BytePath]
    /// How many of the files that stand now are not among them, having come later.
    package let laterCount: Int
  }

  /// Absolute, with no link on the way.
  package let path: BytePath

  private let recordFile: BytePath?
  private let owner: String?

  /// For this machine's own user, who may see everything.
  package init(of path: BytePath, keptBy options: Inbox.Options) throws {
    // A link to a folder stands for that folder. Any other is itself what was sent.
    let isFolder = (try? Folder.current.status(of: path, followingLink: true))?.kind == .folder
    let name = isFolder ? nil : path.lastComponent
    self.path = name.map(path.parent.resolvedInPart.appending) ?? path.resolvedInPart
    (recordFile, owner) = (options.stampFile?.raw, nil)
    try checkDisks(KnownDisks(storedAt: options.diskFile))
  }

  /// For a sender, which may see only its own copies.
  package init(of path: RelativePath, in inbox: Inbox, for sender: String) throws {
    let (root, location, _) = try inbox.openRoot(forWriting: false)
    self.path = path == .top ? location : location.appending(path.raw)
    (recordFile, owner) = (inbox.options.stampFile?.raw, sender)
    try checkDisks(inbox.disks)
    withRecord { record in
      guard let record else { return }
      StampRecord(in: record, owner: sender, inbox: location)
        .noteStampedFiles(in: FileRecord(in: record, inbox: location, sender: sender), below: root)
    }
  }

  /// What `describe` makes of each file and link in the trash, in no order. The disk is asked on `workers`.
  package func versions<Version>(on workers: WorkerPool, as describe: @escaping (Tenancy) -> Version?) throws
    -> [Version]
  {
    let unindexed = PoolJob { withRecord(unindexedSpots) }
    workers.start(unindexed)
    return try withRecord { record in
      var versions: [Version] = []
      for spots in [{ indexedSpots(in: record) }, { try unindexed.value }] {
        try workers.map(try spots(), inRunsOf: InboxLimits.versionsPerJob) { spots in
          var reader = TenancyReader(record, owner: owner)
          for spot in spots { try reader.add(spot) }
          return reader.tenancies.compactMap { $0.location != nil && !$0.isFolder ? describe($0) : nil }
        } then: {
          try Task.checkCancellation()
          versions += $0
        }
      }
      return versions
    }
  }

  /// How things stood at `time`, or else before anything was last replaced or removed. Nil if nothing has been.
  package func state(at time: Timestamp?) throws -> State? {
    try withRecord { record in
      var reader = TenancyReader(record, owner: owner)
      for spot in spots(in: record) { try reader.add(spot) }
      try reader.add(standingAt: path)
      let known = reader.tenancies + (record.map(TrashIndex.init)?.gaps(around: path, of: owner) ?? [])
      let found =
        time.map {
          ($0.milliseconds, Timeline(root: path, tenancies: known + reader.lost).state(at: $0.milliseconds))
        }
        ?? Timeline(root: path, tenancies: known).stateBeforeLastChange()
      guard let (moment, tenancies) = found else { return nil }
      let paths = Set(tenancies.map(\.path))
      return State(
        time: Timestamp(milliseconds: moment), tenancies: tenancies, unreadable: reader.unreadable,
        laterCount: known.count { $0.end == nil && !$0.isFolder && !paths.contains($0.path) })
    }
  }

  /// Deletes for good all that the trash holds of the path.
  package func empty() {
    withRecord { record in
      var gone: [Int64] = []
      for (holder, spots) in Dictionary(grouping: spots(in: record), by: \.holder) {
        guard let trash = TrashFolder(at: holder) else { continue }
        for spot in spots where !Task.isCancelled {
          if spot.origin == holder {
            trash.delete(time: spot.time)
          } else if let inner = try? RelativePath(bytes: spot.inner.bytes) {
            _ = trash.delete(inner, inTime: spot.time) { _ in false }
          }
          guard let item = spot.item, item.originLength == spot.origin.bytes.count,
            (try? Folder.current.status(of: spot.location)) == nil
          else { continue }
          gone.append(item.id)
        }
      }
      record.map(TrashIndex.init)?.update(gone: gone, changed: [])
    }
  }

  /// The trash of a disk that is away would pass for empty.
  private func checkDisks(_ disks: KnownDisks) throws {
    guard let disk = disks.missing(around: path).first else { return }
    throw NearbyError(
      .unreadableSource, "the disk at '\(disk)' and its trash are away; mount it",
      cause: WordsForPeer(
        description: "a disk that holds some of this is not mounted at the receiver; mount it"))
  }

  /// All that may hold something of the path, or of what lay below it.
  private func spots(in record: RecordFile?) -> [TrashSpot] {
    indexedSpots(in: record) + unindexedSpots(in: record)
  }

  private func indexedSpots(in record: RecordFile?) -> [TrashSpot] {
    record.map(TrashIndex.init)?.spots(around: path, by: owner) ?? []
  }

  /// Nobody knows whose these are, so no sender sees them.
  private func unindexedSpots(in record: RecordFile?) -> [TrashSpot] {
    owner == nil ? TrashSpot.all(of: path, besides: record.map(TrashIndex.init)) : []
  }

  private func withRecord<Value>(_ body: (RecordFile?) throws -> Value) rethrows -> Value {
    let record = recordFile.map(RecordFile.init(at:)).flatMap { $0.exists ? $0 : nil }
    defer { record?.close() }
    return try body(record)
  }
}
