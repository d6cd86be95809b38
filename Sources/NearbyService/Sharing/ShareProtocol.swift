import Nearby
import NearbySystem
import NearbyTransfer

/// What sharers and fetchers agree on, above the request and the transfer.
package enum ShareProtocol {
  package static let defaultPort: UInt16 = 24818

  /// An offer's field `intent` alone, with a value for which a receiver refuses it.
  static let invitationContext: [UInt8] = [10, 1, 65]
  /// The same with the empty field 27, by which a fetcher says that nobody is to be asked about it.
  static let unaskedInvitationContext: [UInt8] = invitationContext + [27, 0]

  static var serviceType: ServiceType {
    get throws { try ServiceType("nearget") }
  }
}

/// How a ``Fetcher`` finds sharers, by the resolver that finds receivers.
struct SharerDiscovery: ProtocolSender {
  let context: SendingContext

  var title: String { "Nearby" }
  var defaultPort: UInt16 { ShareProtocol.defaultPort }
  var abilities: ProtocolAbilities { [] }
  var namesakeWait: ClosedRange<Duration> { ServiceLimits.namesakeWait }

  func discover(_ show: @escaping @Sendable ([RemoteDevice]) -> Void) async throws {
    try await context.browse(for: ShareProtocol.serviceType, show)
  }

  func send(_ job: SendJob, by dial: Dial) throws -> TransferSummary {
    throw NearbyError(.invalidArgument, "a sharer takes no files")
  }
}
