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

  /// The name of the interface at this end. Asking costs system calls.
  package var interface: String? { (try? NetworkInterface.all())?.first(where: starts)?.name }

  func starts(at interface: NetworkInterface) -> Bool {
    interface.addresses.contains { $0.ip == localIP?.ip && $0.scope == localIP?.scope }
  }
}
