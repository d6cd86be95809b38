public import NearbyService

extension ProtocolName {
  /// Quick Share, which Android and Windows have.
  public static let quickShare: ProtocolName = ProtocolName(rawValue: "quickshare")
}

extension TransferProtocol {
  /// The port that a receiver takes if it is free, so that a firewall can name it. Senders learn it from DNS-SD.
  static let quickSharePort: UInt16 = 24821

  /// Sends to, and receives from, Quick Share on the same network. Its devices are always strangers, its PIN is the
  /// transfer's code, and nothing resumes.
  ///
  /// Anyone can take a name there. So a name or a pattern reaches such a device only where this is the first of a
  /// sender's protocols; otherwise the device must be picked from the sender's list.
  public static var quickShare: TransferProtocol {
    var way = TransferProtocol(.quickShare)
    way.makeListener = { try QuickShareListener(context: $0) }
    way.makeSender = { QuickShareSender(context: $0) }
    return way
  }
}
