import NearbySystem

// A loopback address means "the machine of whoever says it", so it is translated as it crosses a link.

extension SessionEndpoints {
  /// What the peer on `link` said of itself, led by the address at which it is known to be.
  func ofPeer(on link: Link) -> SessionEndpoints {
    var endpoints = self
    endpoints.hosts.removeAll(where: \.isLoopback)
    guard var seen = link.address.socketAddress else { return endpoints }
    seen.port = 0
    endpoints.hosts.removeAll { $0.ip == seen.ip }
    endpoints.prefer([seen])
    return endpoints
  }
}

extension MemberProfile {
  var destination: Destination {
    let addresses = endpoints.hosts.compactMap {
      SocketAddress(ip: $0.ip, port: endpoints.port, scope: $0.scope)
    }
    return Destination(addresses.map(PeerAddress.init), id: peer.id, name: peer.name)
  }

  /// The profile as the peer on `link` can use it.
  func told(on link: Link) -> MemberProfile {
    guard !link.isLoopback, let own = link.localIP else { return self }
    var profile = self
    profile.endpoints.hosts = endpoints.hosts.map { $0.isLoopback ? own : $0 }
    return profile
  }

  /// The profile without the addresses that the peer on `link` cannot have meant.
  func heard(on link: Link) -> MemberProfile {
    var profile = self
    if !link.isLoopback { profile.endpoints.hosts.removeAll(where: \.isLoopback) }
    return profile
  }
}
