import NearbySystem

/// Keeps an announcement on the network: through Avahi while that works, else by the built-in responder.
final class AnnouncementDriver: DiscoveryDriver {
  /// What to announce now.
  struct Presence {
    /// Nil while it is hidden.
    var service: AnnouncedService?
    /// Where the service is announced as it is. Elsewhere it is veiled.
    var exposure: Exposure = .everywhere
  }

  /// What runs on one interface.
  private struct InterfaceState {
    let sockets: InterfaceSockets
    var responder: Responder
    var announced: AnnouncedService?
    /// Each network sees tokens of its own.
    var veil: (service: AnnouncedService?, end: ContinuousClock.Instant)?
  }

  private let wanted: () -> Presence
  private let settle: (AnnouncedService, NearbyError?) -> Void
  private let waker: DriverWaker
  private let options: DiscoveryOptions
  private let avahi: AvahiSupervisor
  private lazy var tracker: InterfaceTracker = InterfaceTracker(options: options, waker: waker)
  private var attachments: [UInt32: InterfaceState] = [:]
  private var hasBeenVisible: Bool = false

  /// `wanted` says what to announce now, and `settle` learns when that has been done, or why it cannot be.
  init(
    options: DiscoveryOptions, waker: DriverWaker, wanted: @escaping () -> Presence,
    settle: @escaping (AnnouncedService, NearbyError?) -> Void
  ) {
    (self.wanted, self.settle, self.waker) = (wanted, settle, waker)
    self.options = options
    avahi = AvahiSupervisor(backEnd: options.backEnd, waker: waker)
  }

  func step(at now: ContinuousClock.Instant) -> [ContinuousClock.Instant?] {
    let presence = wanted()
    let service = presence.service
    // An announcement that stays hidden opens nothing.
    hasBeenVisible = hasBeenVisible || service != nil
    guard hasBeenVisible else { return [] }

    // The daemon would add the host's name, and repeat all on a new network before it could be stopped.
    if presence.exposure != .everywhere || options.exposure != .everywhere { avahi.giveUp() }
    if !avahi.hasGivenUp {
      let report = avahi.exchange(AvahiRequest(service: service, interfaces: chosenInterfaces()), at: now)
      if !avahi.hasGivenUp {
        if let announced = report.announced { settle(announced, nil) }
        if let service, let problem = report.problem { settle(service, problem) }
        return [avahi.deadline]
      }
    }
    respond(for: presence, at: now)
    if let service { settle(service, builtInProblem) }
    return attachments.values.flatMap { [$0.responder.deadline, $0.veil?.end] }
  }

  func stop() async {
    // A goodbye holds the name, which a network that has just been joined must not hear.
    if !attachments.isEmpty { for index in tracker.refresh() { attachments[index] = nil } }
    for var attachment in attachments.values {
      attachment.responder.announce(nil, at: .now)
      attachment.responder.poll(at: .now).forEach(attachment.sockets.send)
    }
    await avahi.stop()
  }

  /// Nil leaves the choice to Avahi.
  private func chosenInterfaces() -> Set<UInt32>? {
    guard !options.interfaces.isEmpty else { return nil }
    _ = tracker.refresh()
    return Set(tracker.interfaces.keys)
  }

  private func respond(for presence: Presence, at now: ContinuousClock.Instant) {
    for index in tracker.refresh() { attachments[index] = nil }
    for (index, interface) in tracker.interfaces {
      var attachment =
        attachments[index]
        ?? InterfaceState(
          sockets: InterfaceSockets(on: interface, waker: waker),
          responder: Responder(on: interface))
      attachment.sockets.joinGroup()
      if let service = presence.service, !presence.exposure.covers(interface) {
        if attachment.veil?.end ?? now <= now {
          attachment.veil = (service.veiled(), now + DiscoveryLimits.tokenLifetime)
        }
      } else {
        attachment.veil = nil
      }
      let service = if let veil = attachment.veil { veil.service } else { presence.service }
      if exchange(&attachment.announced, with: service) != service {
        attachment.responder.announce(service, at: now)
      }
      for incoming in attachment.sockets.receive() { attachment.responder.receive(incoming, at: now) }
      attachment.responder.poll(at: now).forEach(attachment.sockets.send)
      attachments[index] = attachment
    }
  }

  /// Having no link is no problem, as one may come.
  private var builtInProblem: NearbyError? {
    let problems = attachments.sorted { $0.key < $1.key }.compactMap(\.value.sockets.problem)
    return tracker.problem ?? (problems.count == attachments.count ? problems.last : nil)
  }
}
