import NearbyFiles
import NearbySystem

/// Deletes from every trash in the index what has had its time, and what `Retention` lets go. It blocks.
struct TrashKeeper {
  private let index: TrashIndex
  private let now: Timestamp
  private let retention: Retention

  init(_ record: RecordFile, now: Timestamp) {
    (index, self.now, retention) = (TrashIndex(file: record), now, Retention(now: now.milliseconds))
  }

  /// Takes note of what a transfer has trashed, and brings the versions within their bounds.
  func add(_ filling: TrashFilling, of sender: String, inbox: BytePath, for lifetime: Duration) {
    let disk = KnownDisks.mountPoint(of: filling.holder == .top ? inbox : inbox.appending(filling.holder.raw))
    let origins = index.add(
      filling, of: sender, inbox: inbox, disk: disk, now: now.milliseconds,
      lifetime: Self.milliseconds(in: lifetime))
    guard !origins.isEmpty else { return }
    delete(origins.flatMap { choose(from: index.versions(of: $0), by: retention.thinned) })
    guard let bound = Self.bound(on: disk), index.versionBytes > bound else { return }
    forgetVanished()
    delete(choose(from: index.versions(on: disk)) { retention.overflow(of: $0, beyond: bound) })
  }

  /// Deletes what is due. Once an hour it also thins the versions, and forgets what the user has deleted.
  func tend() {
    if let gap = index.file.claim(chore: "trash", every: InboxLimits.tendingInterval, now: now) {
      // So long a gap may be the clock being set right, and no time at all.
      if gap > Retention.day { index.delay(by: gap) }
      index.forgetGaps(before: now.milliseconds - Self.milliseconds(in: InboxLimits.gapLifetime))
      for disk in Set(forgetVanished().map(\.disk)) {
        let byFile = Dictionary(grouping: index.versions(on: disk), by: \.item.origin)
        delete(byFile.values.flatMap { choose(from: $0, by: retention.thinned) })
        guard let bound = Self.bound(on: disk) else { continue }
        delete(choose(from: index.versions(on: disk)) { retention.overflow(of: $0, beyond: bound) })
      }
    }
    let due = index.times(dueBy: now.milliseconds).filter { KnownDisks.isMounted($0.disk) == true }
    for time in due { TrashFolder(at: time.holder)?.delete(time: time.name) }
    if !Task.isCancelled { index.forget(due) }
  }

  func setLifetime(_ lifetime: Duration, inbox: BytePath) {
    index.setLifetime(Self.milliseconds(in: lifetime), inbox: inbox)
  }

  /// The TIMEs that the index has of one trash. Nil if it cannot say.
  func times(in holder: BytePath) -> Set<BytePath>? {
    let names = index.names(ofTimesIn: holder)
    return index.file.open() == nil ? names : nil
  }

  // MARK: Making room

  /// What may give way to a sender on the disk of `path`, in the order in which it does.
  func givingWay(to sender: String, near path: BytePath, isReplaced: (BytePath) -> Bool) -> [TrashIndex.Row] {
    guard index.file.exists else { return [] }
    return choose(from: index.expendables(of: sender, on: KnownDisks.mountPoint(of: path))) {
      retention.givingWay($0, isReplaced: isReplaced)
    }
  }

  func delete(_ rows: [TrashIndex.Row]) {
    var (gone, changed): ([Int64], [Int64]) = ([], [])
    for (holder, rows) in Dictionary(grouping: rows, by: \.time.holder) {
      guard let trash = TrashFolder(at: holder) else { continue }
      for row in rows {
        let names = row.item.origin.components.dropFirst(holder.components.count)
        guard let path = try? RelativePath(components: names.map { try FileName(bytes: $0.bytes) }) else {
          continue
        }
        let isGone = trash.delete(path, inTime: row.time.name) { found in
          row.version.map { $0 != (found.size, found.modified.wrappingNanoseconds) }
            ?? (found.kind != .folder)
        }
        if isGone { gone.append(row.item.id) } else { changed.append(row.item.id) }
      }
    }
    index.update(gone: gone, changed: changed)
  }

  /// Forgets the TIMEs that are gone, and returns the others, but for those on disks that are away.
  @discardableResult
  private func forgetVanished() -> [TrashIndex.Time] {
    var (present, vanished): ([TrashIndex.Time], [TrashIndex.Time]) = ([], [])
    for (holder, times) in Dictionary(grouping: index.times(), by: \.holder)
    where KnownDisks.isMounted(times[0].disk) == true {
      guard let names = TrashFolder(at: holder).map({ $0.times.map(Set.init) }) ?? [] else { continue }
      present += times.filter { names.contains($0.name) }
      vanished += times.filter { !names.contains($0.name) }
    }
    index.forget(vanished)
    return present
  }

  private func choose(from rows: [TrashIndex.Row], by rule: ([Expendable]) -> [Expendable]) -> [TrashIndex
    .Row]
  {
    let chosen = rule(rows.map(\.item))
    guard !chosen.isEmpty else { return [] }
    let byID = Dictionary(uniqueKeysWithValues: rows.map { ($0.item.id, $0) })
    return chosen.compactMap { byID[$0.id] }
  }

  private static func bound(on disk: BytePath) -> UInt64? {
    (try? Folder.current.enterFolder(disk))?.capacity().map { $0 / InboxLimits.versionsShare }
  }

  private static func milliseconds(in lifetime: Duration) -> Int64 {
    Int64(min(lifetime, TimeSpan.forever) / .milliseconds(1))
  }
}
