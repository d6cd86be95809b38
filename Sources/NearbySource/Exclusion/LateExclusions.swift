import NearbyFiles
import NearbySystem

/// Keeps back the files of a listing that a later change of the rules excludes. A listing may wait for its receiver
/// for days. It blocks.
final class LateExclusions: Sendable {
  private struct State {
    var looks: RuleFiles.Looks
    /// Nil while the rules are those of the listing.
    var allowed: Set<RelativePath>?
    var nextLook: ContinuousClock.Instant = .now
  }

  private let listAgain: @Sendable () throws -> TreeWalker
  private let state: Locked<State>

  /// Nil unless `walker` has gone by files of rules that are followed.
  init?(after walker: TreeWalker, listAgain: @escaping @Sendable () throws -> TreeWalker) {
    guard let files = walker.options.ruleFiles else { return nil }
    (self.listAgain, state) = (listAgain, Locked(State(looks: files.all)))
  }

  /// Call it before a file is opened. Other readers wait while it lists, as none may go on without the answer.
  func check(_ index: Int, of manifest: Manifest) throws {
    let isAllowed = state.withLock { state in
      if .now >= state.nextLook { look(&state) }
      return state.allowed?.contains(manifest.path(at: index)) ?? true
    }
    guard isAllowed else { throw SourceProblem("the exclusions have changed since it was listed") }
  }

  private func look(_ state: inout State) {
    let start = ContinuousClock.now
    guard state.looks.areOutdated else {
      state.nextLook = .now + (.now - start) * SourceLimits.scanPauses
      return
    }
    guard let walker = try? listAgain(), let files = walker.options.ruleFiles else {
      (state.allowed, state.nextLook) = ([], .now + SourceLimits.watchPoll)
      return
    }
    (state.allowed, state.looks) = (Set(walker.manifest.indices.map(walker.manifest.path)), files.all)
  }
}
