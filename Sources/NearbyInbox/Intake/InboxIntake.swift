import NearbyFiles
import NearbySystem

/// The intake of an inbox: it finds each entry's place, and gathers those that have ended into batches.
final class InboxIntake: Intake {
  let terms: IntakeTerms
  let top: IntakeFolder

  let writer: InboxWriter
  let surveyor: Surveyor
  let stager: Stager
  /// Nil without stamps.
  let moved: MovedFiles?
  var batch: BatchBuilder
  var links: HardLinks = HardLinks()
  /// How many old copies of moved files are open.
  var heldCopyCount: Int = 0

  private let folders: FolderMaker
  private let matcher: StampMatcher?
  private var folderMatcher: FolderMatcher?
  /// Nil unless it is a mirror or its preview.
  private var extraFinder: ExtraFinder?
  /// Nil unless it is a mirror that is carried out.
  private let census: Census?
  /// Nil unless it is a pass of a watch.
  private let copy: WatchedCopy?
  /// The folders of a move whose sender has to know whether they got their traits.
  private var movedFolders: [(index: Int, target: TargetFolder, traits: Traits)] = []
  private var isClosed: Bool = false

  init(_ writer: InboxWriter, workers: WorkerPool?) throws {
    let (offer, rules) = (writer.reception.offer, writer.rules)
    self.writer = writer
    surveyor = Surveyor(writer)
    stager = Stager(surveyor)
    folders = FolderMaker(stager)
    batch = BatchBuilder(writer, workers: workers)
    let base: TargetFolder
    var terms = IntakeTerms(
      flushes: writer.inbox.options.flushes, features: offer.features.intersection(.ofInbox))
    do {
      copy = try WatchedCopy(writer)
      base = try folders.base(writer.reception.folder)
      terms.asksFirst = try folders.needsAsking(in: base)
    } catch {
      writer.close(isFinished: false)
      throw writer.failure(error)
    }
    (terms.folder, terms.room) = (base.savedPath(), base.area.root.freeSpace() ?? .max)
    if terms.asksFirst || offer.isWatch, rules.isCarriedOut, !offer.isProbe {
      terms.landmark = try? base.area.landmark()
    }
    folderMatcher = terms.asksFirst ? FolderMatcher(in: writer, base: base, workers: workers) : nil
    terms.matchesFolders = folderMatcher != nil
    terms.isCopyInDoubt = copy?.hasChanged == true
    census = rules.isMirror && rules.isCarriedOut ? Census(writer) : nil
    (self.terms, top) = (terms, IntakeFolder(target: base))
    extraFinder = rules.isMirror ? ExtraFinder(root: writer.root) : nil
    matcher = writer.stamps.map { StampMatcher($0, in: writer, base: base) }
    moved = writer.stamps.map {
      MovedFiles($0, in: writer, roots: offer.names.map { base.savedPath(of: $0) })
    }
  }

  var backlog: Backlog { batch.backlog }

  func match(_ folders: [FolderSummary], seed: UInt64) throws -> [FolderSummary] {
    try folderMatcher?.match(folders, seed: seed) ?? []
  }

  func enter(_ entry: Entry, in folder: IntakeFolder) throws -> IntakeFolder {
    let arrival = Arrival(entry, at: destination(of: entry, in: folder))
    // Where entries run ahead of their contents, a staged folder's batch would end before its files came.
    let (target, state) = try folders.enter(arrival, stagingFor: terms.asksFirst ? nil : batch.number)
    if entry.lostNames != nil { target.notes.withLock { $0.isListedInPart = true } }
    let matched = folderMatcher?.takeFiles(of: entry)
    let held =
      target.hasStamps && !target.facts.isNew && matched?.folder == target.savedPath() ? matched : nil
    extraFinder?.enter(target, of: entry, holding: held)
    census?.enter(target, of: entry)
    var pending = PendingEntry(arrival, state)
    pending.isFlushed =
      matcher?.enter(target, depth: entry.depth, isMatched: held != nil) == true && writer.rules.trustsStamps
    batch.add(pending)
    if writer.rules.isMove, let traits = entry.attributes.traits, traits.byteCount > 0,
      target.facts.absence == nil
    {
      movedFolders.append((entry.index, target, traits))
    }
    let entered = IntakeFolder(target: target, holdsFiles: held != nil)
    if let held {
      try keep(held, of: entry, in: target)
    } else if let matched {
      try fail(matched, of: entry, in: entered)
    }
    return entered
  }

  func begin(_ entry: Entry, in folder: IntakeFolder) throws -> (any IntakeFile)? {
    let destination = destination(of: entry, in: folder)
    census?.note(entry)
    switch entry.kind {
    case .file:
      return try begin(file: entry, at: destination)
    case .link(let target):
      let arrival = Arrival(entry, at: destination)
      do { batch.add(try stager.stage(link: arrival, to: target)) } catch {
        batch.add(PendingEntry(arrival, .decided(try writer.outcome(of: error))))
      }
    case .unavailable(let reason):
      batch.add(PendingEntry(Arrival(entry, at: destination), .decided(Outcome(.failed, reason: reason))))
    case .folder: preconditionFailure("a folder is entered")
    }
    return nil
  }

