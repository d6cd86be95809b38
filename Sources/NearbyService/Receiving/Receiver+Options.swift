public import Nearby
public import NearbyTransfer

extension Receiver {
  /// What to do with an offer from a device that is not trusted.
  public enum StrangerPolicy: Sendable {
    /// Put it to whoever can be asked, and decline it if nobody can.
    case ask
    /// Take it.
    case accept
    /// Decline it.
    case decline
  }

  /// Whom a receiver lets in, how it is found, and how it saves.
  public struct Options: Sendable {
    /// The ways in.
    public var protocols: [TransferProtocol] = [.nearby]
    /// Whether senders can find it. A hidden one is reached by address.
    public var isVisible: Bool = true
    /// The interfaces, and the back end, on which it is announced.
    public var discovery: DiscoveryOptions = DiscoveryOptions()

    /// What to do about devices that are not trusted. Trusted ones are accepted, except to mirror.
    public var strangers: StrangerPolicy = .ask
    /// What an accepted stranger may do besides adding files, with no ``Answer`` that names it.
    public var strangerIntents: Set<Offer.Intent> = []
    /// Whether the askers warn of ``Transfer/storesStartupFiles``, so that a yes lets a stranger store those.
    public var asksAboutStartupFiles: Bool = false
    /// Whether trusted devices may mirror folders, and preview that, unasked. Trust alone does not allow it.
    public var allowsMirrors: Bool = false
    /// When not empty, these senders are accepted and no others, trusted or not.
    public var onlyFrom: Set<DeviceID> = []
    /// Larger offers are declined, and a stream that grows past it is stopped.
    public var sizeLimit: UInt64?
    /// Whether to take one transfer, and stop when that has ended.
    public var stopsAfterOne: Bool = false
    /// Whether to exchange pieces with the other recipients of a send, where its sender asks for that. A receiver
    /// that declines strangers, or has ``onlyFrom``, never does.
    public var passesOn: Bool = true
    package var takesOnlyPairings: Bool = false

    /// Conflicts and flushing.
    public var inbox: Inbox.Options = Inbox.Options()
    /// Whether each sender gets a folder of its own, named by its name and ``RemoteDevice/tag``.
    public var groupsBySender: Bool = false
    /// Whether a device that has a ``KnownDevice/ownFolder`` is served there, with the rights that come with that.
    public var usesDeviceFolders: Bool = false
    /// Runs after each transfer that has finished. Until it returns, the transfer counts as running.
    public var afterTransfer: @Sendable (Transfer, TransferSummary) async -> Void = { _, _ in }
    /// Gives each offer its ``Transfer/number``, before any event or asker sees it. The offer waits for it.
    public var nextNumber: @Sendable () async -> Int? = { nil }

    /// Options that ask about strangers, and keep both files where a name is taken.
    public init() {}
  }
}
