import NearbySystem

/// Keeps an announcement on the network: through Avahi while that works, else by the built-in responder.
final class AnnouncementDriver: DiscoveryDriver {
  /// What runs on one interface.
  private struct InterfaceState {
    let sockets: InterfaceSockets
    var responder: Responder
  }

  private let wanted: () -> AnnouncedService?
  private let settle: (AnnouncedService, NearbyError?) -> Void
  private let waker: DriverWaker
  private let options: DiscoveryOptions
  private let avahi: AvahiSupervisor
  private lazy var tracker: InterfaceTracker = InterfaceTracker(options: options, waker: waker)
  private var attachments: [UInt32: InterfaceState] = [:]
  private var announced: AnnouncedService?
  private var hasBeenVisible: Bool = false

  /// `wanted` says what to announce now, and `settle` learns when that has been done, or why it cannot be.
  init(
    options: DiscoveryOptions, waker: DriverWaker, wanted: @escaping () -> AnnouncedService?,
    settle: @escaping (AnnouncedService, NearbyError?) -> Void
  ) {
    (self.wanted, self.settle, self.waker) = (wanted, settle, waker)
    self.options = options
    avahi = AvahiSupervisor(backEnd: options.backEnd, waker: waker)
  }

  func step(at now: ContinuousClock.Instant) -> [ContinuousClock.Instant?] {
    let service = wanted()
    // An announcement that stays hidden opens nothing.
    hasBeenVisible = hasBeenVisible || service != nil
    guard hasBeenVisible else { return [] }

    if !avahi.hasGivenUp {
      let report = avahi.exchange(AvahiRequest(service: service, interfaces: chosenInterfaces()), at: now)
      if !avahi.hasGivenUp {
        if let announced = report.announced { settle(announced, nil) }
        if let service, let problem = report.problem { settle(service, problem) }
        return [avahi.deadline]
      }
    }
    respond(for: service, at: now)
    if let service { settle(service, builtInProblem) }
    return attachments.values.map(\.responder.deadline)
  }

  func stop() async {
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

  private func respond(for service: AnnouncedService?, at now: ContinuousClock.Instant) {
    for index in tracker.refresh() { attachments[index] = nil }
    for (index, interface) in tracker.interfaces {
      let existing = attachments[index]
      var attachment =
        existing
        ?? InterfaceState(
          sockets: InterfaceSockets(on: interface, waker: waker),
          responder: Responder(on: interface))
      attachment.sockets.joinGroup()
      if existing == nil || service != announced { attachment.responder.announce(service, at: now) }
      for incoming in attachment.sockets.receive() { attachment.responder.receive(incoming, at: now) }
      attachment.responder.poll(at: now).forEach(attachment.sockets.send)
      attachments[index] = attachment
    }
    announced = service
  }

  /// Having no link is no problem, as one may come.
  private var builtInProblem: NearbyError? {
    let problems = attachments.sorted { $0.key < $1.key }.compactMap(\.value.sockets.problem)
    return tracker.problem ?? (problems.count == attachments.count ? problems.last : nil)
  }
}
