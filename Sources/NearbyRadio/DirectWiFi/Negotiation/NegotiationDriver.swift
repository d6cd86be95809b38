import Nearby
import NearbySystem

/// Runs a `Negotiation` between a link's round and NetworkManager.
struct NegotiationDriver {
  private enum Event {
    case heard([UInt8]?)
    /// What a step has to tell, if it is still that step's turn.
    case step(number: Int, @Sendable (inout Negotiation) -> Void)
  }

  private let round: PathRound
  private let setting: DirectWiFi
  /// The peer's messages wait for room, and a step has two things to tell at most.
  private let events: Mailbox<Event> = Mailbox(capacity: 4)

  init(of round: PathRound, under setting: DirectWiFi) { (self.round, self.setting) = (round, setting) }

  /// Holds the link that comes up until the task is cancelled, or returns why none does.
  func run() async throws -> (WiFiObstacle, isOwn: Bool) {
    let radio: WiFiRadio
    do {
      guard setting.isOn else { throw WiFiObstacle.switchedOff }
      radio = try await WiFiRadio.best()
    } catch let obstacle as WiFiObstacle {
      round.send(WiFiMessage.failed(attempt: 0, obstacle).encoded)
      return (obstacle, true)
    }
    var report = radio.report
    if report.use == .keepsNetwork, setting.mayLeave != nil, !round.isRetry { report.use = .mayLeaveNetwork }
    return try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask {
        while let bytes = try await round.messages.next() { try await events.send(.heard(bytes)) }
        try await events.send(.heard(nil))
      }
      defer { group.cancelAll() }
      return try await follow(Negotiation(report, isDialer: round.isDialer), on: radio)
    }
  }

  private func follow(_ start: Negotiation, on radio: WiFiRadio) async throws -> (WiFiObstacle, isOwn: Bool) {
    var (negotiation, number) = (start, 0)
    var work: Task<Void, Never>?
    func endWork() async {
      work?.cancel()
      await work.take()?.value
    }
    return try await running {
      var begun = (start.attempt, start.step)
      while true {
        for message in exchange(&negotiation.outgoing, with: []) { round.send(message.encoded) }
        if case .giveUp(let obstacle, let isOwn) = negotiation.step { return (obstacle, isOwn) }
        if begun != (negotiation.attempt, negotiation.step) {
          await endWork()
          (begun, number) = ((negotiation.attempt, negotiation.step), number + 1)
          work = Task { [negotiation, number] in await perform(negotiation, on: radio, number: number) }
        }
        switch try await events.next() {
        case .heard(let bytes?):
          if let message = try? WiFiMessage(bytes) {
            negotiation.hear(message)
          } else {
            negotiation.fail(.junk)
          }
        case .step(let teller, let tell): if teller == number { tell(&negotiation) }
        case .heard(nil), nil: return (negotiation.attempt == 0 ? .switchedOff : .failed, false)
        }
      }
    } thenAlways: {
      await endWork()
    }
  }

  private func perform(_ negotiation: Negotiation, on radio: WiFiRadio, number: Int) async {
    @Sendable func tell(_ news: @escaping @Sendable (inout Negotiation) -> Void) async {
      try? await events.send(.step(number: number, news))
    }
    do {
      switch negotiation.step {
      case .ask:
        let answer = try await withTimeout(WiFiLimits.answer) {
          await setting.mayLeave?(radio.network ?? "", round.peer) == true
        }
        guard answer == true else { throw WiFiObstacle.keepsNetwork }
        await tell { $0.userAgreed() }
      case .host(let channel):
        try await RaisedLinks.withAccessPoint(of: radio, on: channel, leaving: negotiation.mayLeave) {
          credentials in
          await tell { $0.accessPointIsUp(credentials) }
          try await carry()
        }
      case .join(let credentials, let channel):
        try await radio.device.withProfile(
          .station(credentials, channel), leaving: negotiation.mayLeave, carry)
      case .pair(let address):
        try await radio.directDevice?.withProfile(.direct(address), leaving: false, carry)
      case .wait, .giveUp: break
      }
    } catch {
      let obstacle = WiFiObstacle(error)
      await tell { $0.fail(obstacle) }
    }
  }

  /// Waits for the link to move to what is now up, and then until the round is over.
  @Sendable private func carry() async throws {
    guard try await withTimeout(WiFiLimits.arrival, { try await round.waitForLink() }) != nil else {
      throw WiFiObstacle.failed
    }
    try await Task.sleep(for: TimeSpan.forever)
  }
}
