import NearbySystem

/// Keeps a browser's list current: through Avahi while that works, else by the built-in querier.
final class BrowserDriver: Driver {
  private struct Link {
    let sockets: InterfaceSockets
    var querier: Querier
  }

  private let browser: Browser
  private let tracker: InterfaceTracker
  private let avahi: AvahiSupervisor
  private var links: [UInt32: Link] = [:]
  private var list: PeerList
  /// What the queriers need to know, on any interface.
  private var questions: Set<DNSQuestion>

  init(for browser: Browser, excluding excluded: Peer?, options: DiscoveryOptions) {
    self.browser = browser
    tracker = InterfaceTracker(options: options, bell: browser.bell)
    avahi = AvahiSupervisor(backEnd: options.backEnd, bell: browser.bell)
    list = PeerList(excluding: excluded)
    questions = [DNSQuestion(name: browser.serviceType.domainName, type: .ptr)]
  }

  func step(at now: ContinuousClock.Instant) -> [ContinuousClock.Instant?] {
    var hasNews = followInterfaces(at: now)
    let report = avahi.exchange(AvahiRequest(questions: questions), at: now)
    if report.isConnected || report.problem != nil { browser.started.succeed(report.problem) }

    for (index, var link) in links {
      if avahi.hasGivenUp { link.sockets.joinGroup() }
      link.querier.rely(onAvahi: avahi.hasGivenUp ? nil : report.records[index, default: []], at: now)
      for reception in link.sockets.receive() { link.querier.receive(reception, at: now) }
      let outcome = link.querier.poll(at: now)
      outcome.transmissions.forEach(link.sockets.send)
      hasNews = hasNews || outcome.hasNews
      links[index] = link
    }
    if hasNews { publish() }
    return links.values.map(\.querier.deadline) + [avahi.deadline]
  }

  func stop() async { await avahi.stop() }

  /// Returns whether any interface came, went or changed.
  private func followInterfaces(at now: ContinuousClock.Instant) -> Bool {
    let changed = tracker.refresh()
    for index in changed {
      let earlier = links.removeValue(forKey: index)
      guard let interface = tracker.interfaces[index] else { continue }
      var querier = Querier(for: browser.serviceType, on: interface)
      if let earlier { querier.inherit(from: earlier.querier, at: now) }
      links[index] = Link(sockets: InterfaceSockets(on: interface, bell: browser.bell), querier: querier)
    }
    return !changed.isEmpty
  }

  private func publish() {
    let resolutions = links.values.map(\.querier.resolution)
    list.update(from: resolutions.flatMap(\.sightings))
    browser.show(list.peers)
    let needed = Set(resolutions.flatMap(\.questions))
    guard needed != questions else { return }
    questions = needed
    if !avahi.hasGivenUp { browser.bell.ring() }
  }
}
