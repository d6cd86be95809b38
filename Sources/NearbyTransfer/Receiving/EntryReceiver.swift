import NearbySystem

/// Acts on a sender's messages: places entries, answers lists and fills files. It blocks and never waits
/// on the stream; its caller collects the answers and pending entries.
final class EntryReceiver {
  /// A file that has been announced and has not ended. A class, as each of its messages would copy it.
  private final class OpenFile {
    let entry: Entry
    let destination: EntryDestination
    var existing: ExistingCopies = ExistingCopies()
    var plan: ReusePlan = ReusePlan()
    var isListDue: Bool = false
    var original: Stamp.Original?
    /// What has come of a file that is gathered in memory.
    var contents: [UInt8] = []

    init(entry: Entry, destination: EntryDestination) {
      self.entry = entry
      self.destination = destination
    }
  }

  private enum Activity {
    case none
    case comparing(OpenFile, ChunkMatcher)
    case assembling(OpenFile, FileAssembler)
    case gathering(OpenFile, Digester)
  }

  var answers: MessageBlock = MessageBlock()
  var group: PendingGroup = PendingGroup()
  var smallFiles: SmallFileWriter
  private(set) var isFinished: Bool = false

  /// Nil unless it is a mirror or its preview.
  private(set) var extras: ExtraFinder?
  /// Nil without stamps.
  let shortcuts: StampShortcuts?

  private let stager: EntryStager
  private let answersFirst: Bool
  private let workers: WorkerPool
  private let reporter: Reporter
  private var audit: Audit
  /// The base, then the folders around the last entry.
  private var targets: [TargetFolder]
  private var openFiles: [Int: OpenFile] = [:]
  /// The old copies of moved files, by index. This very transfer may give their names to others before they are used.
  private var heldBases: [Int: OpenCopy] = [:]
  private var activity: Activity = .none
  private var links: HardLinks = HardLinks()
  private var chunkReader: ChunkReader?

  init(
    of offer: Offer, stager: EntryStager, base: TargetFolder, audit: Audit, answersFirst: Bool,
    workers: WorkerPool, reporter: Reporter
  ) {
    self.stager = stager
    self.audit = audit
    self.answersFirst = answersFirst
    self.reporter = reporter
    self.workers = workers
    smallFiles = SmallFileWriter(stager.writer, workers: workers)
    targets = [base]
    extras = offer.intent.isMirroring ? ExtraFinder(root: stager.writer.root) : nil
    shortcuts = StampShortcuts(for: offer, stager: stager, base: base, reporter: reporter)
  }

  /// Deletes the part of a stream that a failed run leaves, since nobody can resume it.
  func abandon() {
    if case .assembling(let file, let assembler) = activity, file.entry.kind == .file(size: nil) {
      assembler.discard()
    }
  }

  func handle(_ message: SenderMessage) throws {
    try audit.admit(message)
    switch activity {
    case .none: try handleBetweenFiles(message)
    case .comparing(let file, let matcher): try handle(message, of: file, with: matcher)
    case .assembling(let file, let assembler): try handle(message, of: file, with: assembler)
    case .gathering(let file, let digester): try gather(message, of: file, with: digester)
    }
  }

  private func handleBetweenFiles(_ message: SenderMessage) throws {
    switch message {
    case .start(let start):
      chunkReader = ChunkReader(digester: Digester(secret: start.secret))
      reporter.start(doneFiles: start.doneFiles, doneBytes: start.doneBytes)
    case .entry(let entry): try stage(entry)
    case .list(let index): try beginComparing(index)
    case .file(let index): try beginAssembling(index)
    case .finish:
      isFinished = true
      extras?.leave(to: 0)
      shortcuts?.matcher.finish()
      reporter.endContents()
    default: throw Violation(outOfPlace: message)
    }
  }

  private func handle(_ message: SenderMessage, of file: OpenFile, with matcher: ChunkMatcher) throws {
    switch message {
    case .chunks(let chunks): try matcher.add(chunks) { reporter.advance($0, .compared) }
    case .end(let problem):
      activity = .none
      try endComparing(file, matcher, problem: problem)
    case .revision(let entry):
      stager.discardPartial(of: file.destination, existing: file.existing)
      try reopen(file, as: entry)
    default: throw Violation(outOfPlace: message)
    }
  }

  private func handle(_ message: SenderMessage, of file: OpenFile, with assembler: FileAssembler) throws {
    switch message {
    case .data(let digest, let bytes): try assembler.add(bytes, digest: digest)
    case .hole(let length): try assembler.addHole(length: length)
    case .reuse(let length): try assembler.reuse(length: length)
    case .end(let problem):
      activity = .none
      hand(file, try assembler.finish(problem: problem), size: assembler.position)
      reporter.endFile(rest: file.entry.size - min(file.entry.size, assembler.position))
    case .revision(let entry):
      assembler.discard()
      try reopen(file, as: entry)
    default: throw Violation(outOfPlace: message)
    }
  }

