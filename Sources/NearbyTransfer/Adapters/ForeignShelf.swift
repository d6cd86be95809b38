import NearbySystem

/// The inbox, for files that come in any order and several at once. All of it blocks.
final class ForeignShelf: Sendable {
  private struct State {
    let placer: Placer
    /// The folders that have been made, by node; nil is the base.
    var places: [Int?: Place] = [:]
    /// Those of them that are still to be flushed and reported.
    var newFolders: [(node: Int, arrival: Arrival)] = []
  }

  let delivery: Delivery

  private let offer: ForeignOffer
  private let numberedNames: [Int?: [ForeignOffer.Node]]
  private let reporter: Reporter
  private let state: Locked<State>

  init(_ offer: ForeignOffer, into folder: RelativePath, of inbox: Inbox, reporter: Reporter) async throws {
    // Held bytes cannot be checked against a foreign sender's, so no other transfer may adopt them.
    delivery = try await Delivery(
      of: offer.offer, from: offer.offer.id, into: folder, of: inbox, onNotice: reporter.notice)
    delivery.distrustStaging()
    self.offer = offer
    self.reporter = reporter
    numberedNames = Dictionary(grouping: offer.nodes.filter(\.name.looksNumbered), by: \.parent)
    state = Locked(State(placer: Placer(delivery)))
    do {
      try state.withLock { note(try $0.placer.base(folder), as: nil, in: &$0) }
    } catch {
      delivery.close(isFinished: false)
      throw error
    }
  }

  /// Opens a file for writing, making the folders around it.
  ///
  /// - Throws: `Refusal` when its folder cannot be made.
  func stage(_ node: Int) throws -> PartialFile {
    try state.withLock { state in
      let slot = try slot(of: node, in: &state)
      if let absence = slot.place.absence { throw Refusal(outcome: absence) }
      let attributes = Attributes(permissions: 0o666, modified: offer.nodes[node].modified)
      let survey = try state.placer.survey(file: slot, size: offer.nodes[node].size)
      return try state.placer.stage(
        file: slot, size: offer.nodes[node].size, attributes: attributes, survey: survey)
    }
  }

  /// Gives a whole file its name, and returns once it and the folders around it are on the disk.
  func publish(_ partial: PartialFile, as node: Int) throws -> FileResult {
    let arrival = Arrival(try state.withLock { try slot(of: node, in: &$0) }, .staged(try partial.finish()))
    try publishNewFolders()
    return arrival.result(try Publisher(delivery).publish([arrival])[0])
  }

  /// Makes the folders that no file has needed.
  func publishRemainingFolders() throws {
    for node in offer.nodes.indices where offer.nodes[node].kind == .folder {
      try Task.checkCancellation()
      try state.withLock { _ = try place(of: node, in: &$0) }
    }
    try publishNewFolders()
  }

  /// Flushes under the lock, so that no file is confirmed while another thread still flushes its folder.
  private func publishNewFolders() throws {
    try state.withLock { state in
      let folders = exchange(&state.newFolders, with: [])
      guard !folders.isEmpty else { return }
      for (folder, outcome) in zip(folders, try Publisher(delivery).publish(folders.map(\.arrival))) {
        reporter.report(folder.arrival.result(outcome), at: folder.node, size: 0)
      }
    }
  }

  private func slot(of node: Int, in state: inout State) throws -> Slot {
    try place(of: offer.nodes[node].parent, in: &state).slot(for: offer.nodes[node].name)
  }

  private func place(of node: Int?, in state: inout State) throws -> Place {
    if let place = state.places[node] { return place }
    guard let node else { preconditionFailure("the base is placed at the start") }
    let slot = try slot(of: node, in: &state)
    let (place, arrival) = try state.placer.enter(slot, attributes: nil)
    state.newFolders.append((node, arrival))
    note(place, as: node, in: &state)
    return place
  }

  /// Also keeps counters off the names that the transfer has yet to put there.
  private func note(_ place: Place, as node: Int?, in state: inout State) {
    for child in numberedNames[node] ?? [] { _ = place.slot(for: child.name) }
    state.places[node] = place
  }
}

extension ForeignShelf {
  /// A file cannot be stored, for a reason that leaves the others unaffected.
  struct Refusal: Error {
    let outcome: Outcome
  }
}
