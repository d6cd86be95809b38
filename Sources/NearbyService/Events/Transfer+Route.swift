package import Nearby

extension Transfer {
  /// The way by which a transfer's bytes travel.
  public struct Route: Sendable {
    /// A kind of way.
    public struct Via: Hashable, Sendable {
      /// A word for it, as in JSON.
      public let rawValue: String

      /// A network that both devices are on.
      public static let network: Via = Via(rawValue: "network")
    }

    /// The kind of way that it is.
    public let via: Via = .network
    /// Whether the transfer has left another route for this one, with no break.
    public let isMove: Bool
    private let ends: LinkRoute

    package init(_ ends: LinkRoute, isMove: Bool) {
      self.ends = ends
      self.isMove = isMove
    }

    /// The name of this device's network interface. It is looked up when asked for, and nil once it has gone.
    public var interface: String? { ends.interface }
  }

  /// The options of the session of two in which it runs, which report its moves.
  func sessionOptions(within discovery: DiscoveryOptions) -> SessionOptions {
    .ofTwo(within: discovery) { self }
  }

  func reportRoute(in session: Session, to peer: Peer) {
    if let route = session.route(to: peer) { report(.route(Route(route, isMove: false))) }
  }
}

extension SessionOptions {
  /// Options for one link, whose moves are reported by the transfer that it carries at the time.
  static func ofTwo(within discovery: DiscoveryOptions, carrying carried: @escaping @Sendable () -> Transfer?)
    -> SessionOptions
  {
    var options = SessionOptions(maximumPeers: 2)
    options.follow(discovery)
    options.onMove = { ends in
      guard let transfer = carried(), transfer.result == nil else { return }
      transfer.report(.route(Transfer.Route(ends, isMove: true)))
    }
    return options
  }
}
