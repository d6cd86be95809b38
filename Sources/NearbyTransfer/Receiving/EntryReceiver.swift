import NearbySystem

/// Acts on a sender's messages: places entries, answers lists and fills files. It blocks and never waits
/// on the stream; its caller collects the answers and arrivals.
final class EntryReceiver {
  /// A file that has been announced and has not ended. A class, as each of its messages would copy it.
  private final class OpenFile {
    let entry: Entry
    let slot: Slot
    var survey: Survey = Survey()
    var plan: ReusePlan = ReusePlan()
    var isListDue: Bool = false

    init(entry: Entry, slot: Slot) {
      self.entry = entry
      self.slot = slot
    }
  }

  private enum Activity {
    case none
    case comparing(OpenFile, Matcher)
    case assembling(OpenFile, FileAssembler)
  }

  var answers: MessageBlock = MessageBlock()
  private(set) var isFinished: Bool = false

  private let placer: Placer
  private let answersFirst: Bool
  private let reporter: Reporter
  private var audit: Audit
  /// The base, then the folders around the last entry.
  private var places: [Place]
  private var openFiles: [Int: OpenFile] = [:]
  private var activity: Activity = .none
  private var arrivals: [NumberedArrival] = []
  /// How many of the arrivals hold a descriptor.
  private var openArrivals: Int = 0
  private var chunkReader: ChunkReader?

  init(placer: Placer, base: Place, audit: Audit, answersFirst: Bool, reporter: Reporter) {
    self.placer = placer
    self.audit = audit
    self.answersFirst = answersFirst
    self.reporter = reporter
    places = [base]
  }

  var arrivalCount: Int { arrivals.count }

  var isGroupFull: Bool {
    arrivals.count >= TransferLimits.groupFiles || openArrivals >= TransferLimits.groupOpenFiles
  }

  /// The next group for the publisher.
  func takeArrivals() -> [NumberedArrival] {
    for case .crated(let crate) in arrivals.lazy.map(\.arrival.state) { crate.seal() }
    openArrivals = 0
    return exchange(&arrivals, with: [])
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
    }
  }

  private func handleBetweenFiles(_ message: SenderMessage) throws {
    switch message {
    case .start(let start):
      chunkReader = ChunkReader(digester: Digester(secret: start.secret))
      reporter.start(doneFiles: start.doneFiles, doneBytes: start.doneBytes)
    case .entry(let entry): try place(entry)
    case .list(let index): try beginComparing(index)
    case .file(let index): try beginAssembling(index)
    case .finish:
      isFinished = true
      reporter.endContents()
    default: throw Violation(outOfPlace: message)
    }
  }

  private func handle(_ message: SenderMessage, of file: OpenFile, with matcher: Matcher) throws {
    switch message {
    case .chunks(let chunks): try matcher.add(chunks) { reporter.advance($0, .compared) }
    case .end(let problem):
      activity = .none
      try endComparing(file, matcher, problem: problem)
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
      let arrival = Arrival(file.slot, try assembler.finish(problem: problem))
      if arrival.stagedItem?.file != nil { openArrivals += 1 }
      arrivals.append(NumberedArrival(index: file.entry.index, size: assembler.position, arrival: arrival))
      reporter.endFile(rest: file.entry.size - min(file.entry.size, assembler.position))
    default: throw Violation(outOfPlace: message)
    }
  }

  // MARK: Entries

  private func place(_ entry: Entry) throws {
    places.removeSubrange((entry.depth + 1)...)
    let slot = places[entry.depth].slot(for: entry.name)
    let state: Arrival.State
    switch entry.kind {
    case .file(let size):
      return try open(OpenFile(entry: entry, slot: slot), size: size)
    case .folder:
      // Where entries run ahead of their contents, a crate would be sealed before its files came.
      let (place, arrival) = try placer.enter(slot, attributes: entry.attributes, mayCrate: !answersFirst)
      places.append(place)
      return arrivals.append(NumberedArrival(index: entry.index, size: 0, arrival: arrival))
    case .link(let target):
      do {
        state =
          try slot.place.absence.map { .decided($0) }
          ?? placer.stage(link: slot, to: target, modified: entry.attributes.modified)
      } catch {
        state = .decided(try placer.delivery.outcome(of: error))
      }
    case .unavailable(let reason):
      state = .decided(Outcome(.failed, reason: reason))
    }
    arrivals.append(NumberedArrival(index: entry.index, size: 0, arrival: Arrival(slot, state)))
    reporter.endFile()
  }

  private func open(_ file: OpenFile, size: UInt64?) throws {
    guard answersFirst else {
      openFiles[file.entry.index] = file
      return
    }
    if let absence = file.slot.place.absence { return settle(file, absence) }
    do {
      file.survey = try placer.survey(file: file.slot, size: size)
    } catch {
      return settle(file, try placer.delivery.outcome(of: error))
    }
    let needlessOutcome = placer.outcomeWithoutSending(file.survey)
    let partialLength = needlessOutcome == nil ? min(file.survey.partialSize ?? 0, file.entry.size) : 0
    if !file.survey.twins.isEmpty || file.survey.basis != nil {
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
    let (index, size) = (file.entry.index, file.entry.size)
    audit.close(index)
    placer.discardPartial(of: file.slot, survey: file.survey)
    answers.append(ReceiverMessage.answer(index: index, .settled(isHeld: outcome.status.isWhole)))
    arrivals.append(NumberedArrival(index: index, size: size, arrival: Arrival(file.slot, .decided(outcome))))
    reporter.endFile(rest: size, isReused: outcome.status.isWhole)
  }

  // MARK: Lists and contents

  private func beginComparing(_ index: Int) throws {
    guard let file = openFiles.removeValue(forKey: index), file.isListDue, let chunkReader else {
      throw Violation("it listed a file unasked")
    }
    reporter.begin(file.slot.sentPath, size: file.entry.size, phase: .comparing)
    let holdings = placer.holdings(of: file.slot, survey: file.survey)
    activity = .comparing(file, Matcher(size: file.entry.size, holdings: holdings, reader: chunkReader))
  }

  private func endComparing(_ file: OpenFile, _ matcher: Matcher, problem: String?) throws {
    if let problem { return settle(file, Outcome(.failed, reason: problem)) }
    switch try matcher.finish() {
    case .identical(let twin):
      settle(file, .identical(to: twin.name, twin.status))
    case .differs(let plan):
      if let outcome = placer.outcomeWithoutSending(file.survey) {
        let unsure = Outcome(.failed, reason: "the receiver could not compare it with its own copy")
        return settle(file, matcher.areTwinsRuledOut ? outcome : unsure)
      }
      file.plan = plan
      file.survey.areTwinsRuledOut = matcher.areTwinsRuledOut
      answer(file, .send(held: plan.heldRanges))
    }
  }

  private func beginAssembling(_ index: Int) throws {
    guard let file = openFiles.removeValue(forKey: index), !file.isListDue, let chunkReader,
      case .file(let size) = file.entry.kind
    else { throw Violation("it sent a file unasked") }
    reporter.begin(file.slot.sentPath, size: size)
    let assembler = FileAssembler(
      slot: file.slot, plan: file.plan, placer: placer, reader: chunkReader, reporter: reporter)
    try assembler.open(size: size, attributes: file.entry.attributes, survey: file.survey)
    activity = .assembling(file, assembler)
  }
}
