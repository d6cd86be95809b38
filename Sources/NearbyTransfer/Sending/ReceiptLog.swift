import NearbySystem

/// The sender's record of its receiver's results, over all runs.
final class ReceiptLog: Sendable {
  private struct State {
    var delivery: Delivery
    var acceptance: ReceiverMessage.Acceptance = ReceiverMessage.Acceptance()
    var renamedFolders: [Int: FileName] = [:]
    /// The top-level entries that lie in the very folder into which the receiver saves.
    var sharedOrigins: Set<Int> = []

    /// What a whole result means.
    var held: Delivery.Confirmation { acceptance.flushes ? .onDisk : .notFlushed }
  }

  let revisions: Revisions

  private let manifest: Manifest
  private let reporter: Reporter
  private let namesEveryFile: Bool
  private let state: Locked<State>
  private let hasDoubt: Locked<Bool> = Locked(false)
  private let streamSizes: Locked<[Int: UInt64]> = Locked([:])

  init(manifest: Manifest, reporter: Reporter, namesEveryFile: Bool = true) {
    self.namesEveryFile = namesEveryFile
    self.manifest = manifest
    self.reporter = reporter
    revisions = Revisions(manifest)
    state = Locked(State(delivery: Delivery(entryCount: manifest.indices.count, revisions: revisions)))
  }

  var delivery: Delivery { state.withLock { $0.delivery } }

  /// The receiver's answer to the latest run that got one.
  var acceptance: ReceiverMessage.Acceptance { state.withLock { $0.acceptance } }

  var isCopyInDoubt: Bool { hasDoubt.withLock { $0 } }

  func noteDone() { state.withLock { $0.delivery.isDone = true } }

  /// Begins a run. A restarted receiver may have another folder, or have lost what it had not flushed,
  /// so it has to confirm everything afresh.
  func begin(_ acceptance: ReceiverMessage.Acceptance) {
    if acceptance.isCopyInDoubt { hasDoubt.withLock { $0 = true } }
    let sharedOrigins = manifest.origins(inFolderOf: acceptance)
    state.withLock { state in
      if !acceptance.continues {
        state = State(delivery: Delivery(entryCount: manifest.indices.count, revisions: revisions))
      }
      (state.acceptance, state.sharedOrigins) = (acceptance, sharedOrigins)
      state.delivery.honoured = acceptance.features
    }
  }

  func record(_ outcome: Outcome, at index: Int) throws {
    guard manifest.indices.contains(index) else { throw Violation("it gave a result for no offered file") }
    let record = revisions.record(at: index)
    // A folder that is sent in part should have been there.
    if record.isPartial, outcome.status == .saved { hasDoubt.withLock { $0 = true } }
    if !namesEveryFile, record.kind == .file, record.depth > 0,
      reporter.countIfPlain(outcome, at: index, size: record.size)
    {
      return state.withLock { $0.delivery.confirmations[index] = $0.held }
    }
    let lineage = manifest.lineage(of: index)
    let path = RelativePath(components: lineage.map(manifest.name))
    let savedAs: RelativePath? = state.withLock { state in
      state.delivery.confirmations[index] = outcome.status.isWhole ? state.held : .notHeld
      if outcome.marks.contains(.lacksTraits) { state.delivery.lackingTraits.insert(index) }
      if let held = outcome.fingerprint { state.delivery.heldFingerprints.insert(held) }
      if outcome.status == .identical, state.sharedOrigins.contains(lineage[0]) {
        state.delivery.heldFingerprints.insert(record.fingerprint)
      }
      guard outcome.status.isWhole, let base = state.acceptance.folder else { return nil }
      if record.kind == .folder { state.renamedFolders[index] = outcome.newName }
      if outcome.newName == nil, state.renamedFolders.isEmpty { return base.appending(path) }
      let names = zip(lineage, path.components).map {
        ($0 == index ? outcome.newName : state.renamedFolders[$0]) ?? $1
      }
      return base.appending(RelativePath(components: names))
    }
    let result = FileResult(outcome, path: path, savedAs: savedAs, isFolder: record.kind == .folder)
    reporter.report(result, at: index, size: size(at: index))
  }

  /// Records files that are identical by their stamps. Nobody has read them, so they never count as on the disk.
  func recordUnchanged(_ indices: Range<Int>) throws {
    for index in indices where namesEveryFile || manifest.records[index].depth == 0 {
      try record(Outcome(.identical), at: index)
    }
    reporter.countUnchanged(indices.map { ($0, manifest.records[$0].size) })
    state.withLock { for index in indices { $0.delivery.confirmations[index] = .notFlushed } }
  }

  /// Notes how long a stream turned out to be.
  func setStreamSize(_ size: UInt64, at index: Int) { streamSizes.withLock { $0[index] = size } }

  private func size(at index: Int) -> UInt64 {
    if manifest.records[index].kind == .file { return revisions.record(at: index).size }
    return streamSizes.withLock { $0[index] } ?? manifest.entry(at: index).size
  }
}

extension Manifest {
  /// The top-level entries beside which the receiver's landmark can be seen. Fingerprints cannot show that on FAT, which
  /// numbers each spelling of a path anew, or through a network mount. It blocks.
  fileprivate func origins(inFolderOf acceptance: ReceiverMessage.Acceptance) -> Set<Int> {
    guard let landmark = acceptance.landmark, let base = acceptance.folder else { return [] }
    func isShared(_ folder: BytePath) -> Bool {
      guard var folder = try? folder.resolved() else { return false }
      var names = base.components[...]
      while (try? Folder.current.status(of: folder.appending(FileName.partialFolder).appending(landmark.raw)))
        == nil
      {
        guard let name = names.popLast(), name.raw.folded == folder.lastComponent?.folded else {
          return false
        }
        folder = folder.parent
      }
      return true
    }
    let byFolder = Dictionary(grouping: origins) { _, path in
      [".", ".."].contains(path.lastComponent) ? path.appending("..") : path.parent
    }
    return Set(byFolder.filter { isShared($0.key) }.values.joined().map(\.key))
  }
}
