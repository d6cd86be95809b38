import Nearby
import NearbySystem

/// Dials until the wanted device answers: at its last address first, then wherever any protocol sees it.
struct RecipientSearch<Value: Sendable>: Sendable {
  /// Dials, has the dial admit the device that answers, and does whatever comes next.
  typealias Attempt = @Sendable (Dial) async throws -> Value

  private enum Outcome: Sendable {
    case reached(Value)
    case failed(any Error)
    /// Discovery has something new, or the time is over.
    case givenUp
  }

  private let context: SendingContext
  private let directory: DeviceDirectory
  private let wait: Duration
  private let deadline: ContinuousClock.Instant
  private let attempt: Attempt
  /// Discovery runs from the first of these to the second.
  private let needsDiscovery: Promise<Void> = Promise()
  private let isOver: Promise<Void> = Promise()

  /// `wait` bounds the search, but not what `attempt` does once a device is admitted.
  init(in directory: DeviceDirectory, for wait: Duration, attempt: @escaping Attempt) {
    (context, self.directory) = (directory.context, directory)
    self.wait = wait
    self.deadline = .now + wait
    self.attempt = attempt
  }

  func reach(_ recipient: Recipient) async throws -> Value {
    switch recipient.kind {
    case .named(let selector): return try await reach(selector)
    case .picked(let device), .member(let device): return try await reach(RecipientChoice(device))
    case .absent(let device):
      throw NearbyError(.peerNotFound, "\(device) is known, but was not found nearby")
    case .unmatched(let pattern):
      throw NearbyError(.peerNotFound, "found no receiver to take for '\(pattern)'")
    case .malformed(let text):
      throw NearbyError(.invalidArgument, "'\(text)' is neither a name, an ID nor an address")
    }
  }

  func reach(_ written: PeerSelector) async throws -> Value {
    guard let preferred = directory.protocols.first else {
      throw NearbyError(.invalidArgument, "the sender's options list no protocol that can send")
    }
    let selector = context.known.meaning(of: written)
    guard selector.isAddress else {
      let known = context.role == .receiver ? context.known : context.known.atPort(context.role.defaultPort)
      return try await reach(RecipientChoice(selector, known: known, by: directory.namingProtocols))
    }
    var pause = ServiceLimits.redialPauses.lowerBound
    while true {
      let dial = Dial(by: preferred, written: selector)
      let failure: any Error
      switch try await run(dial, for: nil) {
      case .reached(let value): return value
      case .failed(let error): failure = error
      case .givenUp where dial.addresses.isEmpty:
        failure = NearbyError(
          .peerNotFound, "cannot find the host of \(selector) in time; try its IP address")
      case .givenUp: failure = NearbyError(.unreachable, "\(selector) does not answer")
      }
      guard context.options.waitsAtAddress, .now < deadline else {
        throw explaining(failure, by: preferred)
      }
      try await Task.sleep(for: nextPause(&pause))
    }
  }

