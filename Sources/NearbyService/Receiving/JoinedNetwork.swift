package import Nearby
package import NearbySystem

/// A network that this machine is on, and what tells it from others.
package struct JoinedNetwork: Equatable, Sendable {
  package let interface: String
  package let attachment: Attachment
  package let hasRouter: Bool
  /// Any one of them identifies it: a subnet with its router's hardware address, or with the interface's name where
  /// there is no router. It has none while its router has not answered, or with link-local addresses alone.
  package var marks: [String]

  package init(_ interface: NetworkInterface, routers all: [Router]) {
    let routers =
      interface.flags.contains(.noNeighbours) ? [] : all.filter { $0.interface == interface.index }
    (self.interface, attachment, hasRouter) = (interface.name, Attachment(interface), !routers.isEmpty)
    let marks = interface.subnets.filter { !$0.address.isLinkLocal }.flatMap { subnet -> [String] in
      let hardware = routers.filter { $0.address.family == subnet.address.family }.compactMap(
        \.hardwareAddress)
      return (routers.isEmpty ? [interface.name] : hardware.map(\.hex)).map {
        "\(subnet.prefix)@\($0)".lowercased()
      }
    }
    self.marks = Set(marks).sorted()
  }

  /// Those that it is on now. A machine whose interfaces cannot be listed is on none.
  package static func all(hailing hails: Bool) -> [JoinedNetwork] {
    guard let interfaces = try? NetworkInterface.all(), let routers = try? Router.all() else { return [] }
    for router in routers where hails && router.hardwareAddress == nil { router.hail() }
    return interfaces.filter {
      $0.flags.contains(.running) && !$0.flags.contains(.loopback) && !$0.subnets.isEmpty
        && !($0.isPort && $0.addresses.allSatisfy(\.isLinkLocal))
    }.map { JoinedNetwork($0, routers: routers) }
  }

  /// The same, once their routers have had a moment to answer.
  package static func identified() async -> [JoinedNetwork] {
    let deadline = ContinuousClock.now + ServiceLimits.routerAnswer
    var networks = all(hailing: true)
    while networks.contains(where: \.awaitsRouter), .now < deadline,
      (try? await Task.sleep(for: .milliseconds(10))) != nil
    {
      networks = all(hailing: false)
    }
    return networks
  }

  package var awaitsRouter: Bool { hasRouter && marks.isEmpty }
}

extension NetworkInterface.Subnet {
  /// `192.168.1.0/24`.
  fileprivate var prefix: String {
    let ip = address.ip.enumerated().map { index, byte in
      byte & ~(0xFF >> max(0, prefixLength - index * 8))
    }
    return "\(SocketAddress(ip: ip, port: 0)?.host ?? "")/\(prefixLength)"
  }
}

/// The networks on which a user wants to be visible to everyone. It does no I/O.
package struct OpenNetworks: Equatable, Sendable {
  /// Oldest first.
  private(set) var marks: [String] = []
  /// Whether nothing has been said of any network, so that the first counts as open.
  package private(set) var awaitsFirst: Bool = true
  /// Networks that have no mark, which stay open until they are left. They are never stored.
  private var unmarked: Set<Attachment> = []

  package init() {}

  package func contains(_ network: JoinedNetwork) -> Bool {
    network.marks.contains(where: marks.contains)
      || (network.marks.isEmpty && unmarked.contains(network.attachment))
  }

  package mutating func set(_ networks: [JoinedNetwork], open isOpen: Bool) {
    let theirs = networks.flatMap(\.marks)
    marks.removeAll(where: theirs.contains)
    unmarked = isOpen ? Set(networks.filter(\.marks.isEmpty).map(\.attachment)) : []
    if !theirs.isEmpty { open(isOpen ? theirs : []) }
  }

  mutating func open(_ added: [String]) {
    marks = (marks.filter { !added.contains($0) } + added).suffix(ServiceLimits.openNetworks)
    awaitsFirst = false
  }
}
