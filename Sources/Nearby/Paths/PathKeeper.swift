import NearbySystem

/// Decides when one link should move, and where to: to any path once its own is dead, to any IP path from a
/// medium without IP, and to a clearly faster one while its own holds back what this end sends.
struct PathKeeper: Sendable {
  private let link: Link
  private let peer: Peer
  private let secret: [UInt8]
  private let port: UInt16
  private let finder: PathFinder
  private let raiser: PathRaiser?
  private var facts: PathFinder.PathFacts = PathFinder.PathFacts()
  private var told: PathHints?
  /// When each path that has been tried is due again, and the pause that led there.
  private var retries: [CandidatePath: (time: ContinuousClock.Instant, pause: Duration)] = [:]

  /// `secret` names the link to its peer, and `port` is where this end takes trials.
  init(_ link: Link, to peer: Peer, secret: [UInt8], port: UInt16, finder: PathFinder, raiser: PathRaiser?) {
    self.raiser = raiser
    (self.link, self.peer, self.secret, self.port, self.finder) = (link, peer, secret, port, finder)
  }

  /// - Throws: The reason for the link's end, or `CancellationError`.
  mutating func run() async throws {
    var earlier = try PathSample(of: link)
    var lastMovement = earlier
    // A route whose address or carrier has gone. TCP would be slow to notice its return.
    var cut: LinkRoute?
    while true {
      let pause: Duration
      refreshFacts()
      let sample = try PathSample(of: link)
      if !sample.isStuck(since: lastMovement) { lastMovement = sample }
      if sample.route.localIP != nil && !facts.running.contains(where: sample.route.starts) {
        cut = sample.route
      } else if sample.receivedCount > earlier.receivedCount {
        cut = nil
      }
      let isStalled = !sample.route.isSlow && sample.time - lastMovement.time >= Limits.stall
      if sample.isStranded || cut == sample.route || isStalled {
        await escape()
        pause = Limits.pathRetry.lowerBound
      } else if sample.route.isSlow {
        await leaveSlowMedium(at: sample.time)
        pause = Limits.pathRetry.lowerBound
      } else if link.role == .dialer, let raiser, raiser.wantsReturn {
        await tryPaths(takeDue([firstPath], at: sample.time)) { [link] trial in
          guard await link.move(onto: trial) else { return false }
          raiser.noteReturn()
          return true
        }
        pause = Limits.pathCheck
      } else {
        let others = candidates(besides: sample.route)
        let isHeldBack = min(sample.waitingCount, earlier.waitingCount) >= Limits.blockSize
        if isHeldBack, sample.route == earlier.route, sample.time - earlier.time >= Limits.pathSample / 2 {
          await seekFaster(among: others, than: sample.rate(since: earlier), since: sample)
        }
        let isSending =
          sample.waitingCount + sample.progress.written - earlier.progress.written >= Limits.blockSize
        pause = isSending && !others.isEmpty ? Limits.pathSample : Limits.pathCheck
      }
      earlier = sample
      // The first part is not cut short, so that no peer can set the pace of dialling.
      try await Task.sleep(for: Limits.pathSample / 2)
      try await withTimeout(pause - Limits.pathSample / 2, change)
    }
  }

  /// Returns when either end's addresses are no longer those of the facts.
  private var change: @Sendable () async throws -> Void {
    { [finder, facts, link] in try await finder.change(from: facts, for: link) }
  }

  private mutating func refreshFacts() {
    let latest = finder.facts(for: link)
    if exchange(&facts, with: latest) != latest { retries = [:] }
    let hints = PathHints(port: port, of: facts.usable)
    if exchange(&told, with: hints) != hints { link.send(.addresses(hints)) }
  }

  private func candidates(besides route: LinkRoute?) -> [CandidatePath] {
    guard let hints = facts.hints else { return [] }
    // The port that was first dialled is the one that a firewall is known to let through.
    let first = link.role == .dialer ? link.address.socketAddress?.port : nil
    let ports = [first, hints.port == first ? nil : hints.port].compactMap { $0 }
    return CandidatePath.all(from: facts.usable, to: hints, ports: ports, besides: route)
  }

  private var firstPath: CandidatePath { CandidatePath(addresses: [link.address]) }

  /// Moves to whichever path answers first.
  private func escape() async {
    let first = link.role == .dialer && facts.hints != nil ? [firstPath] : []
    await tryPaths(candidates(besides: nil) + first) { [link] trial in await link.move(onto: trial) }
  }

  /// Moves to whichever IP path answers first, unmeasured.
  private mutating func leaveSlowMedium(at now: ContinuousClock.Instant) async {
    let due = takeDue(candidates(besides: nil), at: now, pausingUpTo: Limits.slowPathRetry)
    await tryPaths(due) { [link] trial in
      // The peer may have been quicker.
      (try? PathSample(of: link))?.route.isSlow == true ? await link.move(onto: trial) : true
    }
    if facts.hints != nil { raiser?.noteThatNoPathAnswers() }
  }

  /// The paths whose pause is over. Each then gets a longer one.
  private mutating func takeDue(
    _ paths: [CandidatePath], at now: ContinuousClock.Instant,
    pausingUpTo longest: Duration = Limits.pathRetry.upperBound
  ) -> [CandidatePath] {
    let due = paths.filter { retries[$0].map { $0.time <= now } ?? true }
    for path in due {
      let pause = retries[path].map { min($0.pause * 4, longest) } ?? Limits.pathRetry.lowerBound
      retries[path] = (now + pause, pause)
    }
    return due
  }

  private mutating func seekFaster(among paths: [CandidatePath], than rate: Double, since start: PathSample)
    async
  {
    await tryPaths(takeDue(paths, at: start.time)) { [link] trial in
      // A trial that shares the bottleneck slows the link, so the link's better rate counts.
      guard let offered = try? await withTimeout(Limits.pathTrial, trial.measure),
        let now = try? PathSample(of: link), now.route == start.route,
        offered >= max(rate, now.rate(since: start)) * Limits.worthwhileGain
      else { return false }
      return await link.move(onto: trial)
    }
    // A path that did not get its turn may be faster still.
    if (try? PathSample(of: link))?.route != start.route { retries = [:] }
  }

  /// Dials all of `paths`, and offers each trial in turn until one is taken or the addresses change.
  private func tryPaths(_ paths: [CandidatePath], _ take: @escaping @Sendable (Link) async -> Bool) async {
    guard !paths.isEmpty else { return }
    try? await cancelling(
      { [self] in
        await withTaskGroup(of: Link?.self) { group in
          for path in paths { group.addTask { await dial(path) } }
          for await case let trial? in group {
            if !group.isCancelled, await take(trial) { group.cancelAll() }
            trial.abort()
          }
        }
      }, when: change)
  }

  /// A trial to the same key and instance, or nil.
  private func dial(_ path: CandidatePath) async -> Link? {
    let dialer = Dialer(
      local: finder.local, destination: Destination(path.addresses, id: peer.id, name: peer.name),
      media: finder.media)
    let hello = Hello(from: finder.local.peer, for: .path, codeShare: secret)
    let limit = link.localIP == nil ? Limits.slowPathTrial : Limits.pathTrial
    guard let greeted = try? await dialer.dial(saying: hello, within: limit) else { return nil }
    // The kernel chooses the interface for most addresses, and may choose one that is not to be used.
    let route = LinkRoute(remote: greeted.link.address, localIP: greeted.link.localIP)
    guard greeted.peer == peer, greeted.hello.purpose == .path,
      route.remote == link.address || facts.usable.contains(where: route.starts)
    else {
      greeted.link.abort()
      return nil
    }
    return greeted.link
  }
}
