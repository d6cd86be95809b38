public import Nearby
import NearbySystem

/// Whether peers that met over Bluetooth may raise a Wi-Fi link of their own, when they have much to send.
///
/// It is raised through NetworkManager, after the invitation is accepted, and goes with the link or the process.
/// Each end's own choice governs its own network.
public struct DirectWiFi: Sendable {
  /// Whether this machine may leave the Wi-Fi network of that name, to reach that peer. Cancelled if it is too late.
  public typealias Question = @Sendable (_ network: String, _ peer: Peer) async -> Bool

  /// Raises a link wherever that drops no connection.
  public static let automatic: DirectWiFi = DirectWiFi(isOn: true, mayLeave: nil)
  /// Also leaves the present network, if nothing else works, and returns to it afterwards.
  public static let always: DirectWiFi = asking { _, _ in true }
  /// Stays on Bluetooth.
  public static let never: DirectWiFi = DirectWiFi(isOn: false, mayLeave: nil)

  /// Leaves the present network if nothing else works and `mayLeave` agrees.
  public static func asking(_ mayLeave: @escaping Question) -> DirectWiFi {
    DirectWiFi(isOn: true, mayLeave: mayLeave)
  }

  let isOn: Bool
  let mayLeave: Question?
  /// How a user of this program lets a machine leave its network.
  package var leavingHint: String?
}

extension DirectWiFi: PathMaker {
  package var name: String { "direct-wifi" }

  package func hasRaised(_ interface: String) -> Bool { RaisedLinks.contains(interface) }

  package func raisePath(in round: PathRound) async throws -> String {
    let (obstacle, isOwn) = try await NegotiationDriver(of: round, under: self).run()
    let hint = obstacle == .keepsNetwork ? leavingHint.map { " (\($0))" } : nil
    return "a shared network or a cable would be faster, and so would direct Wi-Fi, but "
      + obstacle.description(of: isOwn ? "this machine" : round.peer.name) + (hint ?? "")
  }
}

extension DiscoveryOptions {
  /// When a link over Bluetooth may move to direct Wi-Fi. It has no effect without ``usesRadio``.
  public var directWiFi: DirectWiFi {
    get { media.directWiFi }
    set { media.directWiFi = newValue }
  }
}

extension SessionOptions {
  /// When a link over Bluetooth may move to direct Wi-Fi. It has no effect without ``usesRadio``.
  public var directWiFi: DirectWiFi {
    get { media.directWiFi }
    set { media.directWiFi = newValue }
  }
}

extension [Medium] {
  fileprivate var directWiFi: DirectWiFi {
    get { first?.pathMaker as? DirectWiFi ?? .automatic }
    set { for index in indices { self[index].pathMaker = newValue } }
  }
}
