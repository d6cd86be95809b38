package import Nearby

/// The kinds of our own programs that take requests. Each is announced and listens apart from the other.
package enum Role: CaseIterable, Sendable {
  /// Takes offers and pairings.
  case receiver
  /// Takes fetches.
  case sharer

  package var defaultPort: UInt16 {
    switch self {
    case .receiver: 24816
    case .sharer: 24818
    }
  }

  /// What a user calls it.
  var noun: String { self == .receiver ? "receiver" : "share" }

  var serviceType: ServiceType {
    get throws { try ServiceType(self == .receiver ? "nearsend" : "nearget") }
  }

  /// Those that are seen within `time`, or recognised among `known`. It needs no identity, so it creates none.
  package func devices(within time: Duration, options: DiscoveryOptions, known: KnownDevices) async throws
    -> [RemoteDevice]
  {
    try await withBrowser(for: serviceType, options: options) { browser in
      try await Task.sleep(for: time)
      return known.devices(in: browser)
    }
  }
}
