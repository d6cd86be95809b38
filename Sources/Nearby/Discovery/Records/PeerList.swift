import NearbySystem

/// Merges sightings from every interface into one entry for each peer.
struct PeerList: Sendable {
  /// Ordered by name.
  private(set) var peers: [DiscoveredPeer] = []

  private let excluded: Peer?
  /// The revisions of peers that were killed, until their records expire.
  private var replaced: [Peer: UInt64] = [:]

  init(excluding excluded: Peer?) { self.excluded = excluded }

  mutating func update(from sightings: [Sighting]) {
    var entries: [(found: DiscoveredPeer, revision: UInt64)] = []
    for (peer, sightings) in Dictionary(grouping: sightings, by: \.txt.peer) {
      guard let txt = sightings.map(\.txt).max(by: { $0.revision < $1.revision }) else { continue }
      let addresses = Self.ranking(sightings.map { ($0.addresses, $0.interface) })
      let found = DiscoveredPeer(peer: txt.peer, info: txt.info, addresses: addresses)
      entries.append((found, txt.revision))
      if replaced[peer] != txt.revision { replaced[peer] = nil }
    }
    let sighted = Set(entries.map(\.found.peer))
    replaced = replaced.filter { sighted.contains($0.key) }

    // Two programs cannot hold one port, so the earlier one was killed before it could say goodbye.
    var holders: Set<Endpoint> = []
    for (found, revision) in entries.sorted(by: { $0.revision > $1.revision }) {
      let endpoints = found.addresses.map { Endpoint(id: found.peer.id, address: $0) }
      if !holders.isDisjoint(with: endpoints) { replaced[found.peer] = revision }
      holders.formUnion(endpoints)
    }
    peers = entries.map(\.found)
      .filter { $0.peer != excluded && replaced[$0.peer] == nil }
      .sorted { ($0.peer.name, $0.peer) < ($1.peer.name, $1.peer) }
  }

  private struct Endpoint: Hashable {
    let id: DeviceID
    let address: PeerAddress
  }

  /// How likely an address is to answer, and to do so fast. The best comes first.
  private enum AddressRank: Comparable {
    case loopback, localIPv4, localIPv6, linkLocal, routed

    init(of address: SocketAddress, on interface: NetworkInterface) {
      if address.isLoopback {
        self = .loopback
      } else if address.isLinkLocal {
        self = .linkLocal
      } else if interface.isOnLink(address) {
        self = address.family == .ipv4 ? .localIPv4 : .localIPv6
      } else {
        self = .routed
      }
    }
  }

  /// In an order that depends only on the set, so that an unchanged peer compares equal.
  static func ranking(_ sightings: [(addresses: [SocketAddress], interface: NetworkInterface)])
    -> [PeerAddress]
  {
    var ranks: [SocketAddress: AddressRank] = [:]
    for sighting in sightings {
      for address in sighting.addresses {
        let rank = AddressRank(of: address, on: sighting.interface)
        ranks[address] = min(rank, ranks[address] ?? rank)
      }
    }
    let ranked = ranks.sorted { left, right in
      if left.value != right.value { return left.value < right.value }
      if left.key.family != right.key.family { return left.key.family == .ipv4 }
      if left.key.ip != right.key.ip { return left.key.ip.lexicographicallyPrecedes(right.key.ip) }
      return (left.key.scope, left.key.port) < (right.key.scope, right.key.port)
    }
    return ranked.prefix(DiscoveryLimits.addressesPerPeer).map { PeerAddress($0.key) }
  }
}
