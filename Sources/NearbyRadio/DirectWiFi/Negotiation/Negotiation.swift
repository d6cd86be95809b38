/// One end's part in agreeing on a direct link, with no I/O and no clock.
///
/// The ends trade reports, and go through the same plan. A failure at either end takes both to the next attempt.
struct Negotiation {
  /// What this end should be doing. A change of it ends the last.
  enum Step: Equatable {
    case wait
    /// Whether the network may be left.
    case ask
    case host(WiFiChannel)
    case join(WiFiCredentials, WiFiChannel)
    case pair(DirectAddress)
    case giveUp(WiFiObstacle, isOwn: Bool)
  }

  private(set) var step: Step = .wait
  /// From 1, and 0 until the peer has reported.
  private(set) var attempt: Int = 0
  /// Whether the user has agreed to leave the network.
  private(set) var mayLeave: Bool = false
  /// For the driver to send, and remove.
  var outgoing: [WiFiMessage]

  private let isDialer: Bool
  private let own: RadioReport
  private var peer: RadioReport?
  private var plan: [WiFiMethod] = []
  private var isGuestReady: Bool = false

  init(_ own: RadioReport, isDialer: Bool) {
    (self.own, self.isDialer, outgoing) = (own, isDialer, [.radio(own)])
  }

  mutating func hear(_ message: WiFiMessage) {
    switch (message, method) {
    case (.radio(let report), _) where peer == nil:
      peer = report
      plan =
        isDialer
        ? WiFiMethod.plan(dialer: own, listener: report) : WiFiMethod.plan(dialer: report, listener: own)
      advance(past: .incompatible, isOwn: true)
    case (.ready(..<attempt), _), (.network(..<attempt, _), _), (.failed(..<attempt, _), _):
      // It crossed this end's word that the attempt had failed.
      break
    case (.failed(attempt, let obstacle), _):
      advance(past: obstacle, isOwn: false)
    case (.ready(attempt), .accessPoint(isDialer, _)) where !isGuestReady:
      isGuestReady = true
      proceed()
    case (.network(attempt, let credentials), .accessPoint(!isDialer, let channel)) where step == .wait:
      step = .join(credentials, channel)
    default:
      fail(.junk)
    }
  }

  mutating func userAgreed() {
    mayLeave = true
    proceed()
  }

  mutating func accessPointIsUp(_ credentials: WiFiCredentials) {
    outgoing.append(.network(attempt: attempt, credentials))
  }

  mutating func fail(_ obstacle: WiFiObstacle) {
    outgoing.append(.failed(attempt: attempt, obstacle))
    advance(past: obstacle, isOwn: true)
  }

  private var method: WiFiMethod? { plan.indices.contains(attempt - 1) ? plan[attempt - 1] : nil }

  private mutating func advance(past obstacle: WiFiObstacle, isOwn: Bool) {
    // No later attempt gets past these.
    if [.junk, .keepsNetwork, .notPermitted].contains(obstacle) { plan = [] }
    attempt += 1
    isGuestReady = peer?.use != .mayLeaveNetwork
    guard method == nil else { return proceed() }
    let isKept = obstacle != .junk && (own.use == .keepsNetwork || peer?.use == .keepsNetwork) && peer != nil
    step = isKept ? .giveUp(.keepsNetwork, isOwn: own.use == .keepsNetwork) : .giveUp(obstacle, isOwn: isOwn)
  }

  private mutating func proceed() {
    switch method {
    case .direct: step = peer?.directAddress.map(Step.pair) ?? .wait
    case .accessPoint where own.use == .mayLeaveNetwork && !mayLeave: step = .ask
    case .accessPoint(isDialer, let channel): step = isGuestReady ? .host(channel) : .wait
    case .accessPoint:
      if mayLeave { outgoing.append(.ready(attempt: attempt)) }
      step = .wait
    case nil: break
    }
  }
}
