import NearbySystem

/// Keeps a browser's list current: through Avahi while that works, else by the built-in querier.
final class BrowserDriver: DiscoveryDriver {
  /// What runs on one interface.
  private struct InterfaceState {
    let sockets: InterfaceSockets
    var querier: Querier
  }

  private let type: ServiceType
  private let onStart: ((NearbyError?) -> Void)?
  private let show: ([ServiceInstance]) -> Void
  private let waker: DriverWaker
  private let tracker: InterfaceTracker
  private let avahi: AvahiSupervisor
  private var attachments: [UInt32: InterfaceState] = [:]
  /// What the queriers need to know, on any interface.
  private var questions: Set<DNSQuestion>

  /// `onStart` learns whether Avahi was reached, and `show` gets all that every interface shows, at each change.
  init(
    for type: ServiceType, options: DiscoveryOptions, waker: DriverWaker,
    show: @escaping ([ServiceInstance]) -> Void, onStart: ((NearbyError?) -> Void)? = nil
  ) {
    (self.type, self.waker, self.onStart, self.show) = (type, waker, onStart, show)
    tracker = InterfaceTracker(options: options, waker: waker)
    avahi = AvahiSupervisor(backEnd: options.backEnd, waker: waker)
    questions = [DNSQuestion(name: type.domainName, type: .ptr)]
  }

  func step(at now: ContinuousClock.Instant) -> [ContinuousClock.Instant?] {
    var hasNews = followInterfaces(at: now)
    let report = avahi.exchange(AvahiRequest(questions: questions), at: now)
    if report.isConnected || report.problem != nil { onStart?(report.problem) }

    for (index, var attachment) in attachments {
      if avahi.hasGivenUp { attachment.sockets.joinGroup() }
      attachment.querier.rely(onAvahi: avahi.hasGivenUp ? nil : report.records[index, default: []], at: now)
      for incoming in attachment.sockets.receive() { attachment.querier.receive(incoming, at: now) }
      let outcome = attachment.querier.poll(at: now)
      outcome.outgoing.forEach(attachment.sockets.send)
      hasNews = hasNews || outcome.hasNews
      attachments[index] = attachment
    }
    if hasNews { showNews() }
    return attachments.values.map(\.querier.deadline) + [avahi.deadline]
  }

  func stop() async { await avahi.stop() }

  /// Returns whether any interface came, went or changed.
  private func followInterfaces(at now: ContinuousClock.Instant) -> Bool {
    let before = tracker.interfaces
    let changed = tracker.refresh()
    for index in changed {
      let earlier = attachments.removeValue(forKey: index)
      guard let interface = tracker.interfaces[index] else { continue }
      var querier = Querier(for: type, on: interface)
      // A link that was lost may be another network's, which must not be asked for the names of the last.
      if let earlier, before[index]?.linkChanges == interface.linkChanges {
        querier.inherit(from: earlier.querier, at: now)
      }
      attachments[index] = InterfaceState(
        sockets: InterfaceSockets(on: interface, waker: waker), querier: querier)
    }
    return !changed.isEmpty
  }

  private func showNews() {
    let resolutions = attachments.values.map(\.querier.resolution)
    show(resolutions.flatMap(\.instances))
    let needed = Set(resolutions.flatMap(\.questions))
    guard needed != questions else { return }
    questions = needed
    if !avahi.hasGivenUp { waker.wake() }
  }
}
