import Nearby
import NearbySystem
import NearbyTransfer

extension Transfer {
  /// What a transfer's bytes travel over.
  public struct Route: Sendable {
    /// A kind of route.
    public struct Via: Hashable, Sendable {
      /// A word for it, as in JSON.
      public let rawValue: String

      /// A network that both devices are on.
      public static let network: Via = Via(rawValue: "network")
      /// Bluetooth LE.
      public static let bluetooth: Via = Via(rawValue: "bluetooth")
      /// A Wi-Fi link that the two devices have raised between themselves.
      public static let directWiFi: Via = Via(rawValue: "direct-wifi")
    }

    /// The kind of route that it is.
    public let via: Via
    /// Whether the transfer has left another route for this one, with no break.
    public let isMove: Bool
    private let ends: LinkRoute

    init(_ ends: LinkRoute, among media: [Medium], isMove: Bool) {
      via = ends.via(among: media).map(Via.init) ?? .network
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
    if let route = session.route(to: peer) {
      report(.route(Route(route, among: session.media, isMove: false)))
    }
  }

  fileprivate var remainingBytes: UInt64? { kind.offer?.byteCount.map { $0 - min($0, furthest) } }

  fileprivate func forecast(at rate: Double) -> String {
    let speed = NumberText.bytes(rate) + "/s"
    guard let remainingBytes, rate >= 1 else { return "Bluetooth carries \(speed)" }
    let minutes = max(1, (Double(remainingBytes) / rate / 60).rounded())
    let time =
      minutes < 120 ? NumberText.count(Int(minutes), "minute") : NumberText.count(Int(minutes / 60), "hour")
    return "over Bluetooth, at \(speed), the rest will take about \(time)"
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
      transfer.report(.route(Transfer.Route(ends, among: discovery.media, isMove: true)))
    }
    options.remainingBytes = { carried()?.remainingBytes }
    options.onStayingSlow = { advice, rate in
      guard let transfer = carried(), transfer.result == nil else { return }
      transfer.report(.notice("\(transfer.forecast(at: rate)); \(advice)"))
    }
    return options
  }
}
