public import Nearby
package import NearbySystem
import NearbyTransfer

/// The devices that a user has sent to or trusts.
///
/// Nothing is cached, so a change by any program reaches a running receiver with its next offer. Every call
/// throws `NearbyError` with the code `damagedFile` or `systemFailure` when the file cannot be used.
public struct KnownDeviceStore: Sendable {
  private enum Storage {
    case file(SmallFile)
    case memory(Locked<KnownDevices>)
  }

  private let storage: Storage

  /// The list that the commands keep, and `nearpeer` shows.
  public init() { self.init(folder: SettingsFolder().path) }

  /// A list in memory, which a program can fill from, and save to, storage of its own.
  public init(holding devices: [KnownDevice]) { storage = .memory(Locked(KnownDevices(entries: devices))) }

  package init(folder: BytePath) { storage = .file(SmallFile(folder.appending("known-devices"))) }

  /// The devices, oldest first. A key has an entry for each name under which it was met.
  public var devices: [KnownDevice] {
    get async throws { try await load().entries }
  }

  /// Has that device's offers accepted without asking. Without a name, it gets its own when it is first met.
  public func trust(_ id: DeviceID, named name: String? = nil) async throws {
    try await update { $0.trust(id, named: name) }
  }

  /// Trusts that device, and gives it a folder of its own in place of any that it had.
  public func trust(_ id: DeviceID, named name: String? = nil, in folder: KnownDevice.OwnFolder) async throws
  {
    guard folder.path.raw.isAbsolute else {
      throw NearbyError(.invalidArgument, "a device's folder must be an absolute path")
    }
    try await update { $0.trust(id, named: name, in: folder) }
  }

  /// Drops a key, its names and any trust in it.
  public func forget(_ id: DeviceID) async throws { try await update { $0.forget(id) } }

  /// Lets any key answer at an address or a host from now on, and keeps the device that last did.
  ///
  /// - Returns: The devices that it was held to.
  package func forget(place: PeerSelector) async throws -> [KnownDevice] {
    // A host that is gone can still be forgotten by its name.
    let addresses = (try? await place.addresses(defaultPort: Role.receiver.defaultPort)) ?? []
    var holders: [KnownDevice] = []
    try await update { holders = $0.forget(place, at: addresses) }
    return holders
  }

  package func load() async throws -> KnownDevices {
    switch storage {
    case .memory(let list): list.withLock { $0 }
    case .file(let file): try await KnownDevices.load(from: file)
    }
  }

  /// Applies `change` to what is stored now, while other programs wait. An unchanged list is not written.
  func update(_ change: (inout KnownDevices) -> Void) async throws {
    switch storage {
    case .memory(let list): list.withLock { change(&$0) }
    case .file(let file): try await KnownDevices.update(file, by: change)
    }
  }
}
