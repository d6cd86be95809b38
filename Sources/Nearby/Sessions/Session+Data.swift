public import FoundationEssentials

extension Session {
  /// Sends `Data` as one message, as the form that takes bytes does.
  public func send(_ data: some DataProtocol, to peers: [Peer]? = nil, delivery: Message.Delivery = .reliable)
    async throws
  {
    try await send([UInt8](data), to: peers, delivery: delivery)
  }

  /// Invites with `Data` as the context, as the form that takes bytes does.
  @discardableResult
  public func invite(
    _ destination: Destination, context: some DataProtocol, timeout: Duration? = .seconds(30),
    onContact: (Contact) async throws -> Void = { _ in }
  ) async throws -> Peer {
    try await invite(destination, context: [UInt8](context), timeout: timeout, onContact: onContact)
  }

  /// Invites a peer that a browser found, with `Data` as the context.
  @discardableResult
  public func invite(
    _ found: DiscoveredPeer, context: some DataProtocol, timeout: Duration? = .seconds(30),
    onContact: (Contact) async throws -> Void = { _ in }
  ) async throws -> Peer {
    try await invite(found, context: [UInt8](context), timeout: timeout, onContact: onContact)
  }
}
