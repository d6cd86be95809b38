package import Nearby
import NearbySystem

extension Receiver {
  /// Who can reach a receiver, by any protocol. It only ever narrows what the receiver's ``Options`` allow.
  public enum Visibility: String, CaseIterable, Sendable {
    /// Whoever the options let in.
    case everyone
    /// Strangers are declined, and told no name. Only devices that know its ID can recognise its announcements.
    case trusted
    /// Every offer is declined, and the receiver is not announced.
    case off
  }

  /// What can be changed while a receiver runs.
  struct Openness: Sendable {
    var visibility: Visibility = .everyone
    /// Where `everyone` holds. Elsewhere it is as `trusted`.
    var networks: Exposure = .everywhere
    /// How many callers of `expectingPairing` wait.
    var pairingWaiters: Int = 0

    var isOff: Bool { visibility == .off }

    /// Where strangers may make offers.
    var reach: Exposure { visibility == .everyone ? networks : .nowhere }

    /// Where strangers may learn the name. One that is to be paired has to find it.
    var exposure: Exposure { pairingWaiters > 0 && !isOff ? .everywhere : reach }

    /// Whether the request may come in at all, whatever else would let it.
    func welcomes(_ transfer: Transfer, from origin: Exposure.Origin) -> Bool {
      !isOff && (transfer.peer.isTrusted || (transfer.isPairing ? exposure : reach).covers(origin))
    }
  }

  /// Who can reach it now. Narrowing it declines the offers that wait, and lets accepted transfers finish.
  public var visibility: Visibility {
    get { openness.read(\.visibility) }
    set { openness.update { $0.visibility = newValue } }
  }

  /// Sets ``visibility``, and in the same step the networks on which ``Visibility/everyone`` holds.
  package func open(to visibility: Visibility, on networks: Exposure) {
    openness.update { ($0.visibility, $0.networks) = (visibility, networks) }
  }

  package var expectsPairing: Bool { openness.read { $0.pairingWaiters > 0 } }

  /// While `body` runs, a pairing is put to the askers even where strangers are declined.
  package func expectingPairing(while body: () async throws -> Void) async rethrows {
    openness.update { $0.pairingWaiters += 1 }
    defer { openness.update { $0.pairingWaiters -= 1 } }
    try await body()
  }
}

/// For a protocol in which every sender is a stranger.
extension ReceivingContext {
  /// Whether whoever is at `address` may be told the receiver's name.
  package func isVisible(to address: PeerAddress) -> Bool {
    gate.openness.read(\.reach).covers(Exposure.Origin(of: address))
  }

  /// Runs `announce` while strangers should find the receiver, and starts it anew when the networks for that change.
  /// It must keep to the options that it is given, and use a radio only if their `exposure` covers radios.
  /// Returns when the task is cancelled.
  package func whileVisible(_ announce: @escaping @Sendable (DiscoveryOptions) async -> Void) async {
    while options.isVisible, !Task.isCancelled {
      var discovery = options.discovery
      discovery.exposure = gate.openness.read(\.reach)
      await withDiscardingTaskGroup { [discovery] group in
        if discovery.exposure != .nowhere { group.addTask { await announce(discovery) } }
        try? await gate.openness.waitUntil { $0.reach != discovery.exposure }
        group.cancelAll()
      }
    }
  }
}
