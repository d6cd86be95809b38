import Nearby
import NearbyService
import NearbySystem

/// Who may reach a receiver, on which of its networks. It does no I/O and reads no clock.
struct ReachRules: Equatable, Sendable {
  /// A setting that holds for a time, in place of the lasting one.
  struct Interval: Equatable, Sendable {
    let visibility: Receiver.Visibility
    let end: ContinuousClock.Instant
    /// With the networks on which it was set.
    let open: OpenNetworks
  }

  var lasting: Receiver.Visibility = .everyone
  var open: OpenNetworks = OpenNetworks()
  var interval: Interval?
  var joined: [JoinedNetwork] = []

  /// When each network that has no router yet was joined.
  private var newcomers: [Attachment: ContinuousClock.Instant] = [:]

  var visibility: Receiver.Visibility { interval?.visibility ?? lasting }

  /// Whether it is open where its user would say that it is. Beside a network with a router, one without is most
  /// likely that of some containers.
  var isOpenHere: Bool {
    joined.filter { $0.hasRouter || !joined.contains(where: \.hasRouter) }.contains(where: isOpen)
  }

  /// The networks that count as open because they are the first, once they can all be told from others.
  var firstNetworks: [JoinedNetwork]? {
    let isReady =
      newcomers.isEmpty && !joined.contains(where: \.awaitsRouter) && joined.contains { !$0.marks.isEmpty }
    return open.awaitsFirst && lasting == .everyone && isReady ? joined.filter { !$0.marks.isEmpty } : nil
  }

  func isOpen(_ network: JoinedNetwork) -> Bool {
    newcomers[network.attachment] == nil && (interval?.open ?? open).contains(network)
  }

  /// A radio belongs to no network, so it follows those around it. Away from them, it opens only for a time.
  func exposure(besides loopback: Attachment?) -> Exposure {
    let attachments = joined.filter(isOpen).map(\.attachment) + [loopback].compactMap { $0 }
    return .only(Set(attachments), radios: isOpenHere || interval != nil)
  }

  /// Takes the user's word, which is also one on the networks that are joined now.
  mutating func set(_ visibility: Receiver.Visibility, until end: ContinuousClock.Instant?) {
    var networks = open
    networks.set(joined, open: visibility == .everyone)
    interval = end.map { Interval(visibility: visibility, end: $0, open: networks) }
    if end == nil { (lasting, open) = (visibility, networks) }
  }

  /// Takes the networks as they now are, and returns whether all have settled.
  ///
  /// An address comes a moment before its route, and until then a network may look like an open one that has no
  /// router. Without `now`, it is taken as it looks.
  @discardableResult
  mutating func see(_ networks: [JoinedNetwork], at now: ContinuousClock.Instant? = nil) -> Bool {
    let (earlier, waiting) = (joined, newcomers)
    (joined, newcomers) = (networks, [:])
    for (index, network) in networks.enumerated() {
      let before = earlier.first { $0.attachment == network.attachment }
      // The kernel forgets a router that is silent for a moment.
      if network.awaitsRouter, let before, before.hasRouter { joined[index].marks = before.marks }
      guard let now, !network.hasRouter, let since = before == nil ? now : waiting[network.attachment] else {
        continue
      }
      if now < since + FrontEndLimits.routerWait { newcomers[network.attachment] = since }
    }
    return newcomers.isEmpty
  }
}