  func reach(_ choice: RecipientChoice) async throws -> Value {
    if let id = choice.expectedID { context.sought.withLock { _ = $0.insert(id) } }
    return try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask {
        try await needsDiscovery.value
        try await cancelling {
          await directory.look(by: choice.protocols, delay: ServiceLimits.nextProtocolDelay)
        } when: {
          try await isOver.value
        }
      }
      defer { group.cancelAll() }
      return try await dialUntilReached(choice)
    }
  }

  private func dialUntilReached(_ choice: RecipientChoice) async throws -> Value {
    var (choice, fallback, host) = (choice, choice.lastAddresses, choice.host)
    var pause = ServiceLimits.redialPauses.lowerBound
    var failure: (any Error)?
    repeat {
      let verdict = try await settledVerdict(of: choice)
      let listed = verdict.device?.addresses ?? []
      var rest = deadline - .now
      if case let addresses = listed + fallback.filter({ !listed.contains($0) }), !addresses.isEmpty {
        let dial = Dial(
          by: verdict.device?.protocolName ?? choice.protocols[0],
          id: verdict.device?.id ?? choice.expectedID,
          at: addresses, sighting: verdict.device, admitting: choice.admits)
        switch try await run(dial, for: choice) {
        case .reached(let value): return value
        case .givenUp: continue
        case .failed(let error):
          // Another receiver of the same key has the old port, and would win every race.
          if let wrong = error as? Dial.WrongPeer, !choice.excluded.contains(where: wrong.device.isSame) {
            fallback = []
          }
          if (error as? NearbyError)?.isRefusal == true { choice.acceptAnyInstance() }
          failure = error
          rest = nextPause(&pause)
        }
      } else if let name = host.take() {
        if try await change(from: verdict, of: choice, within: min(rest, ServiceLimits.hostNameDelay)) {
          continue
        }
        let dial = Dial(by: choice.protocols[0], written: name)
        if case .reached(let value) = try await run(dial, for: choice) { return value }
        rest = deadline - .now
      }
      try await change(from: verdict, of: choice, within: rest)
    } while .now < deadline
    throw choice.failure(
      toFind: context.role, among: directory.devices(by: choice.protocols), after: wait, last: failure)
  }

  /// Waits for another verdict, and returns whether one came in time.
  @discardableResult
  private func change(
    from verdict: RecipientChoice.Verdict, of choice: RecipientChoice, within time: Duration
  )
    async throws -> Bool
  {
    needsDiscovery.succeed(())
    return try await withTimeout(time) {
      try await directory.first(by: choice.protocols) { choice.verdict(among: $0) == verdict ? nil : true }
    } ?? false
  }

  /// The verdict, once an unknown name has had the time to turn out ambiguous, or to be seen by a better protocol.
  private func settledVerdict(of choice: RecipientChoice) async throws -> RecipientChoice.Verdict {
    var waitedFor: Set<ProtocolName> = []
    while true {
      let listed = directory.devices(by: choice.protocols)
      let verdict = choice.verdict(among: listed)
      if case .ambiguous = verdict {
        throw choice.failure(toFind: context.role, among: listed, after: wait, last: nil)
      }
      guard case .firstContact(let device) = verdict, waitedFor.insert(device.protocolName).inserted else {
        return verdict
      }
      let bounds = try directory.finder(for: device.protocolName).namesakeWait
      let searched = wait - (deadline - .now)
      var time = min(max(searched * ServiceLimits.namesakePatience, bounds.lowerBound), bounds.upperBound)
      if device.nearbyID != nil, choice.protocols.contains(.nearby) {
        time = max(time, min(ServiceLimits.ownProtocolWait, deadline - .now))
      }
      _ = try await withTimeout(time) {
        try await directory.first(by: choice.protocols) {
          choice.verdict(among: $0).device?.protocolName == device.protocolName ? nil : true
        }
      }
    }
  }

  /// Makes the attempt, and gives it up if it has admitted nobody when the time is over or discovery has news.
  private func run(_ dial: Dial, for choice: RecipientChoice?)
    async throws
    -> Outcome
  {
    let outcome = try await withThrowingTaskGroup(of: Outcome?.self) { group in
      group.addTask {
        do {
          if let host = dial.written {
            dial.add(
              try await host.addresses(defaultPort: directory.finder(for: dial.protocolName).defaultPort))
          }
          context.events.send(.trace("Dialling \(dial.addresses.map(\.description).joined(separator: ", "))"))
          return .reached(try await attempt(dial))
        } catch  where !dial.hasAdmitted && !Self.endsSearch(error) {
          return .failed(error)
        }
      }
      group.addTask {
        let news = await Result(awaiting: {
          try await withTimeout(
            max(deadline - .now, wait > .zero ? ServiceLimits.lastDial : ServiceLimits.shortestDial)
          ) {
            try await cancelling {
              try await self.news(beyond: dial, for: choice)
            } when: {
              try await dial.settled()
            }
          }
        })
        guard dial.giveUp() else {
          isOver.succeed(())
          return nil
        }
        _ = try news.get()
        return .givenUp
      }
      defer { group.cancelAll() }
      for try await case let outcome? in group { return outcome }
      return .givenUp
    }
    if case .reached = outcome { return outcome }
    try Task.checkCancellation()
    return outcome
  }

  /// Returns when discovery knows an address that the dial lacks.
  private func news(beyond dial: Dial, for choice: RecipientChoice?) async throws {
    let start = ContinuousClock.now
    guard let choice else { return try await Promise<Void>().value }
    try await Task.sleep(for: ServiceLimits.headStart)
    needsDiscovery.succeed(())
    let listed = try await directory.first(by: choice.protocols) { devices in
      let addresses = choice.verdict(among: devices).device?.addresses ?? []
      return addresses.allSatisfy(dial.addresses.contains) ? nil : addresses
    }
    if listed.contains(where: dial.addresses.contains) {
      try await Task.sleep(until: start + ServiceLimits.confirmedHeadStart)
    }
  }

  private func nextPause(_ pause: inout Duration) -> Duration {
    defer { pause = min(pause * 2, ServiceLimits.redialPauses.upperBound) }
    return min(pause, deadline - .now)
  }

  /// Whether the fault is such that no other address or moment would do better.
  private static func endsSearch(_ error: any Error) -> Bool {
    [.systemPolicy, .damagedFile, .invalidArgument].contains((error as? NearbyError)?.code)
  }

  private func explaining(_ failure: any Error, by name: ProtocolName) -> any Error {
    guard name == .nearby, let error = failure as? NearbyError,
      [.unreachable, .linkLost].contains(error.code)
    else {
      return failure
    }
    return NearbyError(.unreachable, error.message, cause: FailureCause.silentAddress(context.role))
  }
}

extension NearbyError {
  /// Whether a host said that nothing listens on the port that was dialled.
  fileprivate var isRefusal: Bool { (cause as? SystemError)?.code == .connectionRefused }
}
