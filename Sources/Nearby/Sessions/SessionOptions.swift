/// How large a session may grow, whom it admits and which ports it opens.
public struct SessionOptions: Sendable {
  /// The most members, the local peer included: 2 to 256. A peer that would pass it gets `sessionFull`.
  public var maximumPeers: Int

  /// Whether to open a UDP port for ``Message/Delivery/unreliable`` messages.
  public var allowsUnreliableMessages: Bool

  /// Whether a session of two mends a lost link by itself and can be suspended, as larger ones always do.
  ///
  /// That takes a TCP port on each side, which a session of two otherwise opens only for a link to move by.
  public var reconnectsPair: Bool

  /// Decides whether a peer may be a member, once it has proven its identity and before it can send.
  ///
  /// It is asked for every link, also of peers that another member brought in, so it may be asked about a
  /// peer more than once. The peer waits about ten seconds for the answer.
  public var admits: @Sendable (Peer) async -> Bool

  /// Where the session dials those it invites. Members that were introduced are dialled over IP alone.
  package var media: [Medium] = [.ip]

  /// The interfaces whose addresses members are told, and to which links may move. Empty is any.
  package var interfaces: [String] = []

  /// Learns where a link has moved to, mostly on the poller's thread.
  package var onMove: @Sendable (LinkRoute) -> Void = { _ in }

  /// How much the program has left to send, if it knows. No path is raised for little.
  package var remainingBytes: @Sendable () -> UInt64? = { nil }

  /// Learns, once for each link, that it has much to carry and must stay on a slow medium.
  package var onStayingSlow: @Sendable (_ advice: String, _ bytesPerSecond: Double) -> Void = { _, _ in }

  /// Makes options. By default a session takes up to 32 members and admits whoever a member brings in.
  public init(
    maximumPeers: Int = 32, allowsUnreliableMessages: Bool = false, reconnectsPair: Bool = false,
    admits: @escaping @Sendable (Peer) async -> Bool = { _ in true }
  ) {
    self.maximumPeers = maximumPeers
    self.allowsUnreliableMessages = allowsUnreliableMessages
    self.reconnectsPair = reconnectsPair
    self.admits = admits
  }

  /// Has the session use the interfaces and media on which its peers are found.
  package mutating func follow(_ discovery: DiscoveryOptions) {
    (interfaces, media) = (discovery.interfaces, discovery.media)
  }

  var listens: Bool { maximumPeers > 2 || reconnectsPair }
}