  private func gather(_ message: SenderMessage, of file: OpenFile, with digester: Digester) throws {
    switch message {
    case .data(let digest, let bytes):
      try digester.verify(bytes, against: digest, of: file.destination.sentPath)
      file.contents += bytes
      reporter.advance(UInt64(bytes.count), .sent)
    case .hole(let length):
      file.contents += repeatElement(0, count: Int(length))
      reporter.advance(length, .hole)
    case .reuse: throw Violation("it left out bytes that the receiver does not hold")
    case .end(let problem):
      activity = .none
      let state =
        problem.map { .decided(Outcome(.failed, reason: $0)) }
        ?? smallFiles.add(file.contents, at: file.destination, attributes: file.entry.attributes)
      hand(file, state, size: UInt64(file.contents.count))
      reporter.endFile(rest: file.entry.size - UInt64(file.contents.count))
    case .revision(let entry): try reopen(file, as: entry)
    default: throw Violation(outOfPlace: message)
    }
  }

  // MARK: Entries

  private func stage(_ entry: Entry) throws {
    targets.removeSubrange((entry.depth + 1)...)
    extras?.note(entry)
    let destination = targets[entry.depth].destination(for: entry.name)
    let state: PendingEntry.State
    switch entry.kind {
    case .file(let size):
      return try open(entry, at: destination, size: size)
    case .folder:
      // Where entries run ahead of their contents, a staged folder would be sealed before its files came.
      let (target, pending) = try stager.enter(
        destination, attributes: entry.attributes, mayStage: !answersFirst)
      targets.append(target)
      extras?.enter(target, of: entry)
      let hasStamps = shortcuts?.matcher.enter(target, depth: entry.depth) == true
      pending.isFlushed = hasStamps && !stager.writer.features.contains(.checksum)
      return group.append(pending, index: entry.index)
    case .link(let target):
      do {
        state = try stager.stage(link: destination, to: target, attributes: entry.attributes)
      } catch {
        state = .decided(try stager.writer.outcome(of: error))
      }
    case .unavailable(let reason):
      state = .decided(Outcome(.failed, reason: reason))
    }
    group.append(PendingEntry(destination, state, attributes: entry.attributes), index: entry.index)
    reporter.endFile()
  }

  private func open(_ entry: Entry, at destination: EntryDestination, size: UInt64?) throws {
    let isArchive = stager.writer.features.contains(.archive)
    // No stamp shows whether a further name still leads to the same file as the first.
    let isStamped = shortcuts != nil && size != nil && entry.firstName ?? entry.index == entry.index
    let original = isStamped ? Stamp.Original(of: entry, isArchive: isArchive) : nil
    let verdict = original.flatMap {
      answersFirst ? shortcuts?.matcher.verdict(on: entry, $0, at: destination) : nil
    }
    links.add(entry, in: destination.parent)
    if case .unchanged = verdict {
      audit.close(entry.index)
      shortcuts?.settleUnchanged(entry, at: destination, answers: &answers)
      return links.noteUnchanged(entry, through: &stager.cursor)
    }
    let file = OpenFile(entry: entry, destination: destination)
    file.original = original
    if case .ownCopy(let stamp) = verdict { file.existing.ownStamp = stamp }
    try examine(file, size: size)
  }

  /// Begins again with a file that has changed at the sender, and so gets no stamp.
  private func reopen(_ earlier: OpenFile, as revision: Entry) throws {
    activity = .none
    reporter.rewindFile(to: revision.size)
    var entry = earlier.entry
    (entry.kind, entry.attributes) = (revision.kind, revision.attributes)
    let file = OpenFile(entry: entry, destination: earlier.destination)
    file.existing.ownStamp = earlier.existing.ownStamp
    try examine(file, size: entry.size)
  }

  /// Looks at what the inbox holds of a file, and answers its entry.
  private func examine(_ file: OpenFile, size: UInt64?) throws {
    let (entry, destination, ownStamp) = (file.entry, file.destination, file.existing.ownStamp)
    guard answersFirst else {
      openFiles[file.entry.index] = file
      return
    }
    do {
      file.existing = try stager.existingCopies(
        ofFile: file.destination, size: size, attributes: file.entry.attributes)
    } catch {
      return settle(file, try stager.writer.outcome(of: error))
    }
    file.existing.ownStamp = ownStamp
    let needlessOutcome = stager.outcomeWithoutSending(file.existing)
    if needlessOutcome == nil,
      links.join(entry, at: destination, existing: file.existing, writer: stager.writer, group: &group)
    {
      stager.discardPartial(of: destination, existing: file.existing)
      return forgoContents(of: file, isHeld: true)
    }
    if needlessOutcome == nil, let original = file.original,
      let item = shortcuts?.stageOldCopy(of: entry, original, at: destination, existing: &file.existing)
    {
      return settle(file, .staged(item), isHeld: true)
    }
    let partialLength = needlessOutcome == nil ? min(file.existing.partialSize ?? 0, file.entry.size) : 0
    if !file.existing.candidates.isEmpty || file.existing.basis != nil {
      answer(file, .list(length: file.entry.size))
    } else if let needlessOutcome {
      settle(file, needlessOutcome)
    } else {
      answer(file, partialLength > 0 ? .list(length: partialLength) : .send(held: []))
    }
  }

