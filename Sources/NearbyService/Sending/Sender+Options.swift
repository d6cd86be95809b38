public import Nearby
public import NearbyTransfer

extension Sender {
  /// How a sender finds its recipients, and what it asks of them.
  public struct Options: Sendable {
    /// The ways out, the preferred first. An address is dialled by the first alone.
    public var protocols: [TransferProtocol] = [.nearby]
    /// The interfaces, and the back end, on which to look.
    public var discovery: DiscoveryOptions = DiscoveryOptions()
    /// How long to look for a recipient, by all protocols together.
    public var searchTime: Duration = ServiceLimits.searchTime
    /// Whether an address at which nothing listens is dialled again until ``searchTime`` is over.
    public var waitsAtAddress: Bool = false
    /// How long the receiver has to answer. Nil is for ever.
    public var answerTime: Duration? = ServiceLimits.answerTime

    /// The folder, intent and compression; the rate limit, which recipients share; and the time for which a lost
    /// link is redialled, a minute by default.
    public var transfer: OutgoingTransfer.Options = OutgoingTransfer.Options()
    /// Whether a receiver that says that it is being shut down is redialled, as after a lost link.
    public var outlastsShutdown: Bool = false
    /// Whether each file is deleted once every recipient has it on its disk.
    public var removesSource: Bool = false
    /// Which recipients pass a send on to each other, so that this device's link carries it about once.
    public var passingOn: PassingOn = .inGroups
    /// That of the advance notice which the recipients may have had.
    var noticeToken: [UInt8]?

    /// Whether no contents are sent until ``confirm`` has said yes.
    public var verifiesCode: Bool = false
    /// Asks the user whether the recipient is the one that is meant. The default says no.
    ///
    /// Under ``verifiesCode``, and for a picked device that has a ``RemoteDevice/rememberedNamesake``, the transfer
    /// has a code to compare. Where an address or a group has led to another key than the remembered one, it has
    /// none, since the device has been told nothing yet.
    public var confirm: @Sendable (Transfer) async throws -> Bool = { _ in false }

    /// Options that save, by our own protocol, at full speed.
    public init() { transfer.retryTime = ServiceLimits.retryTime }
  }
}
