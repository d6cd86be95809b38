import NearbyTransfer

extension Sender {
  /// Which recipients of one send pass it on to each other, and so learn each other's names, IDs and addresses.
  public enum PassingOn: Sendable {
    /// None: the sender's link carries a copy for each.
    case never
    /// Those that were found as a group, by a pattern or as all that are nearby.
    case inGroups
    /// All of them.
    case always

    func includes(_ recipient: Recipient) -> Bool {
      if case .member = recipient.kind { self != .never } else { self == .always && recipient.mayAnswer }
    }
  }

  /// The room of each of `recipients`, if it is in one.
  func relays(for recipients: [Recipient], of source: Source, options: OutgoingTransfer.Options) throws
    -> [RelayHost?]
  {
    let included = recipients.map(context.options.passingOn.includes)
    let host = try RelayHost(for: source, options: options, recipientCount: included.count { $0 })
    return included.map { $0 ? host : nil }
  }
}
