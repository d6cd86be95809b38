import NearbyFiles
import NearbySystem

/// A file on its way into an inbox. When it fails, the rest of it is still taken and dropped.
final class InboxFile: IntakeFile {
  private enum Store {
    case none
    /// A small file in a new folder, which a worker will stage.
    case memory(KeptBytes)
    case disk(PartialFile)
    case failed(Outcome)
  }

  private(set) var need: Need = .contents(mayReuse: true)

  private let intake: InboxIntake
  private let writer: InboxWriter
  private var arrival: Arrival
  /// The sender's half of the stamp that it is to get.
  private var original: Stamp.Original?
  /// Nil where nothing was looked for.
  private var survey: Survey?
  private var store: Store = .none
  private var length: UInt64 = 0
  /// The old copy of a moved file. This very transfer may give its name to another before it is used.
  private var heldBasis: OpenCopy?

  init(
    _ entry: Entry, at destination: EntryDestination, original: Stamp.Original?, evidence: StampEvidence,
    in intake: InboxIntake
  ) throws {
    (self.intake, writer, self.original) = (intake, intake.writer, original)
    arrival = Arrival(entry, at: destination, evidence: evidence)
    try examine(entry)
  }

  var path: RelativePath { arrival.destination.sentPath }

  var isBehind: Bool { false }

  // MARK: Before the contents

  /// Looks at what the inbox holds of the file, and works out the `need`.
  private func examine(_ entry: Entry) throws {
    guard intake.terms.asksFirst else { return }
    var survey: Survey
    do {
      survey = try intake.stager.survey(
        arrival, asFurtherNameOf: writer.rules.isCarriedOut ? nil : intake.links.firstFound(for: entry))
    } catch {
      return settle(.decided(try writer.outcome(of: error)))
    }
    self.survey = survey
    intake.links.note(entry, found: survey.placement.status)
    if survey.outcome == nil {
      if intake.links.join(entry, as: arrival, survey: survey, writer: writer, batch: &intake.batch) {
        intake.stager.discardPartial(of: arrival, survey)
        need = .nothing(isHeld: true)
        return
      }
      if let original, let item = intake.moved?.stageOldCopy(of: arrival, original, survey: &survey) {
        return settle(.staged(item))
      }
      self.survey = survey
    }
    if !survey.candidates.isEmpty || survey.basis != nil {
      need = .comparison(length: entry.size)
    } else if let outcome = survey.outcome {
      settle(.decided(outcome))
    } else {
      let partialLength = min(survey.partialSize ?? 0, entry.size)
      need = partialLength > 0 ? .comparison(length: partialLength) : .contents(mayReuse: true)
    }
  }

  func openCopies() -> OpenCopies { survey.map { intake.stager.openCopies(of: arrival, $0) } ?? OpenCopies() }

  func compared(_ comparison: Comparison) throws {
    switch comparison {
    case .identical(let copy, let isProven):
      if !isProven { original = nil }
      settle(.found(copy.name, copy.status, isProven: copy.showsLaterWrites))
    case .differs(let isCertain):
      guard let found = survey else { return }
      if let outcome = found.outcome {
        let unsure = Outcome(.failed, reason: "the receiver could not compare it with its own copy")
        return settle(.decided(isCertain ? outcome : unsure))
      }
      do {
        // What had no candidates was checked when it was announced.
        if !found.candidates.isEmpty {
          try intake.stager.checkStorable(arrival, held: found.partialSize ?? 0)
        }
      } catch {
        return settle(.decided(try writer.outcome(of: error)))
      }
      survey?.areCandidatesRuledOut = isCertain
      need = .contents(mayReuse: found.basis?.folder == nil || holdBasis(found))
    }
  }

  /// Past the limit, a file that takes another's name is sent whole, as its own old name is likely to be taken too.
  private func holdBasis(_ survey: Survey) -> Bool {
    guard intake.heldCopyCount < InboxLimits.heldOldCopies else { return survey.placement.status == nil }
    heldBasis = intake.stager.openBasis(of: arrival, survey)
    if heldBasis != nil { intake.heldCopyCount += 1 }
    return true
  }

  // MARK: The contents

  func open(keeping kept: UInt64, reusing: Bool) throws -> OpenCopy? {
    if survey == nil, arrival.destination.parent.facts.isNew,
      arrival.size ?? .max <= FileLimits.smallFileBytes
    {
      store = .memory(KeptBytes())
      return nil
    }
    if heldBasis != nil { intake.heldCopyCount -= 1 }
    let basis = reusing ? heldBasis ?? survey.flatMap { intake.stager.openBasis(of: arrival, $0) } : nil
    (heldBasis, length) = (nil, kept)
    do {
      store = .disk(
        try intake.stager.stage(
          arrival, partialSize: survey?.partialSize, kept: kept, for: intake.batch.number))
    } catch {
      store = .failed(try writer.outcome(of: error))
    }
    return basis
  }

  func append(_ bytes: UnsafeRawBufferPointer, keeping keep: Keeper) throws {
    length += UInt64(bytes.count)
    switch store {
    case .memory(let earlier): store = .memory(earlier.count == 0 ? keep(bytes) : earlier.appending(bytes))
    case .disk(let partial): do { try partial.append(bytes) } catch { try fail(partial, error) }
    case .none, .failed: break
    }
  }

  func appendHole(length: UInt64) {
    self.length += length
    if case .memory(let earlier) = store {
      store = .memory([UInt8](repeating: 0, count: Int(length)).withUnsafeBytes(earlier.appending))
    }
    if case .disk(let partial) = store { partial.appendHole(length: length) }
  }

  func drain() {}

  func end(_ ending: Ending) throws {
    switch ending {
    case .failed(let reason):
      if case .disk(let partial) = store { partial.discard() }
      if case .failed = store {} else { store = .failed(Outcome(.failed, reason: reason)) }
    case .whole(let isProven):
      if !isProven { original = nil }
    }
    switch store {
    case .memory(let contents): intake.batch.add(contents, of: arrival, original: original)
    case .disk(let partial):
      do { return settle(.staged(try partial.finish())) } catch { try fail(partial, error) }
      try end(ending)
    case .failed(let outcome): settle(.decided(outcome))
    case .none: preconditionFailure("it was not opened")
    }
  }

  func discard(for revision: Entry?) throws {
    if case .disk(let partial) = store { partial.discard() }
    if let survey { intake.stager.discardPartial(of: arrival, survey) }
    (store, length, survey, original) = (.none, 0, nil, nil)
    guard let revision else { return }
    arrival = Arrival(revision, at: arrival.destination, evidence: arrival.evidence.withOriginalChanged)
    try examine(revision)
  }

  private func fail(_ partial: PartialFile, _ error: any Error) throws {
    store = .failed(try writer.outcome(of: error))
    partial.discard()
  }

  /// Hands the file on to the next batch.
  private func settle(_ state: PendingEntry.State) {
    var pending = PendingEntry(arrival, state, size: arrival.size ?? length)
    (pending.original, pending.survey) = (original, survey)
    if pending.stagedItem == nil, let survey { intake.stager.discardPartial(of: arrival, survey) }
    intake.links.hand(pending, to: &intake.batch)
    store = .none
    if case .decided = state { need = .nothing(isHeld: false) } else { need = .nothing(isHeld: true) }
  }
}
