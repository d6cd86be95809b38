import NearbySystem

/// The addresses that lead from one interface of this machine to one of the peer's. Any of them will do.
struct CandidatePath: Hashable {
  let addresses: [PeerAddress]

  /// The paths that the peer's hints suggest, with only those of its addresses that are on a link of ours.
  ///
  /// - Parameter present: A route whose path is left out.
  static func all(
    from interfaces: [NetworkInterface], to hints: PathHints, ports: [UInt16], besides present: LinkRoute?
  ) -> [CandidatePath] {
    let own = Set(interfaces.flatMap(\.addresses).map(\.ip))
    var (likely, unlikely, seen): ([CandidatePath], [CandidatePath], Set<CandidatePath>) = ([], [], [])
    var inUse: CandidatePath?
    for interface in interfaces {
      for hosts in hints.interfaces {
        let near = hosts.filter { host in
          (interface.flags.contains(.loopback) || (!host.isLoopback && !own.contains(host.ip)))
            && interface.subnets.contains { $0.contains(host) }
        }
        // A link-local address goes first, as it alone holds both ends to these two interfaces.
        let ordered = near.filter(\.isLinkLocal) + near.filter { !$0.isLinkLocal }
        let path = CandidatePath(
          addresses: ports.flatMap { port in
            ordered.compactMap { SocketAddress(ip: $0.ip, port: port, scope: interface.index) }
          }.map(PeerAddress.init))
        if let present, present.starts(at: interface),
          hosts.contains(where: { $0.ip == present.remote.socketAddress?.ip })
        {
          inUse = path
        }
        guard !path.addresses.isEmpty, seen.insert(path).inserted else { continue }
        // Every interface has the link-local network, so sharing that alone says little.
        if near.allSatisfy(\.isLinkLocal) { unlikely.append(path) } else { likely.append(path) }
      }
    }
    return Array((likely + unlikely).filter { $0 != inUse }.prefix(Limits.candidatePaths))
  }
}

extension PathHints {
  init(port: UInt16, of interfaces: [NetworkInterface]) {
    self.port = port
    self.interfaces = interfaces.prefix(Limits.hintedInterfaces).map { interface in
      let all = interface.addresses
      return Array(
        (all.filter(\.isLinkLocal) + all.filter { !$0.isLinkLocal }).prefix(Limits.hintsPerInterface))
    }
  }
}
