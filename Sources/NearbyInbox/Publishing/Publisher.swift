import NearbyFiles
import NearbySystem

/// Publishes one batch: flushes the data, gives the files their final names, and flushes the names. It blocks.
///
/// In that order a crash leaves the old state or the new under each name, never a part of a file.
final class Publisher {
  private let writer: InboxWriter
  private let surveyor: Surveyor
  private let namer: Namer
  private let flusher: Flusher
  /// Whether an entry that a folder stands in the way of can wait for the mirror's end.
  private let mayWait: Bool
  private var stagedCounts: [ObjectIdentifier: Int] = [:]
  private var movedFolders: Set<ObjectIdentifier> = []

  init(_ writer: InboxWriter, mayWait: Bool) {
    (self.writer, self.mayWait) = (writer, mayWait)
    (surveyor, flusher) = (Surveyor(writer), Flusher(writer))
    namer = Namer(surveyor, flusher: flusher)
  }

  /// Reports and returns the results. What is whole is on the disk, if the inbox flushes.
  ///
  /// - Throws: A `NearbyError` when the disk fails. Nothing of the batch may then be confirmed.
  func publish(_ entries: [PendingEntry]) throws -> [Receipt] {
    let staged = entries.compactMap(\.stagedItem)
    for case let folder? in staged.lazy.map(\.stagedFolder) {
      stagedCounts[ObjectIdentifier(folder), default: 0] += 1
    }
    try flusher.flushData(of: staged)
    writer.confirmed.insert(staged)
    let recorder = Recorder(writer)
    recorder?.announce(entries)
    var held: [(pending: PendingEntry, holding: Holding)] = []
    var outcomes: [Outcome?] = []
    held.reserveCapacity(entries.count)
    outcomes.reserveCapacity(entries.count)
    for pending in entries {
      do {
        let holding = try hold(pending)
        if let holding { held.append((pending, holding)) } else { wait(pending) }
        outcomes.append(holding.map { outcome(of: pending, $0) })
      } catch {
        outcomes.append(try writer.outcome(of: error))
        if let item = pending.stagedItem { item.area.discard(item.key) }
      }
    }
    let named = Timestamp.now
    try writer.settleTrash()
    try flusher.flushNames(of: held.filter { !$0.pending.isFlushed })
    recorder?.record(held, named: named)
    return entries.indices.compactMap { place in outcomes[place].map { report($0, of: entries[place]) } }
  }

  private func report(_ outcome: Outcome, of pending: PendingEntry) -> Receipt {
    let arrival = pending.arrival
    if !writer.inbox.options.namesEveryFile, arrival.kind == .file, arrival.destination.parent.isSent,
      writer.reporter.countIfPlain(outcome, at: arrival.index, size: pending.size)
    {
      return .saved(Receipt.SavedFile(arrival: arrival))
    }
    let result = arrival.destination.result(outcome, isFolder: arrival.kind == .folder)
    return .reported(
      index: arrival.index, writer.reporter.report(result, at: arrival.index, size: pending.size))
  }

  /// Nil if it has to wait.
  ///
  /// - Throws: `EntryRefusal` for an entry that does not arrive.
  private func hold(_ pending: PendingEntry) throws -> Holding? {
    var holding: Holding?
    switch pending.state {
    case .decided(let outcome): throw EntryRefusal(outcome: outcome)
    case .made(let name): return Holding(name: name)
    case .stagedFolder(let folder): return try name(folder, at: pending.arrival.destination)
    case .found(let name, let status, let isProven):
      holding = Holding(name: name, status: status, isFound: true, isProven: isProven)
    case .furtherName(let file):
      if mayWait, file.isWaiting.withLock({ $0 }) { return nil }
      holding = try namer.link(to: file, as: pending)
    case .staged(let item):
      if let folder = item.stagedFolder, movedFolders.contains(ObjectIdentifier(folder)) {
        return Holding(name: pending.arrival.destination.name, status: item.status)
      }
      holding = try namer.name(item, as: pending)
      if holding?.isFound == true { item.area.discard(item.key) }
    }
    guard holding != nil || mayWait else { throw EntryRefusal(outcome: .nameTaken) }
    guard var holding else { return nil }
    if holding.isFound { try confirm(&holding, as: pending.arrival) }
    if let file = pending.linkedFile,
      let status = try surveyor.cursor.open(pending.target).status(of: holding.name.raw),
      status.kind == .file
    {
      file.place.withLock { $0 = (pending.target, holding.name, status) }
    }
    return holding
  }