  private func answer(_ file: OpenFile, _ answer: ReceiverMessage.Answer) {
    file.isListDue = if case .list = answer { true } else { false }
    openFiles[file.entry.index] = file
    answers.append(ReceiverMessage.answer(index: file.entry.index, answer))
  }

  /// Ends a file without its contents.
  private func settle(_ file: OpenFile, _ outcome: Outcome) {
    stager.discardPartial(of: file.destination, existing: file.existing)
    settle(file, .decided(outcome), isHeld: outcome.status.isWhole)
  }

  private func settle(_ file: OpenFile, _ state: PendingEntry.State, isHeld: Bool) {
    hand(file, state, size: file.entry.size)
    forgoContents(of: file, isHeld: isHeld)
  }

  private func forgoContents(of file: OpenFile, isHeld: Bool) {
    let (index, size) = (file.entry.index, file.entry.size)
    audit.close(index)
    answers.append(ReceiverMessage.answer(index: index, .settled(isHeld: isHeld)))
    reporter.endFile(rest: size, isReused: isHeld)
  }

  /// Hands a file on to the publisher.
  private func hand(_ file: OpenFile, _ state: PendingEntry.State, size: UInt64) {
    let pending = PendingEntry(file.destination, state, attributes: file.entry.attributes)
    pending.original = file.original
    links.hand(IndexedEntry(index: file.entry.index, size: size, pending: pending), to: &group)
  }

  // MARK: Lists and contents

  private func beginComparing(_ index: Int) throws {
    guard let file = openFiles.removeValue(forKey: index), file.isListDue, let chunkReader else {
      throw Violation("it listed a file unasked")
    }
    reporter.begin(file.destination.sentPath, size: file.entry.size, phase: .comparing)
    let copies = stager.openCopies(of: file.destination, existing: file.existing)
    activity = .comparing(file, ChunkMatcher(size: file.entry.size, copies: copies, reader: chunkReader))
  }

  private func endComparing(_ file: OpenFile, _ matcher: ChunkMatcher, problem: String?) throws {
    if let problem { return settle(file, Outcome(.failed, reason: problem)) }
    switch try matcher.finish() {
    case .identical(let match):
      settle(file, .identical(to: match.name, match.status))
    case .differs(let plan):
      if let outcome = stager.outcomeWithoutSending(file.existing) {
        let unsure = Outcome(.failed, reason: "the receiver could not compare it with its own copy")
        return settle(file, matcher.areCandidatesRuledOut ? outcome : unsure)
      }
      do {
        // What had no candidates was checked when it was announced.
        if !file.existing.candidates.isEmpty {
          try stager.checkStorable(
            file.destination, size: file.entry.size, held: file.existing.partialSize ?? 0)
        }
      } catch {
        return settle(file, try stager.writer.outcome(of: error))
      }
      file.plan = plan
      if file.existing.basisFolder != nil { holdBasis(of: file, matcher.basis) }
      file.existing.areCandidatesRuledOut = matcher.areCandidatesRuledOut
      answer(file, .send(held: file.plan.heldRanges))
    }
  }

  /// Past the limit, a file that takes another's name is sent whole, as its own old name is likely to be taken too.
  private func holdBasis(of file: OpenFile, _ basis: OpenCopy?) {
    if heldBases.count < TransferLimits.heldOldCopies {
      heldBases[file.entry.index] = basis
    } else if file.existing.occupant != nil {
      file.plan.copies = []
    }
  }

  private func beginAssembling(_ index: Int) throws {
    guard let file = openFiles.removeValue(forKey: index), !file.isListDue, let chunkReader,
      case .file(let size) = file.entry.kind
    else { throw Violation("it sent a file unasked") }
    reporter.begin(file.destination.sentPath, size: size)
    if !answersFirst, file.destination.parent.facts.isNew, size ?? .max <= TransferLimits.smallFileBytes {
      activity = .gathering(file, chunkReader.digester)
      return
    }
    let assembler = FileAssembler(
      destination: file.destination, plan: file.plan, stager: stager, digester: chunkReader.digester,
      reporter: reporter)
    try assembler.open(
      size: size, attributes: file.entry.attributes, existing: file.existing,
      heldBasis: heldBases.removeValue(forKey: index), workers: workers)
    activity = .assembling(file, assembler)
  }
}
