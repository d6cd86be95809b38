public import Nearby
import NearbySystem
public import NearbyTransfer

/// Lets others list and fetch files, as `nearsend --share` does: read-only, and as they are at each request.
///
/// No link is followed, and the device's keys and settings are never shown. Trust is no right to read.
public final class Sharer: Sendable {
  /// Whom a sharer lets in, what it keeps back, and how it is found.
  public struct Options: Sendable {
    /// The port, which must be free. Nil is 24818, or any free one if that is taken.
    public var port: UInt16?
    /// The interfaces, and the back end, on which it is announced.
    public var discovery: DiscoveryOptions = DiscoveryOptions()
    /// The devices that may read without anybody being asked.
    public var readers: Set<DeviceID> = []
    /// What to do about all other devices, trusted or not.
    public var others: Receiver.StrangerPolicy = .ask
    /// What to leave out. Its `followsLinks` does not apply.
    public var selection: Source.Options = Source.Options()
    /// The compression, and the rate limit of each fetch. The rest is the fetcher's choice.
    public var transfer: OutgoingTransfer.Options = OutgoingTransfer.Options()
    /// Gives each request to read its ``Transfer/number``, before any event or asker sees it.
    public var nextNumber: @Sendable () async -> Int? = { nil }

    /// Options that ask about every fetcher.
    public init() {}
  }

  package let tree: SharedTree

  package let device: LocalDevice
  package let options: Options

  /// Prepares to share `paths`, each under its last name.
  ///
  /// - Throws: `NearbyError` with the code `unreadableSource` for a path that cannot be shared.
  public init(_ device: LocalDevice, sharing paths: [LocalPath], options: Options = Options()) async throws {
    self.device = device
    self.options = options
    var selection = options.selection
    selection.keyFiles += SettingsFolder.KeyFile.allCases.compactMap(device.path).map(LocalPath.init(raw:))
    tree = try await SharedTree(paths, options: selection, protecting: device.privateFolders)
  }

  /// Shares until the task is cancelled.
  ///
  /// - Parameters:
  ///   - askers: Are asked once about each run of a fetcher, by a transfer that ``Transfer/isReadRequest``.
  ///     ``Answer/accept`` lets it read all that is shared.
  ///   - onEvent: Takes the events. Each fetch is an outgoing transfer.
  /// - Throws: `NearbyError` when it cannot start, as with the code `portInUse`; or `CancellationError`.
  public func run(askers: [Receiver.Asker] = [], onEvent: @escaping ServiceEvent.Handler = { _ in })
    async throws
  {
    let room = Room(for: ServiceLimits.runningRequests, ofOneDevice: ServiceLimits.requestsOfOneDevice)
    let gate = Gate(
      of: .sharer, on: device, room: room, askers: askers, events: EventSink(onEvent),
      nextNumber: options.nextNumber)
    let server = ShareServer(of: tree, behind: gate, options: options)
    try await gate.listen(
      on: options.port, isVisible: true, discovery: options.discovery, taking: server.take
    ) {
      try await gate.closing.value
    }
  }
}