  func takeBatch() -> Batch { batch.take() }

  func extras() throws -> Extras? {
    extraFinder?.leave(to: 0)
    guard let finds = extraFinder?.finds else { return nil }
    // A watch tries again what has failed, and keeps only the earlier names of those files.
    if let census, copy == nil, writer.reporter.summary.count(of: .failed) > census.awayCount { return nil }
    census?.endEntries(expectingExtras: !finds.isEmpty)
    do {
      if let extras = try Extras(finds, in: writer, census: census, copy: copy) { return extras }
    } catch { throw writer.failure(error) }
    _ = census?.holds(under: .half)
    return nil
  }

  func finish() throws -> (results: [Receipt], notices: [String]) {
    matcher?.finish()
    let waiting = writer.waiting.withLock { exchange(&$0, with: []) }
    var results = try Publisher(writer, mayWait: false).publish(waiting)
    isClosed = true
    writer.close(isFinished: true)
    copy?.finish()
    for (index, target, traits) in movedFolders
    where (try? writer.traits.holds(traits, surveyor.cursor.open(target))) != true {
      let outcome = Outcome(.saved, marks: .lacksTraits)
      results.append(
        .reported(index: index, FileResult(outcome, path: target.sentPath(), savedAs: nil, isFolder: true)))
    }
    return (results, writer.traits.notices + [writer.room.withLock(\.notice)].compactMap { $0 })
  }

  func close(resumable: Bool) {
    guard !exchange(&isClosed, with: true) else { return }
    if !resumable { writer.distrustStaging() }
    writer.close(isFinished: false)
  }

  private func destination(of entry: Entry, in folder: IntakeFolder) -> EntryDestination {
    guard let target = folder.target else { preconditionFailure("the folder is another intake's") }
    extraFinder?.note(entry)
    copy?.note(entry.name, at: entry.index, in: target)
    return target.destination(for: entry.name)
  }

  private func begin(file entry: Entry, at destination: EntryDestination) throws -> (any IntakeFile)? {
    links.add(entry, in: destination.parent)
    // No stamp shows whether a further name still leads to the same file as the first.
    let isStamped =
      matcher != nil && entry.kind != .file(size: nil) && entry.firstName ?? entry.index == entry.index
    let original = isStamped ? Stamp.Original(of: entry.version) : nil
    var evidence = StampEvidence()
    if let original, terms.asksFirst, let matcher {
      guard let found = matcher.evidence(on: entry, original, at: destination) else {
        links.noteUnchanged(entry, through: &surveyor.cursor)
        reportUnchanged(entry, at: destination)
        return nil
      }
      evidence = found
    }
    return try InboxFile(entry, at: destination, original: original, evidence: evidence, in: self)
  }

  private func reportUnchanged(_ entry: Entry, at destination: EntryDestination) {
    guard writer.inbox.options.namesEveryFile || entry.depth == 0 else {
      return writer.reporter.countUnchanged([(entry.index, entry.size)])
    }
    writer.reporter.report(destination.result(Outcome(.identical)), at: entry.index, size: entry.size)
  }

  // MARK: Folders that were matched as a whole

  private func keep(_ files: HeldFiles, of folder: Entry, in target: TargetFolder) throws {
    let namesFiles = writer.inbox.options.namesEveryFile
    var sizes: [(index: Int, size: UInt64)] = []
    try files.forEach(among: folder.heldFiles) { index, bytes, size, isSpecial in
      sizes.append((index, size))
      copy?.note(FileName(checked: Array(bytes)), at: index, in: target)
      guard isSpecial || namesFiles else { return }
      let destination = target.destination(for: FileName(checked: Array(bytes)))
      if isSpecial { writer.confirmed.insert(name: destination.name, in: target) }
      if namesFiles { writer.reporter.report(destination.result(Outcome(.identical)), at: index, size: size) }
    }
    writer.reporter.countUnchanged(sizes)
    census?.noteUnchanged(RemovalBrake.Amount(files: UInt64(sizes.count), bytes: files.byteCount))
  }

  /// The entry has not led to the folder that was matched.
  private func fail(_ files: HeldFiles, of folder: Entry, in entered: IntakeFolder) throws {
    let reason =
      entered.target?.facts.absence?.reason ?? "its folder changed at the receiver meanwhile; send it again"
    try files.forEach(among: folder.heldFiles) { index, bytes, _, _ in
      let file = Entry(
        index: index, depth: folder.depth + 1, name: FileName(checked: Array(bytes)),
        kind: .unavailable(reason: reason),
        attributes: folder.attributes)
      _ = try begin(file, in: entered)
    }
  }
}
