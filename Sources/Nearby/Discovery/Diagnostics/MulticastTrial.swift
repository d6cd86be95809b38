package import NearbySystem

/// What multicast DNS does on one interface: every responder there is asked for its service types.
package struct MulticastTrial: Sendable {
  package let interface: NetworkInterface
  /// Why port 5353 cannot be used.
  package var problem: NearbyError?
  /// Whether our own query came back. The kernel loops it through this machine's firewall.
  package var heardItself: Bool = false
  /// Whether any other machine was heard, Nearby or not.
  package var heardOthers: Bool = false

  package init(on interface: NetworkInterface) { self.interface = interface }

  /// Tries `interfaces` side by side, until all are known to work or `limit` has passed.
  package static func run(on interfaces: [NetworkInterface], for limit: Duration) async -> [MulticastTrial] {
    let waker = DriverWaker()
    let sockets = interfaces.map { InterfaceSockets(on: $0, waker: waker) }
    var trials = interfaces.map(MulticastTrial.init)
    var queries = Backoff(startingAt: .now)
    let end = ContinuousClock.now + limit
    while true {
      let isQueryDue = queries.fire(at: .now)
      for index in trials.indices { trials[index].advance(on: sockets[index], asking: isQueryDue) }
      let isSettled = trials.allSatisfy { $0.problem != nil || ($0.heardItself && $0.heardOthers) }
      if isSettled || .now >= end || Task.isCancelled { return trials }
      await waker.wait(until: [queries.next, end])
    }
  }

  private mutating func advance(on sockets: InterfaceSockets, asking: Bool) {
    sockets.joinGroup()
    problem = sockets.problem
    if asking {
      sockets.send(.multicast(DNSMessage(asking: [DNSQuestion(name: AnnouncedService.typeList, type: .ptr)])))
    }
    for incoming in sockets.receive() {
      let isOurs = interface.addresses.contains { $0.ip == incoming.source.ip }
      if isOurs { heardItself = true } else { heardOthers = true }
    }
  }
}
