package import NearbyFiles
import NearbySystem

/// Lists some paths whole, and from then on only what changes in them. One task at a time may use it.
package final class SourceWatcher: Sendable {
  private struct State {
    var isFirst: Bool = true
    /// What the latest source was made of.
    var last: [BytePath: Selection] = [:]
    /// The roots that cannot be sent for now.
    var held: Set<BytePath> = []
    var mounts: [BytePath: MountGuard] = [:]
    /// The files of rules for which no event comes.
    var rules: RuleFiles.Looks = RuleFiles.Looks()
    var saidNotices: Set<String> = []
    /// When the roots that lack watches are next listed whole.
    var nextScan: ContinuousClock.Instant = .now
  }

  /// What the items are called.
  package let names: [FileName]

  private let trees: [Source.Tree]
  private let options: Source.Options
  private let intent: Offer.Intent
  private let log: ChangeLog
  private let onNotice: @Sendable (String) -> Void
  private let state: Locked<State> = Locked(State())

  /// `onNotice` hears each notice once.
  ///
  /// - Throws: `invalidArgument` unless the items are files and folders, each with a name of its own.
  package init(
    _ items: [Source.Item], options: Source.Options, intent: Offer.Intent,
    onNotice: @escaping @Sendable (String) -> Void
  ) throws {
    var names: Set<FileName> = []
    trees = try items.map { item in
      guard case .tree(let tree) = item.kind, case let found = try TreeWalker.find(tree.path),
        [.file, .folder].contains(found.status.kind)
      else { throw NearbyError(.invalidArgument, "only files and folders can be watched") }
      // A number would depend on which of the two has changed.
      guard names.insert(tree.name ?? found.name).inserted, !tree.isSpread || items.count == 1 else {
        throw NearbyError(
          .invalidArgument, "'\(tree.path)' could share a name with another path; watch it by itself")
      }
      return tree
    }
    self.names = FileName.inSendingOrder(Array(names))
    (self.options, self.intent, self.onNotice) = (options, intent, onNotice)
    log = ChangeLog(roots: trees.map(\.path), obeysGitignore: options.obeysGitignore)
  }

  /// Waits until there is something to send. Only the first call, which lists everything, throws for a path.
  package func next() async throws -> Source {
    try await withOwnThread(named: "nearby-watch") { [self] in
      let isFirst = state.withLock { $0.isFirst }
      defer { state.withLock { $0.isFirst = false } }
      if isFirst { return try await list(log.take()) }
      while true {
        try await gather()
        let changes = log.take().filter { isSendable($0.key) }
        do {
          if !changes.isEmpty, case let source = try await list(changes), source.holdsChoice { return source }
        } catch let error as NearbyError {
          hold(changes.keys, because: error.message)
        }
      }
    }
  }

  /// Has the next source hold everything.
  @Sendable package func rescan() { log.noteAll(of: trees.map(\.path)) }

  /// Has the next source hold the last one's paths too, if anything has changed since. Returns whether it has.
  package func repeatIfOutdated() async throws -> Bool {
    _ = try await withOwnThread(named: "nearby-watch") { [log] in try log.collect() }
    guard !log.isEmpty else { return false }
    log.note(state.withLock { $0.last })
    return true
  }

  /// Waits for a change, and then for the rest of its burst.
  private func gather() async throws {
    try log.collect()
    repeat {
      let (held, nextScan, rules) = state.withLock { ($0.held, $0.nextScan, $0.rules) }
      let unwatched = log.unwatched.keys
      if log.isEmpty {
        try await withTimeout(
          held.isEmpty && unwatched.isEmpty && rules.isEmpty ? nil : SourceLimits.watchPoll, log.wait)
        try log.collect()
      }
      if rules.areOutdated {
        state.withLock { $0.rules = RuleFiles.Looks() }
        rescan()
      }
      log.noteAll(of: held)
      if .now >= nextScan { log.noteAll(of: unwatched) }
    } while log.isEmpty
    let deadline = ContinuousClock.now + SourceLimits.longestBurst
    repeat { try await Task.sleep(for: SourceLimits.burstPause) } while try log.collect() && .now < deadline
  }

  private func list(_ changes: [BytePath: Selection]) async throws -> Source {
    var options = options
    let isFirst = state.withLock { $0.isFirst }
    (options.followsRules, options.namedPathCount) = (true, isFirst ? nil : trees.count)
    options.beforeListing = { [self] root, folder, status in
      log.watch(folder, status: status, below: root)
      state.withLock { $0.mounts[root, default: MountGuard()].note(folder, status: status) }
    }
    let items = trees.compactMap { tree in
      changes[tree.path].map { selection in
        var tree = tree
        (tree.selection, tree.absence) = (selection, intent == .mirror ? .listsFolder : .isIgnored)
        if selection.isAll { log.watchAround(tree.path) }
        return Source.Item.tree(tree)
      }
    }
    let start = ContinuousClock.now
    let source = try await Source(items, options: options)
    if let files = source.options.ruleFiles { state.withLock { $0.rules.add(files.outside) } }
    // A file's other names get no event, and an archive can link only what is sent together.
    if source.manifest.hasLinkedFiles, changes.count < trees.count || !changes.values.allSatisfy(\.isAll) {
      let all = trees.map(\.path).filter(isSendable).map { ($0, Selection.all) }
      if all.count > changes.count || !changes.values.allSatisfy(\.isAll) {
        return try await list(Dictionary(uniqueKeysWithValues: all))
      }
    }
    try source.check(for: intent)
    if isFirst {
      try source.checkSomethingRemains()
      for omission in source.omissions where omission.cause.isRule { say(omission.description) }
    }
    state.withLock { state in
      state.last = changes
      if changes.values.contains(where: \.isAll) {
        state.nextScan = .now + (.now - start) * SourceLimits.scanPauses
      }
    }
    for notice in source.notices + log.unwatched.values.map(Self.notice) { say(notice) }
    return source
  }

  private static func notice(forLackOfWatches error: SystemError) -> String {
    let cause = error.code == .noSpace ? "fs.inotify.max_user_watches is used up" : "inotify fails: \(error)"
    return "not every folder can be watched (\(cause)), so changes are looked for every few seconds"
  }

  // MARK: Roots that are away

  private func isSendable(_ root: BytePath) -> Bool {
    let problem: String? =
      if let point = state.withLock({ $0.mounts[root] })?.unmounted {
        "'\(point)' is no longer mounted"
      } else if (try? Folder.current.status(of: root, followingLink: true)) == nil {
        "'\(root)' is gone"
      } else if intent == .mirror, (try? Folder.current.openFolder(root, followingLink: true).names()) == [] {
        "'\(root)' is empty"
      } else { nil }
    if let problem { hold([root], because: problem) }
    // Its changes meanwhile were dropped, so it comes back only whole.
    guard problem == nil, state.withLock({ $0.held.remove(root) }) != nil else { return problem == nil }
    log.noteAll(of: [root])
    return false
  }

  private func hold(_ roots: some Sequence<BytePath>, because reason: String) {
    state.withLock { $0.held.formUnion(roots) }
    say("\(reason); its copy is left as it is for now")
  }

  private func say(_ notice: String) {
    let isNews = state.withLock {
      $0.saidNotices.count < SourceLimits.watchNotices && $0.saidNotices.insert(notice).inserted
    }
    if isNews { onNotice(notice) }
  }
}
