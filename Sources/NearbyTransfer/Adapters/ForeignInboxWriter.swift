import NearbySystem

/// The inbox, for files that come in any order and several at once. All of it blocks.
final class ForeignInboxWriter: Sendable {
  private struct State {
    let stager: EntryStager
    /// The folders that have been made, by node; nil is the base.
    var targets: [Int?: TargetFolder] = [:]
    /// Those of them that are still to be flushed and reported.
    var newFolders: [(node: Int, pending: PendingEntry)] = []
  }

  let writer: InboxWriter

  private let offer: ForeignOffer
  private let numberedNames: [Int?: [ForeignOffer.Node]]
  private let reporter: Reporter
  private let state: Locked<State>

  init(_ offer: ForeignOffer, into folder: RelativePath, of inbox: Inbox, reporter: Reporter) async throws {
    writer = try await InboxWriter(
      of: offer.offer, from: "foreign " + (offer.owner ?? offer.offer.id), into: folder, of: inbox,
      onNotice: reporter.notice)
    // Bytes that no sender can confirm are of no use to a later transfer.
    if offer.owner == nil { writer.distrustStaging() }
    self.offer = offer
    self.reporter = reporter
    numberedNames = Dictionary(grouping: offer.nodes.filter(\.name.looksNumbered), by: \.parent)
    state = Locked(State(stager: EntryStager(writer)))
    do {
      try state.withLock { note(try $0.stager.base(folder), as: nil, in: &$0) }
    } catch {
      writer.close(isFinished: false)
      throw error
    }
  }

  /// Opens a file for writing, making the folders around it.
  ///
  /// - Throws: `EntryRefusal` when it cannot be stored.
  func stage(_ node: Int) throws -> PartialFile { try stage(node, keepingPartial: false).file }

  /// The same, with what the inbox holds that may be the file or its start. An adopted partial stays as it is.
  func stageOverEarlierCopy(_ node: Int) throws -> (PartialFile, EarlierCopy?) {
    let (file, existing) = try stage(node, keepingPartial: true)
    let copies = try state.withLock {
      try $0.stager.openCopies(of: destination(of: node, in: &$0), existing: existing)
    }
    if let copy = copies.partial, file.length > 0 {
      return (file, EarlierCopy(copy: copy, length: file.length, isPartial: true))
    }
    try file.cut(to: 0)
    let whole = copies.candidates.last { $0.size == offer.nodes[node].size && $0.size > 0 }
    return (file, whole.map { EarlierCopy(copy: $0, length: $0.size, isPartial: false) })
  }

  /// Gives a whole file its name, and returns once it and the folders around it are on the disk.
  func publish(_ partial: PartialFile, as node: Int) throws -> FileResult {
    try publish(.staged(partial.finish()), as: node)
  }

  /// The same for a file that is there already.
  func confirm(_ copy: OpenCopy, as node: Int) throws -> FileResult {
    try publish(.decided(.identical(to: copy.name, copy.status)), as: node)
  }

  private func stage(_ node: Int, keepingPartial: Bool) throws -> (
    file: PartialFile, existing: ExistingCopies
  ) {
    try state.withLock { state in
      let (destination, size) = (try destination(of: node, in: &state), offer.nodes[node].size)
      let attributes = Attributes(permissions: 0o666, modified: offer.nodes[node].modified)
      let existing = try state.stager.existingCopies(ofFile: destination, size: size, attributes: attributes)
      let file = try state.stager.stage(
        file: destination, size: size, attributes: attributes, existing: existing,
        kept: keepingPartial ? size ?? 0 : 0)
      return (file, existing)
    }
  }

  private func publish(_ entry: PendingEntry.State, as node: Int) throws -> FileResult {
    let pending = PendingEntry(try state.withLock { try destination(of: node, in: &$0) }, entry)
    try publishNewFolders()
    return pending.result(try Publisher(writer).publish([pending])[0])
  }

  /// Makes the folders that no file has needed.
  func publishRemainingFolders() throws {
    for node in offer.nodes.indices where offer.nodes[node].kind == .folder {
      try Task.checkCancellation()
      try state.withLock { _ = try target(of: node, in: &$0) }
    }
    try publishNewFolders()
  }

  /// Flushes under the lock, so that no file is confirmed while another thread still flushes its folder.
  private func publishNewFolders() throws {
    try state.withLock { state in
      let folders = exchange(&state.newFolders, with: [])
      guard !folders.isEmpty else { return }
      for (folder, outcome) in zip(folders, try Publisher(writer).publish(folders.map(\.pending))) {
        reporter.report(folder.pending.result(outcome), at: folder.node, size: 0)
      }
    }
  }

  private func destination(of node: Int, in state: inout State) throws -> EntryDestination {
    try target(of: offer.nodes[node].parent, in: &state).destination(for: offer.nodes[node].name)
  }

  private func target(of node: Int?, in state: inout State) throws -> TargetFolder {
    if let target = state.targets[node] { return target }
    guard let node else { preconditionFailure("the base is placed at the start") }
    let destination = try destination(of: node, in: &state)
    let (target, pending) = try state.stager.enter(destination, attributes: nil)
    state.newFolders.append((node, pending))
    note(target, as: node, in: &state)
    return target
  }

  /// Also keeps counters off the names that the transfer has yet to put there.
  private func note(_ target: TargetFolder, as node: Int?, in state: inout State) {
    for child in numberedNames[node] ?? [] { _ = target.destination(for: child.name) }
    state.targets[node] = target
  }
}
