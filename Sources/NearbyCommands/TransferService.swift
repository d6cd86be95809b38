import Nearby

/// What `nearsend` and `nearrecv` agree on in order to find each other.
enum TransferService {
  static let defaultPort: UInt16 = 24816

  static var type: ServiceType {
    get throws { try ServiceType("nearsend") }
  }
}
