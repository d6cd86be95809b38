import NearbySystem

/// Audits a sender's messages, and turns them into calls on an intake. It blocks and never waits on the stream; its
/// caller collects the answers.
final class EntryReceiver {
  /// A file that has been announced and has not ended.
  private struct OpenFile {
    let incoming: any IntakeFile
    let index: Int
    var size: UInt64?
    var plan: ReusePlan = ReusePlan()
  }

  var answers: MessageBlock = MessageBlock()
  /// Whether the sender has said all that it has to say for now.
  private(set) var isFinished: Bool = false

  private let intake: any Intake
  private let asksFirst: Bool
  private let workers: WorkerPool
  private let reporter: Reporter
  private var audit: Audit
  /// The top, then the folders around the last entry.
  private var folders: [IntakeFolder]
  private var openFiles: [Int: OpenFile] = [:]
  /// The file that is being listed or sent, with the one of the two that takes its messages.
  private var current: OpenFile?
  private var matcher: ChunkMatcher?
  private var assembler: FileAssembler?
  private var isProven: Bool = true
  private var seed: UInt64 = 0
  private var chunkReader: ChunkReader?
  /// Unchanged files of which the sender has not been told.
  private var untold: Range<Int> = 0..<0
  private var extras: Extras?

  init(into intake: any Intake, audit: Audit, workers: WorkerPool, reporter: Reporter) {
    (self.intake, self.audit, self.workers, self.reporter) = (intake, audit, workers, reporter)
    (asksFirst, folders) = (intake.terms.asksFirst, [intake.top])
  }

  /// The file that has to be drained before the next message.
  var fileBehind: (any IntakeFile)? { current?.incoming.isBehind == true ? current?.incoming : nil }

  /// `keep` makes bytes of the message outlast it.
  func handle(_ message: SenderMessage, keeping keep: IntakeFile.Keeper = KeptBytes.init) throws {
    try audit.admit(message)
    switch message {
    case .start(let start):
      chunkReader = ChunkReader(digester: Digester(secret: start.secret))
      seed = start.seed
      reporter.start(doneFiles: start.doneFiles, doneBytes: start.doneBytes)
    case .folders(let summaries):
      let alike = try intake.match(summaries, seed: seed)
      audit.vouch(for: alike)
      answers.append(ReceiverMessage.alike(alike.map(\.index)))
    case .entry(let entry): try announce(entry)
    case .list(let index): try beginComparing(index)
    case .chunks(let chunks): try matcher?.add(chunks) { reporter.advance($0, .compared) }
    case .file(let index): try beginAssembling(index)
    case .data(let digest, let bytes): try assembler?.add(bytes, digest: digest, keeping: keep)
    case .hole(let length): try assembler?.addHole(length: length)
    case .reuse(let length): try assembler?.reuse(length: length)
    case .unproven: isProven = false
    case .end(let problem): try end(problem: problem)
    case .revision(let entry): try revise(as: entry)
    case .finish:
      isFinished = true
      reporter.endContents()
    case .keep(let numbers): for number in numbers { extras?.keep(number) }
    case .release(let limit):
      extras?.release(under: limit)
      isFinished = true
    case .offer, .version: throw Violation(outOfPlace: message)
    }
  }

  func awaitVerdict(on extras: Extras) {
    audit.awaitVerdict(on: extras.count)
    (self.extras, isFinished) = (extras, false)
  }

  func tellUnchanged() {
    if !untold.isEmpty { answers.append(ReceiverMessage.unchanged(exchange(&untold, with: 0..<0))) }
  }

  /// Deletes the part of a stream that a failed run leaves, since nobody can resume it.
  func abandon() {
    if let current, current.size == nil { try? current.incoming.discard(for: nil) }
  }

  // MARK: Entries

  private func announce(_ entry: Entry) throws {
    folders.removeSubrange((entry.depth + 1)...)
    guard entry.kind != .folder else {
      let folder = try intake.enter(entry, in: folders[entry.depth])
      for run in entry.heldFiles where folder.holdsFiles { answers.append(ReceiverMessage.unchanged(run)) }
      return folders.append(folder)
    }
    let incoming = try intake.begin(entry, in: folders[entry.depth])
    guard case .file(let size) = entry.kind else { return reporter.endFile() }
    if let incoming { return answer(OpenFile(incoming: incoming, index: entry.index, size: size)) }
    // Unchanged files that follow each other share one message.
    if entry.index != untold.upperBound || untold.count == TransferLimits.batchEntries { tellUnchanged() }
    untold = (untold.isEmpty ? entry.index : untold.lowerBound)..<entry.index + 1
    audit.close(entry.index)
    reporter.endFile(rest: entry.size, isReused: true)
  }

  /// Begins again with a file that has changed at the sender.
  private func revise(as entry: Entry) throws {
    guard let file = current.take() else { return }
    (matcher, assembler) = (nil, nil)
    reporter.rewindFile(to: entry.size)
    try file.incoming.discard(for: entry)
    answer(OpenFile(incoming: file.incoming, index: file.index, size: entry.size))
  }

  /// Tells the sender what the intake needs of a file.
  private func answer(_ file: OpenFile) {
    var file = file
    let answer: ReceiverMessage.Answer
    switch file.incoming.need {
    case .nothing(let isHeld):
      audit.close(file.index)
      reporter.endFile(rest: file.size ?? 0, isReused: isHeld)
      return answers.append(ReceiverMessage.answer(index: file.index, .settled(isHeld: isHeld)))
    case .comparison(let length):
      answer = .list(length: length)
    case .contents(let mayReuse):
      if !mayReuse { file.plan.copies = [] }
      answer = .send(held: asksFirst ? file.plan.heldRanges : [])
    }
    openFiles[file.index] = file
    if asksFirst { answers.append(ReceiverMessage.answer(index: file.index, answer)) }
  }

  // MARK: Lists and contents

  private func beginComparing(_ index: Int) throws {
    guard let file = openFiles.removeValue(forKey: index), case .comparison = file.incoming.need,
      let chunkReader
    else {
      throw Violation("it listed a file unasked")
    }
    reporter.begin(file.incoming.path, size: file.size, phase: .comparing)
    (current, isProven) = (file, true)
    matcher = ChunkMatcher(size: file.size ?? 0, copies: file.incoming.openCopies(), reader: chunkReader)
  }

  private func beginAssembling(_ index: Int) throws {
    guard let file = openFiles.removeValue(forKey: index), case .contents = file.incoming.need,
      let chunkReader
    else {
      throw Violation("it sent a file unasked")
    }
    reporter.begin(file.incoming.path, size: file.size)
    (current, isProven) = (file, true)
    assembler = try FileAssembler(
      file.incoming, plan: file.plan, digester: chunkReader.digester, workers: workers, reporter: reporter)
  }

  private func end(problem: String?) throws {
    guard var file = current.take() else { return }
    if let assembler = assembler.take() {
      try file.incoming.end((assembler.failure ?? problem).map(Ending.failed) ?? .whole(isProven: isProven))
      return reporter.endFile(rest: (file.size ?? 0) - min(file.size ?? 0, assembler.position))
    }
    guard let matcher = matcher.take() else { return }
    if let problem {
      try file.incoming.end(.failed(reason: problem))
      return answer(file)
    }
    switch try matcher.finish() {
    case .identical(let match): try file.incoming.compared(.identical(match, isProven: isProven))
    case .differs(let plan):
      file.plan = plan
      try file.incoming.compared(.differs(isCertain: matcher.areCandidatesRuledOut))
    }
    answer(file)
  }
}