  private func wait(_ pending: PendingEntry) {
    pending.linkedFile?.isWaiting.withLock { $0 = true }
    writer.waiting.withLock { $0.append(pending) }
  }

  private func outcome(of pending: PendingEntry, _ holding: Holding) -> Outcome {
    let arrival = pending.arrival
    var outcome = Outcome(holding.isFound ? .identical : .saved, marks: holding.marks)
    if holding.name != arrival.destination.name { outcome.newName = holding.name }
    outcome.fingerprint = holding.fingerprint
    if writer.rules.isMove, arrival.kind == .file, let traits = arrival.attributes.traits,
      traits.byteCount > 0,
      (try? writer.traits.holds(traits, surveyor.cursor.open(pending.target).openFile(holding.name.raw)))
        != true
    {
      outcome.marks.insert(.lacksTraits)
    }
    return outcome
  }

  /// Moves a staged folder into place, or else makes the folder into which its files then go one by one.
  private func name(_ staged: StagedFolder, at destination: EntryDestination) throws -> Holding {
    let (staging, folder) = (
      try destination.parent.area.folder(), try surveyor.cursor.open(destination.parent)
    )
    let (name, key) = (destination.name, ObjectIdentifier(staged))
    if try staged.move(holding: stagedCounts[key, default: 0], from: staging, to: name, in: folder) {
      movedFolders.insert(key)
    } else if try ignoring(
      .exists, from: { try folder.createFolder(name.raw, permissions: staged.permissions) }) == nil,
      try folder.status(of: name.raw)?.kind != .folder
    {
      throw EntryRefusal(
        outcome: Outcome(.failed, reason: "something else has taken its name meanwhile; send it again"))
    }
    return Holding(name: name)
  }

  /// A file that was found identical may be the only copy too. Checks that it is still there, and keeps it there.
  private func confirm(_ holding: inout Holding, as arrival: Arrival) throws {
    guard let match = holding.status else { return }
    holding.fingerprint = match.fingerprint
    guard match.kind != .folder else { return }
    let (name, target) = (holding.name, arrival.destination.parent)
    let folder = try surveyor.cursor.open(target)
    try writer.inbox.writers.replacing.withLock { _ in
      guard let found = try folder.status(of: name.raw), found.hasSizeAndTime(of: match),
        surveyor.isStill(match, found, named: name, in: target)
      else { throw EntryRefusal(outcome: .changedMeanwhile) }
      let fate = surveyor.fate(ofIdentical: found, named: name, in: folder, arrival)
      if let outcome = writer.outcome(of: Placement(name: name, counter: 1, fate: fate)) {
        throw EntryRefusal(outcome: outcome)
      }
      guard writer.rules.isCarriedOut else { return }
      holding.status = found
      if fate == .confirm(updates: true) {
        update(found, named: name, in: folder, to: arrival)
        holding.status = try folder.status(of: name.raw) ?? found
      }
      writer.confirmed.insert(holding.status ?? found, as: name, in: target)
      holding.isProven =
        holding.isProven && found.changed == match.changed
        && writer.began.isTickAfter(nanoseconds: match.changed.wrappingNanoseconds)
    }
  }

  /// Gives an identical file or link the sender's attributes.
  private func update(_ found: FileStatus, named name: FileName, in folder: Folder, to arrival: Arrival) {
    let changes = arrival.attributes.changes(to: found, in: arrival.destination.parent.area)
    if let time = changes.modified {
      writer.settingAttributes { try folder.setModified(of: name.raw, to: time) }
    }
    if let traits = arrival.attributes.traits, found.kind == .file, let file = try? folder.openFile(name.raw)
    {
      writer.traits.apply(traits, to: file, at: arrival.destination.sentPath)
    }
    if arrival.attributes.traits?.mode == nil, let permissions = changes.permissions {
      writer.settingAttributes { try folder.openFile(name.raw).setPermissions(permissions) }
    }
  }
}
