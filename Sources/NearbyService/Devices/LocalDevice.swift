public import Nearby
package import NearbySystem
public import NearbyTransfer

/// This machine as others see it: a name, a key, and the devices that it knows.
public struct LocalDevice: Sendable {
  /// The devices that it has sent to or trusts.
  public let knownDevices: KnownDeviceStore

  /// Where its key is kept, which no transfer may read or change. Nil when the program keeps it.
  package let settingsFolder: BytePath?
  let identity: Identity
  let local: LocalPeer

  /// The name that others see.
  public var name: String { local.peer.name }
  /// The ID by which others remember and trust it.
  public var id: DeviceID { identity.id }

  /// The device whose settings are in a folder. Its key is made on first use.
  ///
  /// - Parameters:
  ///   - name: 1 to 63 bytes. The default is the host name.
  ///   - settingsFolder: The default is that of `nearsend` and `nearrecv`, whose ID and trust are then shared.
  /// - Throws: `NearbyError` with the code `damagedFile`, `invalidArgument` or `systemFailure`.
  public init(name: String? = nil, settingsFolder: LocalPath? = nil) async throws {
    let folder = settingsFolder?.raw ?? SettingsFolder().path
    self = try await withOwnThread(named: "nearby-keys") {
      try LocalDevice(
        name: name, identity: Identity(storedAt: Self.identityPath(in: folder)),
        knownDevices: KnownDeviceStore(folder: folder), settingsFolder: folder)
    }
  }

  /// A device whose key the program supplies. By default it knows nobody, and forgets all when it ends.
  ///
  /// - Throws: `NearbyError` with the code `invalidArgument` for a name that is empty or too long.
  public init(
    name: String? = nil, identity: Identity, knownDevices: KnownDeviceStore = KnownDeviceStore(holding: [])
  ) throws {
    try self.init(name: name, identity: identity, knownDevices: knownDevices, settingsFolder: nil)
  }

  private init(name: String?, identity: Identity, knownDevices: KnownDeviceStore, settingsFolder: BytePath?)
    throws
  {
    self.identity = identity
    self.knownDevices = knownDevices
    self.settingsFolder = settingsFolder
    local = try LocalPeer(name: name ?? DeviceName.fitting(CurrentProcess.hostName), identity: identity)
  }

  /// A device with a key for this run alone, for a user whose own cannot be kept. It remembers nothing new,
  /// but still holds names to the keys that the commands have stored.
  public static func oneOff(name: String? = nil) async throws -> LocalDevice {
    var stored: [KnownDevice] = []
    do {
      stored = try await KnownDeviceStore().devices
    } catch let error as NearbyError where error.code == .systemFailure {}
    return try LocalDevice(name: name, identity: Identity(), knownDevices: KnownDeviceStore(holding: stored))
  }

  /// Nil for a device that stores no keys.
  package func path(of file: SettingsFolder.KeyFile) -> BytePath? { settingsFolder.map(file.path) }

  package static func identityPath(in folder: BytePath) throws -> String {
    let path = SettingsFolder.KeyFile.identity.path(in: folder)
    guard let text = String(validating: path.bytes, as: UTF8.self) else {
      throw NearbyError(.systemFailure, "the path \(folder) is not UTF-8")
    }
    return text
  }
}
