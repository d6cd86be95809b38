import NearbySystem

// A loopback address means "the machine of whoever says it", so it is translated as it crosses a link.

extension Reach {
  /// What the peer on `link` said of itself, led by the address at which it is known to be.
  func ofPeer(on link: Link) -> Reach {
    var reach = self
    var seen = link.address
    seen.port = 0
    reach.hosts.removeAll { $0.isLoopback || $0.ip == seen.ip }
    reach.prefer([seen])
    return reach
  }
}

extension MemberCard {
  var destination: Destination {
    let addresses = reach.hosts.compactMap { SocketAddress(ip: $0.ip, port: reach.port, scope: $0.scope) }
    return Destination(addresses.map(PeerAddress.init), id: peer.id, name: peer.name)
  }

  /// The card as the peer on `link` can use it.
  func told(on link: Link) -> MemberCard {
    guard !link.address.isLoopback, let own = link.localAddress else { return self }
    var card = self
    card.reach.hosts = reach.hosts.map { $0.isLoopback ? own : $0 }
    return card
  }

  /// The card without the addresses that the peer on `link` cannot have meant.
  func heard(on link: Link) -> MemberCard {
    var card = self
    if !link.address.isLoopback { card.reach.hosts.removeAll(where: \.isLoopback) }
    return card
  }
}
