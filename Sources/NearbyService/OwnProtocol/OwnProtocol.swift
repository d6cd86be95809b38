package import Nearby
import NearbySystem
import NearbyTransfer

extension TransferProtocol {
  /// Our own protocol. A receiver listens on port 24816, or on any free one if that is taken.
  public static var nearby: TransferProtocol { nearby(port: nil) }

  /// Our own protocol, with a receiver on `port`, which must be free.
  public static func nearby(port: UInt16?) -> TransferProtocol {
    var own = TransferProtocol(.nearby)
    own.makeListener = { InvitationListener(port: port, context: $0) }
    own.makeSender = { InvitationSender(context: $0) }
    return own
  }
}

/// What our senders and receivers agree on, above a transfer's own wire format.
package enum OwnProtocol {
  package static let defaultPort: UInt16 = 24816

  /// The fields that a redial adds to the offer in its invitation.
  private enum RedialField: UInt64 { case folderTag = 64 }

  static var serviceType: ServiceType {
    get throws { try ServiceType("nearsend") }
  }

  /// The receivers that are seen within `time`. It needs no identity, so it creates none.
  package static func receivers(within time: Duration, options: DiscoveryOptions) async throws
    -> [DiscoveredPeer]
  {
    try await withBrowser(for: serviceType, options: options) { browser in
      try await Task.sleep(for: time)
      return browser.peers
    }
  }

  /// An invitation's context. `folderTag` names the folder in which the transfer has begun, if it has.
  static func context(offering offer: Offer, folderTag: [UInt8]?) -> [UInt8] {
    offer.invitationContext
      + ByteWriter { if let folderTag { $0.field(RedialField.folderTag, folderTag) } }.bytes
  }

  static func folderTag(in context: [UInt8]) -> [UInt8]? {
    var tag: [UInt8]?
    try? ByteReader.reading(context) { try $0.fields { (_: RedialField, value) in tag = Array(value.rest) } }
    return tag
  }
}

/// A receiver's reasons for which a sender keeps trying.
extension NearbyError.Code {
  /// It is stopping, and may be started again.
  static let shutDown: Self = Self(rawValue: "shut_down")
  /// The transfer began in another receiver's folder.
  static let otherFolder: Self = Self(rawValue: "other_folder")
  /// It remembers the transfer, but has no room for it now.
  static let noRoom: Self = Self(rawValue: "no_room")
}

extension NearbyError {
  static let shutDown: NearbyError = NearbyError(.shutDown, "it was shut down, which cancelled the transfer")

  /// The code that the peer gave with its refusal or cancellation.
  var peerReason: Code? {
    [.declined, .cancelledByPeer].contains(code) ? (cause as? NearbyError)?.code : nil
  }
}
