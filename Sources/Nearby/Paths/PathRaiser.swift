import NearbySystem

/// Has a `PathMaker` raise a path for one link that began on a slow medium, for as long as the link needs it.
///
/// The end with much to send starts a round, and the other joins it. Rounds of one number that cross are one round.
final class PathRaiser: Sendable {
  private struct State {
    /// The latest round that either end has started, and the peer's messages in it.
    var number: UInt32 = 0
    var messages: Mailbox<[UInt8]>?
    /// Whether the paths that exist already have had their chance.
    var mayStart: Bool = false
    var wantsReturn: Bool = false
    var isReleased: Bool = false

    mutating func begin(_ next: UInt32) {
      (number, messages) = (next, Mailbox(capacity: Limits.raiseMessages))
    }
  }

  private let link: Link
  private let peer: Peer
  private let maker: any PathMaker
  private let finder: PathFinder
  private let options: SessionOptions
  private let state: Monitor<State> = Monitor(State())
  private let demand: Locked<PathDemand>

  init(_ link: Link, to peer: Peer, maker: any PathMaker, finder: PathFinder, options: SessionOptions) throws
  {
    (self.link, self.peer, self.maker, self.finder, self.options) = (link, peer, maker, finder, options)
    let first = try PathSample(of: link)
    demand = Locked(
      PathDemand(written: first.progress.written, received: first.receivedCount, at: first.time))
  }

  /// Takes a frame from the peer. An empty one ends its round.
  func receive(_ message: [UInt8], inRound number: UInt32) {
    state.update { state in
      if number > state.number, !message.isEmpty { state.begin(number) }
      guard number == state.number, let messages = state.messages else { return }
      if message.isEmpty || !messages.offer(message) { messages.finish() }
    }
  }

  func noteThatNoPathAnswers() { state.update { $0.mayStart = true } }

  /// Whether the link idles on the raised path, which it should leave so that the path can go.
  var wantsReturn: Bool { state.read { $0.wantsReturn } }

  func noteReturn() { state.update { ($0.wantsReturn, $0.isReleased) = (false, true) } }

  /// - Throws: The reason for the link's end, or `CancellationError`.
  func run() async throws {
    var (pause, failures) = (Duration.zero, 0)
    while true {
      let (number, messages) = try await nextRound(startingNoSoonerThan: .now + pause)
      let round = PathRound(
        number: number, on: link, to: peer, messages: messages, isRetry: failures > 0, finder: finder)
      let advice = try await attend(round)
      round.send([])
      state.update { if $0.number == number { $0.messages = nil } }
      guard let advice, round.arrival.result == nil else {
        pause = .zero
        continue
      }
      failures += 1
      pause = min(max(pause * 4, Limits.raiseRetry.lowerBound), Limits.raiseRetry.upperBound)
      if failures == 1 { try await report(advice) }
    }
  }

  /// Waits until the peer starts a round, or this end has cause to.
  private func nextRound(startingNoSoonerThan start: ContinuousClock.Instant) async throws
    -> (UInt32, Mailbox<[UInt8]>)
  {
    while true {
      try await Task.sleep(for: Limits.raiseCheck)
      let (sample, demand) = try look()
      let isWanted =
        sample.route.isSlow && sample.time >= start
        && demand.callsForPath(remaining: options.remainingBytes())
      let round = state.update { state in
        if state.messages == nil, isWanted, state.mayStart, state.number < .max {
          state.begin(state.number + 1)
        }
        return state.messages.map { (state.number, $0) }
      }
      if let round { return round }
    }
  }

  /// Runs the maker until the round is over, and returns its advice if it gave up.
  private func attend(_ round: PathRound) async throws -> String? {
    if !link.update({ $0.multiplexer.canRaise }) { round.messages.finish() }
    let advice = Promise<String?>()
    let making = Task { [maker] in _ = advice.succeed(try? await maker.raisePath(in: round)) }
    return try await running {
      var lastUse = ContinuousClock.now
      while true {
        if let advice = try await withTimeout(Limits.raiseCheck, { try await advice.value }) { return advice }
        let (sample, demand) = try look()
        let isInUse = sample.route.maker(among: options.media) != nil
        if isInUse {
          lastUse = sample.time
          round.arrival.succeed(())
        }
        let isOver = state.update { state in
          state.wantsReturn = isInUse && demand.isOver
          return state.number != round.number || exchange(&state.isReleased, with: false)
        }
        let isLost = round.arrival.result != nil && sample.time - lastUse >= Limits.raisedPathGrace
        if isOver || isLost || (!isInUse && (!sample.route.isSlow || demand.isOver)) { return nil }
      }
    } thenAlways: {
      // A session that closes cancels this task while its last bytes are still on the path.
      if link.update({ $0.multiplexer.ending != nil }) {
        await withoutCancellation { [link] in _ = try? await withTimeout(Limits.silence, link.waitForRelease)
        }
      }
      making.cancel()
      await making.value
    }
  }

  /// Tells the program, with the rate, if the link is still at work on the slow medium.
  private func report(_ advice: String) async throws {
    let earlier = try look().sample
    try await Task.sleep(for: Limits.slowRateSample)
    let (sample, demand) = try look()
    let received = Double(sample.receivedCount - earlier.receivedCount) / (sample.time - earlier.time).seconds
    if sample.route.isSlow, demand.isBusy {
      options.onStayingSlow(advice, max(sample.rate(since: earlier), received))
    }
  }

  private func look() throws -> (sample: PathSample, demand: PathDemand) {
    let sample = try PathSample(of: link)
    return demand.withLock { demand in
      demand.note(
        written: sample.progress.written, waiting: sample.waitingCount, received: sample.receivedCount,
        at: sample.time)
      return (sample, demand)
    }
  }
}
