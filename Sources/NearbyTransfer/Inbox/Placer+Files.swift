import NearbySystem

extension Placer {
  /// Looks at what stands under a file's names, and adopts its partial. A nil size is a stream's.
  package func survey(file slot: Slot, size: UInt64?) throws -> Survey {
    var survey = try survey(slot, kind: .file, size: size)
    if delivery.intent != .check, delivery.staging.hasAdoptable {
      survey.partialSize = try delivery.staging.adopt(slot.stagingKey())?.size
    }
    return survey
  }

  /// The outcome of an entry that has no identical twin, when there is then no use in sending it.
  package func outcomeWithoutSending(_ survey: Survey) -> Outcome? {
    if delivery.intent == .check { return Outcome(survey.isTaken ? .different : .missing) }
    return delivery.policy == .skip && survey.rival != nil ? .skipped : nil
  }

  /// Opens a file's partial for writing, keeping the first `kept` bytes of an adopted one.
  package func stage(file slot: Slot, size: UInt64?, attributes: Attributes, survey: Survey, kept: UInt64 = 0)
    throws -> PartialFile
  {
    let staging = try stagingFolder()
    // A large file stays out of the crate, from which nothing is resumed. So does a name that it has already.
    if let crate = slot.place.crate, size ?? .max <= TransferLimits.cratedFileBytes,
      let key = crate.beginFile(slot.name),
      let file = try ignoring(
        .exists, from: { try staging.createFile(key, permissions: attributes.permissions) })
    {
      return PartialFile(
        file, key: key, in: crate, attributes: attributes, survey: survey, delivery: delivery)
    }
    let key = slot.stagingKey()
    guard let partialSize = survey.partialSize else {
      let file = try staging.createFile(key, permissions: attributes.permissions)
      return PartialFile(file, key: key, attributes: attributes, survey: survey, delivery: delivery)
    }
    let (file, length) = (try staging.openFileForUpdate(key), min(kept, partialSize))
    try file.resize(to: length)
    return PartialFile(
      file, key: key, length: length, attributes: attributes, survey: survey, delivery: delivery)
  }

  /// Deletes the adopted partial of a file that turned out not to need it.
  package func discardPartial(of slot: Slot, survey: Survey) {
    if survey.partialSize != nil { delivery.staging.discard(slot.stagingKey()) }
  }

  /// Stages a link, unless the same one is there. Its target is only ever text to the inbox.
  func stage(link slot: Slot, to target: BytePath, modified: Timestamp?) throws -> Arrival.State {
    let survey = try survey(slot, kind: .link, size: UInt64(target.bytes.count))
    for twin in survey.twins
    where try cursor.open(slot.place.savedPath).linkTarget(of: twin.name.raw) == target {
      return .decided(.identical(to: twin.name, twin.status))
    }
    if let outcome = outcomeWithoutSending(survey) { return .decided(outcome) }
    let key = slot.stagingKey()
    if try delivery.staging.adopt(key) != nil { delivery.staging.discard(key) }
    let staging = try stagingFolder()
    try staging.createLink(key, to: target)
    if let modified { try? staging.setModified(of: key, to: modified) }
    guard let status = try staging.status(of: key) else { throw SystemError("symlinkat", .notFound) }
    return .staged(StagedItem(key: key, status: status, survey: survey))
  }

  /// Opens the files that a survey found.
  func holdings(of slot: Slot, survey: Survey) -> Holdings {
    var holdings = Holdings()
    if survey.partialSize != nil {
      holdings.partial = try? HeldFile(slot.name, try stagingFolder().openFile(slot.stagingKey()))
    }
    holdings.twins = survey.twins.compactMap { heldFile($0.name, in: slot.place) }
    holdings.hasUnreadableTwin = holdings.twins.count < survey.twins.count
    holdings.basis = survey.basis.flatMap { heldFile($0, in: slot.place) }
    return holdings
  }

  func heldFile(_ name: FileName, in place: Place) -> HeldFile? {
    try? HeldFile(name, try cursor.open(place.savedPath).openFile(name.raw))
  }

  private func survey(_ slot: Slot, kind: FileStatus.Kind, size: UInt64?) throws -> Survey {
    var survey = Survey()
    guard !slot.place.isNew else { return survey }
    let folder = try cursor.open(slot.place.savedPath)
    for name in slot.names() {
      guard let status = try folder.status(of: name.raw) else { break }
      survey.isTaken = true
      guard status.kind == kind else { continue }
      if status.size == size { survey.twins.append((name, status)) }
      if survey.twins.count > TransferLimits.comparedCopies { survey.twins.remove(at: 1) }
      if min(status.size, size ?? 0) >= Cutter.smallestChunk { survey.basis = name }
      guard name == slot.name else { continue }
      survey.rival = status
      // It is this file that has to end up current; a numbered copy will not do.
      if delivery.policy == .overwrite, delivery.intent != .check,
        !delivery.inbox.deliveries.isShielded(status)
      {
        break
      }
    }
    if outcomeWithoutSending(survey) != nil { survey.basis = nil }
    return survey
  }
}

extension HeldFile {
  fileprivate init?(_ name: FileName, _ file: File) throws {
    self.init(name: name, file: file, status: try file.status())
    guard status.kind == .file else { return nil }
  }
}
