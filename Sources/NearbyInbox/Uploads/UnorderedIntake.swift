import NearbyFiles
import NearbySystem

/// Lends an intake to several threads, for files that come in any order. It enters each folder when that is first
/// needed, and publishes each file as it ends. All of it blocks.
final class UnorderedIntake: Sendable {
  private struct State {
    let intake: any Intake
    /// By node; nil is the top.
    var folders: [Int?: IntakeFolder] = [:]
  }

  private let contents: ForeignOffer
  private let numberedNames: [Int?: [ForeignOffer.Node]]
  private let state: Locked<State>

  init(_ intake: any Intake, for contents: ForeignOffer) {
    self.contents = contents
    numberedNames = Dictionary(grouping: contents.nodes.filter(\.name.looksNumbered), by: \.parent)
    state = Locked(State(intake: intake))
  }

  /// Begins a file, and runs `body` on it as `using` does.
  func begin(_ node: Int, _ body: (any IntakeFile) throws -> Void) throws -> FileResult? {
    try publishing { state in
      let folder = try folder(contents.nodes[node].parent, in: &state)
      // Under the lock, so that no file is confirmed while another thread still flushes its folder.
      _ = try state.intake.takeBatch().publish()
      if let file = try state.intake.begin(contents.entry(at: node), in: folder) { try body(file) }
    }
  }

  /// Runs calls on a file other than appending. If they have ended it, returns its result once that is on the disk.
  func using(_ body: () throws -> Void) throws -> FileResult? { try publishing { _ in try body() } }

  /// Makes the folders that no file has needed.
  func enterRemainingFolders() throws {
    _ = try publishing { state in
      for node in contents.nodes.indices where contents.nodes[node].kind == .folder {
        try Task.checkCancellation()
        _ = try folder(node, in: &state)
      }
    }
  }

  func close(resumable: Bool) { state.withLock { $0.intake.close(resumable: resumable) } }

  private func publishing(_ body: (inout State) throws -> Void) throws -> FileResult? {
    let batch = try state.withLock { state in
      try body(&state)
      return state.intake.takeBatch()
    }
    let (results, failure) = try batch.publish()
    if let failure { throw failure }
    return results.last?.result
  }

  private func folder(_ node: Int?, in state: inout State) throws -> IntakeFolder {
    if let folder = state.folders[node] { return folder }
    var entered = state.intake.top
    if let node {
      entered = try state.intake.enter(
        contents.entry(at: node), in: try folder(contents.nodes[node].parent, in: &state))
    }
    for child in numberedNames[node] ?? [] { entered.reserve(child.name) }
    state.folders[node] = entered
    return entered
  }
}
