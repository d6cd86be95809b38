package import NearbyFiles
import NearbySystem

/// Tells what changes in some paths, and lists just that. One task may observe while another lists.
package final class SourceWatcher: Sendable {
  package struct Listing: Sendable {
    /// Nil if nothing has to be sent, or can be.
    package var source: Source?
    /// What it was made of, and what cannot be listed for now.
    package var changes: Changes = Changes()
    package var postponed: Changes = Changes()
    /// How long it took, if it holds all that can be listed.
    package var wholeListing: Duration?
  }

  private struct State {
    /// The roots that are away or empty.
    var held: Set<BytePath> = []
    /// For each root, a name that shows it not to be empty, which spares listing it.
    var tokens: [BytePath: BytePath] = [:]
    var leftOut: Set<BytePath> = []
    var saidNotices: Set<String> = []
    var nextLook: ContinuousClock.Instant = .now
    /// When the roots that lack watches are next listed whole.
    var nextScan: ContinuousClock.Instant = .now
  }

  /// What the items are called.
  package let names: [FileName]

  private let trees: [Source.Tree]
  private let options: Source.Options
  private let intent: Offer.Intent
  private let log: ChangeLog
  private let lookout: Lookout = Lookout()
  private let claims: MirrorClaims?
  private let onNotice: @Sendable (String) -> Void
  private let state: Locked<State> = Locked(State())

  /// `onNotice` hears each notice once.
  ///
  /// - Throws: `invalidArgument` unless the items are files and folders, each with a name of its own.
  package init(
    _ items: [Source.Item], options: Source.Options, intent: Offer.Intent,
    onNotice: @escaping @Sendable (String) -> Void
  ) throws {
    var options = options
    (options.knownDisks, options.onlyLearnsDisks) = (KnownDisks(storedAt: options.diskFile), false)
    var (names, survey): ([FileName], DiskSurvey?) = ([], DiskSurvey(options))
    let refusal = NearbyError(.invalidArgument, "only files and folders can be watched")
    trees = try items.map { item in
      guard case .tree(let tree) = item.kind else { throw refusal }
      guard
        try survey?.absence(at: tree.path) != nil
          || [.file, .folder].contains(TreeWalker.find(tree.path).status.kind)
      else { throw refusal }
      let name = try tree.name ?? TreeWalker.name(of: tree.path)
      // A number would depend on which of the two has changed.
      guard !names.contains(name), !tree.isSpread || items.count == 1 else {
        throw NearbyError(
          .invalidArgument, "'\(tree.path)' could share a name with another path; watch it by itself")
      }
      names.append(name)
      return tree
    }
    (self.names, self.options, self.intent, self.onNotice) = (names, options, intent, onNotice)
    claims = intent == .mirror ? MirrorClaims(beside: options.diskFile) : nil
    log = ChangeLog(roots: trees.map(\.path), obeysGitignore: options.obeysGitignore)
  }

  package var everything: Changes { Changes(allOf: trees.map(\.path)) }

  /// Passes on what changes, until the task is cancelled. `take` is also called every second, with nothing.
  package func observe(_ take: @escaping @Sendable (Changes) -> Void) async throws {
    try await withOwnThread(named: "nearby-watch") { [self] in
      while true {
        try await withTimeout(SourceLimits.watchPoll, log.wait)
        let hadEvents = try log.collect()
        let (start, due) = (ContinuousClock.now, state.withLock { ($0.nextLook, $0.nextScan) })
        if start >= due.0 {
          lookout.look(for: log)
          let rest = max(SourceLimits.watchPoll / 2, (.now - start) * SourceLimits.scanPauses)
          state.withLock { $0.nextLook = .now + rest }
        }
        if start >= due.1, !log.unwatched.isEmpty {
          // The listing sets the next time.
          state.withLock { $0.nextScan = start + SourceLimits.listingInterval }
          log.noteAll()
        }
        take(log.take())
        if hadEvents { try await Task.sleep(for: SourceLimits.eventPause) }
      }
    }
  }

  /// Lists what has changed. Before the receiver has had a pass, `isFirst` has the options count in full.
  ///
  /// - Throws: `CancellationError`, and if it `isStrict` for a path that cannot be sent.
  package func list(_ changes: Changes, isFirst: Bool, isStrict: Bool) async throws -> Listing {
    try await withOwnThread(named: "nearby-watch") { [self] in
      guard !changes.isEmpty else { return Listing(source: try await Source([], options: options)) }
      do {
        return try await walk(changes, isFirst: isFirst, isStrict: isStrict)
      } catch let error as NearbyError where !isStrict {
        say("\(error.message); its copy is left as it is for now")
        return Listing(postponed: changes)
      }
    }
  }

  /// What a `source` that did not fit holds of far smaller files, if it has any.
  package func smallerFiles(of source: Source, listedFor changes: Changes) async throws -> Source? {
    let sizes = source.manifest.records.lazy.filter { $0.kind == .file }.map(\.size)
    guard let largest = sizes.max(), largest > SourceLimits.smallestLargeFile,
      case let limit = largest / SourceLimits.largeFileRatio, sizes.contains(where: { $0 <= limit })
    else { return nil }
    var options = source.options
    (options.largestFile, options.forgetsMissingDisks, options.namedPathCount) = (limit, false, trees.count)
    return try await Source(items(for: changes), options: options)
  }

  /// Adds to `changes` the path of a result.
  package func add(_ sent: RelativePath, to changes: inout Changes) {
    if let tree = trees.first, tree.isSpread, Self.isFolder(tree.path) {
      changes.insert(sent.components, below: tree.path, isReplaced: true)
    } else if let index = sent.components.first.flatMap(names.firstIndex) {
      changes.insert(sent.components.dropFirst(), below: trees[index].path, isReplaced: true)
    }
  }

  /// Keeps `peer` from mirroring onto these roots, for as long as the watcher lasts. It blocks.
  package func claimRoots(to peer: String) {
    for tree in trees { claims?.claim(tree.path.resolvedInPart, to: peer) }
  }

  /// From now on leaves out the receiver's folder, if that lies in what `source` has listed. Returns whether it does.
  /// It blocks.
  package func leavesOutInbox(of source: Source, markedBy landmark: FileName, savingIn base: RelativePath)
    -> Bool
  {
    let finder = InboxFinder(roots: trees.map(\.path))
    let copies = trees.first?.isSpread == true ? [] : names
    let places = finder.places(in: source.manifest, markedBy: landmark, savingIn: base, copiesOf: copies)
    let new = Set(finder.locations(of: places)).subtracting(state.withLock { $0.leftOut })
    for location in new { say("'\(location)' is left out: the receiver saves there") }
    // Its record changes with every pass, too.
    let record =
      new.isEmpty ? [] : finder.locations(of: options.diskFile.map { [$0.raw.parent.resolvedInPart] } ?? [])
    state.withLock { $0.leftOut.formUnion(new.union(record)) }
    return !new.isEmpty
  }

  private func walk(_ asked: Changes, isFirst: Bool, isStrict: Bool) async throws -> Listing {
    var options = options
    (options.followsRules, options.namedPathCount) = (true, isFirst ? nil : trees.count)
    options.forgetsMissingDisks = options.forgetsMissingDisks && isFirst
    (options.watcher, options.leftOut) = ((log, lookout), state.withLock { $0.leftOut })
    // The receiver can judge removals only by all of the folders together.
    let wasHeld = state.withLock { $0.held }
    let isWhole =
      asked.covers(everything)
      || asked.byRoot.contains { root, selection in
        (selection.isAll || wasHeld.contains(root)) && Self.isFolder(root)
          && hindrance(to: root, options) == nil
      }
    var listing = Listing()
    let changes = (isWhole ? everything : asked).filter { root in
      if isWhole || asked.byRoot[root]?.isAll == true {
        lookout.post(at: root, below: root)
        log.watchAround(root)
      }
      let hindrance = isStrict ? nil : hindrance(to: root, options)
      state.withLock { if hindrance == nil { $0.held.remove(root) } else { $0.held.insert(root) } }
      guard let hindrance else { return true }
      say("'\(root)' \(hindrance); its copy is left as it is for now")
      listing.postponed.add(Changes(allOf: [root]))
      return false
    }
    let items = items(for: changes)
    listing.changes = changes
    let start = ContinuousClock.now
    let source = try await Source(items, options: options)
    if let files = source.options.ruleFiles { lookout.add(files.outside) }
    // A file's other names get no event, and an archive can link only what is sent together.
    if source.manifest.hasLinkedFiles, !isWhole {
      return try await walk(everything, isFirst: isFirst, isStrict: isStrict)
    }
    try source.check(for: intent)
    if isFirst {
      try source.checkSomethingRemains()
      for omission in source.omissions where omission.cause.isRule { say(omission.description) }
    }
    if isWhole {
      let time = ContinuousClock.now - start
      listing.wholeListing = time
      state.withLock { $0.nextScan = .now + max(time * SourceLimits.scanPauses, SourceLimits.watchPoll * 2) }
    }
    for notice in source.notices + log.unwatched.values.map(Self.notice) { say(notice) }
    if isStrict || source.holdsChoice || (isWhole && !items.isEmpty) { listing.source = source }
    return listing
  }

  private func items(for changes: Changes) -> [Source.Item] {
    trees.compactMap { tree in
      changes.byRoot[tree.path].map { selection in
        var tree = tree
        (tree.selection, tree.absence) = (selection, intent == .mirror ? .isNamed : .isIgnored)
        return Source.Item.tree(tree)
      }
    }
  }

  /// Why a root cannot be sent for now, if it cannot.
  private func hindrance(to root: BytePath, _ options: Source.Options) -> String? {
    var survey = DiskSurvey(options)
    if survey?.absence(at: root) == DiskSurvey.missingDisk { return "is on a disk that is no longer mounted" }
    guard (try? Folder.current.status(of: root, followingLink: true)) != nil else { return "is gone" }
    guard intent == .mirror, let folder = try? Folder.current.openFolder(root, followingLink: true) else {
      return nil
    }
    if let token = state.withLock({ $0.tokens[root] }), (try? folder.status(of: token)) != nil { return nil }
    guard let names = try? folder.names() else { return nil }
    state.withLock { $0.tokens[root] = names.randomElement() }
    return names.isEmpty ? "is empty" : nil
  }

  private static func isFolder(_ root: BytePath) -> Bool {
    (try? Folder.current.status(of: root, followingLink: true))?.kind == .folder
  }

  private static func notice(forLackOfWatches error: SystemError) -> String {
    let cause = error.code == .noSpace ? "fs.inotify.max_user_watches is used up" : "inotify fails: \(error)"
    return "not every folder can be watched (\(cause)), so changes are looked for every few seconds"
  }

  private func say(_ notice: String) {
    let isNews = state.withLock {
      $0.saidNotices.count < SourceLimits.watchNotices && $0.saidNotices.insert(notice).inserted
    }
    if isNews { onNotice(notice) }
  }
}
