import NearbySystem

/// What avahi-daemon does when it is asked to announce.
package enum AvahiTrial: Equatable, Sendable {
  case absent
  case works
  case fails(reason: String)

  /// Announces `peer` for a moment, under a service type for which nobody looks.
  package static func run(as peer: Peer) async -> AvahiTrial {
    guard AvahiSupervisor.daemonSeemsToRun else { return .absent }
    do {
      return try await withAnnouncements(
        of: peer, serviceType: ServiceType("nearby-trial"), ports: [0],
        options: DiscoveryOptions(backEnd: .avahi)
      ) { _ in .works }
    } catch {
      return .fails(reason: "\(error)")
    }
  }
}
