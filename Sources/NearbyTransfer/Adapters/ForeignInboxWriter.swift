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
    // Held bytes cannot be checked against a foreign sender's, so no other transfer may adopt them.
    writer = try await InboxWriter(
      of: offer.offer, from: offer.offer.id, into: folder, of: inbox, onNotice: reporter.notice)
    writer.distrustStaging()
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
  func stage(_ node: Int) throws -> PartialFile {
    try state.withLock { state in
      let destination = try destination(of: node, in: &state)
      let attributes = Attributes(permissions: 0o666, modified: offer.nodes[node].modified)
      let existing = try state.stager.existingCopies(
        ofFile: destination, size: offer.nodes[node].size, attributes: attributes)
      return try state.stager.stage(
        file: destination, size: offer.nodes[node].size, attributes: attributes, existing: existing)
    }
  }

  /// Gives a whole file its name, and returns once it and the folders around it are on the disk.
  func publish(_ partial: PartialFile, as node: Int) throws -> FileResult {
    let pending = PendingEntry(
      try state.withLock { try destination(of: node, in: &$0) }, .staged(try partial.finish()))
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
