import Nearby
import NearbySystem
import NearbyTerminal

/// Dials until the wanted peer answers: at its last address first, then wherever discovery sees it.
struct PeerSearch<Value: Sendable>: Sendable {
  /// Dials a destination, passes the peer that answers through the gate, and does whatever comes next.
  typealias Attempt = @Sendable (Destination, ContactGate) async throws -> Value

  /// Where to dial, and the key that must answer.
  private struct Plan: Sendable {
    let id: DeviceID?
    let addresses: [PeerAddress]
  }

  private enum Outcome: Sendable {
    case reached(Value)
    case failed(any Error)
    /// Discovery has something new, or the time is over.
    case givenUp
  }

  private let directory: PeerDirectory
  private let output: CommandOutput
  private let wait: Duration
  private let deadline: ContinuousClock.Instant
  private let attempt: Attempt

  /// `wait` bounds the search, but not what `attempt` does once the gate has admitted a peer.
  init(in directory: PeerDirectory, for wait: Duration, output: CommandOutput, attempt: @escaping Attempt) {
    self.directory = directory
    self.output = output
    self.wait = wait
    self.deadline = .now + wait
    self.attempt = attempt
  }

  /// With `insists`, an address that refuses is dialled again until the time is over.
  func reach(_ selector: PeerSelector, known: KnownDevices, insists: Bool) async throws -> Value {
    guard selector.isAddress else { return try await reach(PeerChoice(selector, known: known)) }
    var pause = CommandLimits.redialPauses.lowerBound
    while true {
      let failure: any Error
      switch try await dial(at: selector) {
      case .reached(let value): return value
      case .failed(let error): failure = error
      case .givenUp: failure = SearchFailure.silence(at: selector)
      }
      guard insists, .now < deadline else { throw SearchFailure.explaining(failure) }
      try await Task.sleep(for: nextPause(&pause))
    }
  }

  func reach(_ choice: PeerChoice) async throws -> Value {
    var choice = choice
    var fallback = choice.lastAddresses
    var pause = CommandLimits.redialPauses.lowerBound
    var failure: (any Error)?
    repeat {
      let verdict = try await settledVerdict(of: choice)
      let addresses = verdict.addresses + fallback.filter { !verdict.addresses.contains($0) }
      var rest = deadline - .now
      if !addresses.isEmpty {
        switch try await dial(Plan(id: verdict.id ?? choice.expectedID, addresses: addresses), for: choice) {
        case .reached(let value): return value
        case .givenUp: continue
        case .failed(let error):
          // Another receiver of the same key has the old port, and would win every race.
          if error is ContactGate.WrongPeer { fallback = [] }
          if (error as? NearbyError)?.isRefusal == true { choice.acceptAnyInstance() }
          failure = error
          rest = nextPause(&pause)
        }
      }
      _ = try await withTimeout(rest) {
        [choice] in
        try await directory.first { choice.verdict(among: $0) == verdict ? nil : true }
      }
    } while .now < deadline
    throw SearchFailure.ending(
      choice, among: directory.peers, after: wait, last: failure)
  }

  /// The verdict, once an unknown name has had the time to turn out ambiguous.
  private func settledVerdict(of choice: PeerChoice) async throws -> PeerChoice.Verdict {
    if case .firstContact = choice.verdict(among: directory.peers) {
      try await Task.sleep(for: CommandLimits.namesakeWait)
    }
    let listed = directory.peers
    let verdict = choice.verdict(among: listed)
    if case .ambiguous = verdict { throw SearchFailure.ending(choice, among: listed, after: wait, last: nil) }
    return verdict
  }

  private func dial(at selector: PeerSelector) async throws -> Outcome {
    do {
      return try await dial(Plan(id: nil, addresses: selector.addresses()), for: nil)
    } catch let error as HostLookup.Failure {
      return .failed(
        NearbyError(.peerNotFound, "cannot find the host of \(selector): \(error); try its IP address"))
    }
  }

  private func dial(_ plan: Plan, for choice: PeerChoice?) async throws -> Outcome {
    output.step("Dialling \(plan.addresses.map(\.description).joined(separator: ", "))")
    let gate = ContactGate { choice?.admits($0) ?? true }
    let outcome = try await withThrowingTaskGroup(of: Outcome?.self) { group in
      group.addTask {
        do {
          return .reached(try await attempt(Destination(addresses: plan.addresses, id: plan.id), gate))
        } catch  where !gate.hasAdmitted {
          return .failed(error)
        }
      }
      group.addTask {
        let limit = max(deadline - .now, CommandLimits.shortestDial)
        let news = await Result(awaiting: {
          try await withTimeout(limit) { try await self.news(beyond: plan, for: choice, gate) }
        })
        guard gate.close() else { return nil }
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

  /// Returns when discovery knows an address that the plan lacks, or the gate has admitted a peer.
  private func news(beyond plan: Plan, for choice: PeerChoice?, _ gate: ContactGate) async throws -> Bool {
    let start = ContinuousClock.now
    try await Task.sleep(for: choice == nil ? TimeSpan.forever : CommandLimits.headStart)
    guard let choice, !gate.hasAdmitted else { return false }
    let listed = try await directory.first { peers in
      let addresses = choice.verdict(among: peers).addresses
      return addresses.allSatisfy(plan.addresses.contains) ? nil : addresses
    }
    if listed.contains(where: plan.addresses.contains) {
      try await Task.sleep(until: start + CommandLimits.confirmedHeadStart)
    }
    return true
  }

  private func nextPause(_ pause: inout Duration) -> Duration {
    defer { pause = min(pause * 2, CommandLimits.redialPauses.upperBound) }
    return min(pause, deadline - .now)
  }
}

extension NearbyError {
  /// Whether a host said that nothing listens on the port that was dialled.
  fileprivate var isRefusal: Bool { (cause as? SystemError)?.code == .connectionRefused }
}

extension PeerSelector {
  var isAddress: Bool {
    switch self {
    case .address, .host: true
    case .id, .label: false
    }
  }

  func addresses() async throws -> [PeerAddress] {
    switch self {
    case .address(let address): [address]
    case .host(let host, let port): try await HostLookup.addresses(of: host, port: port).map(PeerAddress.init)
    case .id, .label: []
    }
  }
}
