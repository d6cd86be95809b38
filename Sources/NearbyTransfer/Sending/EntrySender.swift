import NearbySystem

/// Announces a manifest's entries for one run, and has each file listed and sent as the receiver asks.
struct EntrySender {
  private let manifest: Manifest
  private let blocks: BlockBuilder
  private let replies: ReplyReader
  private let reporter: Reporter
  private let intent: Offer.Intent
  private let secret: [UInt8] = .random(count: Digester.secretBytes)
  private let files: FileSender

  init(
    manifest: Manifest, blocks: BlockBuilder, replies: ReplyReader, reporter: Reporter, intent: Offer.Intent
  ) {
    self.manifest = manifest
    self.blocks = blocks
    self.replies = replies
    self.reporter = reporter
    self.intent = intent
    files = FileSender(
      manifest: manifest, digester: Digester(secret: secret), blocks: blocks, receipts: replies.receipts,
      reporter: reporter)
  }

  /// Sends all but the files that earlier runs have `settled`. Folders always go, as they carry the tree, and
  /// so do the files that other names are linked to.
  func send(settled: [Delivery.Confirmation], asking: Bool, removing limit: RemovalLimit) async throws {
    let isDue = { (index: Int) in
      settled[index] == .none || manifest.records[index].kind == .folder
        || manifest.hasFurtherNames(index)
    }
    replies.receipts.revisions.forget(where: isDue)
    var start = SenderMessage.Start(secret: secret)
    for index in manifest.indices where !isDue(index) {
      start.doneFiles += 1
      start.doneBytes += manifest.entry(at: index).size
    }
    let isFirstRun = !reporter.hasStarted
    reporter.start(doneFiles: start.doneFiles, doneBytes: start.doneBytes)
    try await blocks.send(.start(start))

    let describer = EntryDescriber(manifest, intent: intent)
    let features = replies.receipts.acceptance.features
    var held: [Int: [Range<Int>]] = [:]
    // A later run's figures would count again what an earlier one has sent.
    if asking, isFirstRun, replies.receipts.acceptance.matchesFolders {
      held = try await FolderComparison(of: manifest, seed: start.seed, describedBy: describer)
        .ask(through: blocks, hearing: replies, reporter: reporter)
    }
    var isHeld = [Bool](repeating: false, count: held.isEmpty ? 0 : manifest.indices.count)
    for index in held.values.joined().joined() { isHeld[index] = true }
    var entries = manifest.indices.lazy.filter { (isHeld.isEmpty || !isHeld[$0]) && isDue($0) }.map { index in
      var entry = describer.entry(at: index).limited(to: features)
      if entry.kind == .folder { entry.heldFiles = held[index] ?? [] }
      return entry
    }.makeIterator()
    if asking {
      // One batch is always announced ahead, so its answers have come by the time they are needed.
      var batch = try await announceBatch(from: &entries)
      while !batch.isEmpty {
        let next = try await announceBatch(from: &entries)
        try await serve(batch)
        batch = next
      }
    } else {
      while let entry = entries.next() {
        announce(entry)
        var unsent = files.appendIfSmall(entry) ? nil : entry
        while let file = unsent {
          unsent = try await files.sendContents(of: file, except: [])
          if let unsent { blocks.block.append(SenderMessage.revision(unsent)) }
        }
        if blocks.block.isFull { try await blocks.flush() }
      }
    }
    replies.expectDone()
    try await blocks.send(.finish)
    try await blocks.flush()
    reporter.endContents()
    if intent.isMirroring, let kept = try await replies.keptExtras.value {
      try await release(allBut: kept, under: limit)
    }
  }

  private func release(allBut kept: [Int], under limit: RemovalLimit) async throws {
    blocks.stopCompressing()
    for start in stride(from: 0, to: kept.count, by: TransferLimits.keptPerMessage) {
      try await blocks.send(.keep(Array(kept[start...].prefix(TransferLimits.keptPerMessage))))
    }
    try await blocks.send(.release(limit))
    try await blocks.flush()
  }

  private func announce(_ entry: Entry) {
    blocks.block.append(SenderMessage.entry(entry))
    if !entry.isFile, entry.kind != .folder { reporter.endFile() }
  }

  /// Returns the batch's files, or none when the entries have run out.
  private func announceBatch(from entries: inout some IteratorProtocol<Entry>) async throws -> [Entry] {
    var batch: [Entry] = []
    var bytes: UInt64 = 0
    while batch.count < TransferLimits.batchEntries, bytes < TransferLimits.batchBytes,
      let entry = entries.next()
    {
      if entry.isFile {
        replies.expectAnswer(on: entry.index)
        batch.append(entry)
        bytes += entry.size
      }
      announce(entry)
      if blocks.block.isFull { try await blocks.flush() }
    }
    try await blocks.flush()
    return batch
  }

  /// Sends all the lists that a batch needs before any contents, so that it costs one round trip.
  private func serve(_ batch: [Entry], chunkLimit: Int = TransferLimits.listedChunks) async throws {
    var waiting: [(entry: Entry, answer: ReceiverMessage.Answer?)] = []
    var chunksLeft = chunkLimit
    for entry in batch {
      let answer = try await answer(on: entry)
      if case .list(let length) = answer {
        guard length <= entry.size else { throw Violation("it asked for a range that was not offered") }
        replies.expectAnswer(on: entry.index)
        let (count, revision) = try await files.sendList(of: entry, length: length, limit: chunksLeft)
        if let revision {
          try await serve(revision: revision, chunkLimit: chunksLeft)
        } else {
          chunksLeft -= count
          waiting.append((entry, nil))
        }
      } else {
        waiting.append((entry, answer))
      }
    }
    for (entry, early) in waiting {
      let answer = if let early { early } else { try await answer(on: entry) }
      switch answer {
      case .settled(let isHeld):
        reporter.endFile(rest: entry.size, isReused: isHeld)
      case .send(let held) where !intent.onlyCompares && held.last?.upperBound ?? 0 <= entry.size:
        if held.isEmpty, files.appendIfSmall(entry) {
          if blocks.block.isFull { try await blocks.flush() }
        } else if let revision = try await files.sendContents(of: entry, except: held) {
          try await serve(revision: revision, chunkLimit: chunksLeft)
        }
      case .send, .list:
        throw Violation("it asked for a range that was not offered")
      }
    }
  }

  /// Announces anew a file that has changed, and serves it before it changes again.
  private func serve(revision: Entry, chunkLimit: Int) async throws {
    replies.expectAnswer(on: revision.index)
    blocks.block.append(SenderMessage.revision(revision))
    try await serve([revision], chunkLimit: chunkLimit)
  }

  private func answer(on entry: Entry) async throws -> ReceiverMessage.Answer {
    if let answer = replies.takeAnswer(on: entry.index) { return answer }
    try await blocks.flush()
    return try await replies.awaitAnswer(on: entry.index)
  }
}
