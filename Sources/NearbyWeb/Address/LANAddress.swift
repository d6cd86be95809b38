import Nearby
import NearbySystem

/// Finds the address at which a phone in the same room can reach this machine.
enum LANAddress {
  /// How container, virtual-machine and VPN tools name their interfaces.
  private static let virtualPrefixes: [String] = [
    "docker", "podman", "cni", "flannel", "cali", "cilium", "kube", "veth", "virbr", "vnet", "lxcbr", "lxdbr",
    "incusbr", "mpqemubr", "waydroid", "vmnet", "vboxnet", "tun", "tap", "wg", "tailscale", "zt", "ham",
  ]

  /// The best address on the interfaces in `names`, or on any LAN if there are none. Without a LAN it is
  /// the loopback address.
  ///
  /// - Throws: `invalidArgument` when none of `names` has an address that a browser can use.
  static func find(on names: [String]) throws -> SocketAddress {
    let routed = (try? NetworkInterface.withDefaultRoutes()) ?? []
    if let address = choose(from: try NetworkInterface.all(), named: names, routed: routed) { return address }
    guard names.isEmpty else {
      throw NearbyError(
        .invalidArgument,
        "\(names.joined(separator: ", ")): no such interface is up with an address that a browser can use; see 'ip address'"
      )
    }
    throw NearbyError(
      .unreachable, "this machine has no network address; connect it to the visitor's network")
  }

  /// `routed` holds the indices of the interfaces that have a default route, the favourite first.
  static func choose(from interfaces: [NetworkInterface], named names: [String], routed: [UInt32])
    -> SocketAddress?
  {
    var candidates: [(rank: [Int], address: SocketAddress)] = []
    for interface in interfaces where interface.flags.isSuperset(of: [.up, .running]) {
      guard names.isEmpty ? !isVirtual(interface) : names.contains(interface.name) else { continue }
      let isLoopback = interface.flags.contains(.loopback)
      // No browser takes the zone that a link-local IPv6 address needs.
      for address in interface.addresses where address.family == .ipv4 || !address.isLinkLocal {
        let route = routed.firstIndex(of: interface.index) ?? routed.count
        candidates.append(([isLoopback ? 1 : 0, reach(of: address), route], address))
      }
    }
    return candidates.min { $0.rank.lexicographicallyPrecedes($1.rank) }?.address
  }

  private static func isVirtual(_ interface: NetworkInterface) -> Bool {
    // Docker's own networks are `br-` and twelve digits, whereas `br0` and `br-lan` are often the LAN.
    let isDockerNetwork =
      interface.name.hasPrefix("br-") && [UInt8](hex: interface.name.dropFirst(3))?.count == 6
    return isDockerNetwork || virtualPrefixes.contains(where: interface.name.hasPrefix)
      || !interface.flags.isDisjoint(with: [.pointToPoint, .noNeighbours])
  }

  /// Lower is likelier to be the LAN: private IPv4, other IPv4, IPv6, and last a self-assigned address.
  private static func reach(of address: SocketAddress) -> Int {
    guard address.family == .ipv4 else { return 2 }
    if address.isLinkLocal { return 3 }
    let (first, second) = (address.ip[0], address.ip[1])
    return first == 10 || (first == 172 && second & 0xF0 == 16) || (first == 192 && second == 168) ? 0 : 1
  }
}
