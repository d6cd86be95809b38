import NearbySystem

/// Keeps an announcement on the network: through Avahi while that works, else by the built-in responder.
final class AnnouncementDriver: Driver {
  private struct Link {
    let sockets: InterfaceSockets
    var responder: Responder
  }

  private let announcement: Announcement
  private let options: DiscoveryOptions
  private let avahi: AvahiSupervisor
  private lazy var tracker: InterfaceTracker = InterfaceTracker(options: options, bell: announcement.bell)
  private var links: [UInt32: Link] = [:]
  private var published: Service?
  private var hasBeenVisible: Bool = false

  init(for announcement: Announcement, options: DiscoveryOptions) {
    self.announcement = announcement
    self.options = options
    avahi = AvahiSupervisor(backEnd: options.backEnd, bell: announcement.bell)
  }

  func step(at now: ContinuousClock.Instant) -> [ContinuousClock.Instant?] {
    let service = announcement.visibleService
    // An announcement that stays hidden opens nothing.
    hasBeenVisible = hasBeenVisible || service != nil
    guard hasBeenVisible else { return [] }

    if !avahi.hasGivenUp {
      let report = avahi.exchange(AvahiRequest(service: service, interfaces: chosenInterfaces()), at: now)
      if !avahi.hasGivenUp {
        if let published = report.published { announcement.settle(published, problem: nil) }
        if let service, let problem = report.problem { announcement.settle(service, problem: problem) }
        return [avahi.deadline]
      }
    }
    respond(for: service, at: now)
    if let service { announcement.settle(service, problem: builtInProblem) }
    return links.values.map(\.responder.deadline)
  }

  func stop() async {
    for var link in links.values {
      link.responder.publish(nil, at: .now)
      link.responder.poll(at: .now).forEach(link.sockets.send)
    }
    await avahi.stop()
  }

  /// Nil leaves the choice to Avahi.
  private func chosenInterfaces() -> Set<UInt32>? {
    guard !options.interfaces.isEmpty else { return nil }
    _ = tracker.refresh()
    return Set(tracker.interfaces.keys)
  }

  private func respond(for service: Service?, at now: ContinuousClock.Instant) {
    for index in tracker.refresh() { links[index] = nil }
    for (index, interface) in tracker.interfaces {
      let existing = links[index]
      var link =
        existing
        ?? Link(
          sockets: InterfaceSockets(on: interface, bell: announcement.bell),
          responder: Responder(on: interface))
      link.sockets.joinGroup()
      if existing == nil || service != published { link.responder.publish(service, at: now) }
      for reception in link.sockets.receive() { link.responder.receive(reception, at: now) }
      link.responder.poll(at: now).forEach(link.sockets.send)
      links[index] = link
    }
    published = service
  }

  /// Having no link is no problem, as one may come.
  private var builtInProblem: NearbyError? {
    let problems = links.sorted { $0.key < $1.key }.compactMap(\.value.sockets.problem)
    return tracker.problem ?? (problems.count == links.count ? problems.last : nil)
  }
}
