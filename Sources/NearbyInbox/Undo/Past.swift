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
  package init(of path: BytePath, recordedIn recordFile: LocalPath?) {
    // A link to a folder stands for that folder. Any other is itself what was sent.
    let isFolder = (try? Folder.current.status(of: path, followingLink: true))?.kind == .folder
    let name = isFolder ? nil : path.lastComponent
    self.path = name.map(path.parent.resolvedInPart.appending) ?? path.resolvedInPart
    (self.recordFile, owner) = (recordFile?.raw, nil)
  }

  /// For a sender, which may see only its own copies.
  package init(of path: RelativePath, in inbox: Inbox, for sender: String) throws {
    let (root, location, _) = try inbox.openRoot(forWriting: false)
    self.path = path == .top ? location : location.appending(path.raw)
    (recordFile, owner) = (inbox.options.stampFile?.raw, sender)
    withRecord { record in
      guard let record else { return }
      StampRecord(in: record, owner: sender, inbox: location)
        .noteStampedFiles(in: FileRecord(in: record, inbox: location, sender: sender), below: root)
    }
  }

  /// The files and links in the trash, by path and then by age.
  package func versions() throws -> [Tenancy] {
    try withRecord { record in
      var reader = TenancyReader(record, owner: owner)
      for spot in spots(in: record) { try reader.add(spot) }
      return reader.tenancies.filter { $0.location != nil && !$0.isFolder }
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

  private func spots(in record: RecordFile?) -> [TrashSpot] {
    TrashSpot.all(of: path, in: record.map(TrashIndex.init), by: owner)
  }

  private func withRecord<Value>(_ body: (RecordFile?) throws -> Value) rethrows -> Value {
    let record = recordFile.map(RecordFile.init(at:)).flatMap { $0.exists ? $0 : nil }
    defer { record?.close() }
    return try body(record)
  }
}
