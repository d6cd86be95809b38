import NearbySystem

/// The two ends of the pipe that a link is on.
package struct LinkRoute: Hashable, Sendable {
  package let remote: PeerAddress
  /// Nil on a medium without IP.
  let localIP: SocketAddress?

  init(remote: PeerAddress, localIP: SocketAddress?) {
    self.remote = remote
    self.localIP = localIP
  }

  init(of pipe: any BytePipe) { self.init(remote: pipe.remoteAddress, localIP: pipe.localIP) }

  /// Whether it is on a medium without IP, which any IP path beats.
  var isSlow: Bool { remote.socketAddress == nil }

  /// The name of its medium or of the maker that raised it, or nil on an ordinary network.
  package func via(among media: [Medium]) -> String? { isSlow ? remote.medium : maker(among: media)?.name }

  func maker(among media: [Medium]) -> (any PathMaker)? {
    isSlow ? nil : media.compactMap(\.pathMaker).first { interface.map($0.hasRaised) == true }
  }

  /// The name of the interface at this end. Asking costs system calls.
  package var interface: String? { (try? NetworkInterface.all())?.first(where: starts)?.name }

  func starts(at interface: NetworkInterface) -> Bool {
    interface.addresses.contains { $0.ip == localIP?.ip && $0.scope == localIP?.scope }
  }
}
