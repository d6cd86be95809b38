public import Nearby
package import NearbySystem

/// The devices that a user has sent to or trusts.
///
/// Nothing is cached, so a change by any program reaches a running receiver with its next offer. Every call
/// throws `NearbyError` with the code `damagedFile` or `systemFailure` when the file cannot be used.
public struct KnownDeviceStore: Sendable {
  private enum Storage {
    /// The file is only ever replaced whole, so a reader needs no lock.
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

  /// Drops a key, its names and any trust in it.
  public func forget(_ id: DeviceID) async throws { try await update { $0.forget(id) } }

  package func load() async throws -> KnownDevices {
    switch storage {
    case .memory(let list): list.withLock { $0 }
    case .file(let file): try await withOwnThread(named: "known-devices") { try Self.read(file) }
    }
  }

  /// Applies `change` to what is stored now, while other programs wait. An unchanged list is not written.
  func update(_ change: (inout KnownDevices) -> Void) async throws {
    switch storage {
    case .memory(let list): list.withLock { change(&$0) }
    case .file(let file):
      do {
        try await withOwnThread(named: "known-devices") { try await Self.update(file, by: change) }
      } catch let error as SystemError {
        throw NearbyError(.systemFailure, "cannot write \(file.path): \(error)", cause: error)
      }
    }
  }

  private static func read(_ file: SmallFile) throws -> KnownDevices {
    do {
      return try file.read().map(KnownDevices.init(decoding:)) ?? KnownDevices()
    } catch let damage as KnownDevices.Damage {
      let advice = "repair it, or remove it to forget every device"
      let problem =
        switch damage {
        case .noHeader: "\(file.path) is damaged: its first line is missing; \(advice)"
        case .badLine(let number): "\(file.path):\(number) is damaged; \(advice)"
        case .newerVersion(let version):
          "\(file.path) is in format \(version); it needs a newer version of Nearby"
        }
      throw NearbyError(.damagedFile, problem, cause: damage)
    } catch {
      throw NearbyError(wrapping: error)
    }
  }

  /// The folder carries the lock, since the file is replaced. Polling lets a signal end the wait.
  private static func update(_ file: SmallFile, by change: (inout KnownDevices) -> Void) async throws {
    let folder = try Folder.making(file.path.parent, permissions: 0o700)
    defer { withExtendedLifetime(folder) {} }
    let deadline = ContinuousClock.now + ServiceLimits.lockWait
    // On a file system without locks, two changes at once may lose one, which is better than losing all.
    while (try? folder.tryLock()) == false {
      guard .now < deadline else {
        throw NearbyError(.systemFailure, "cannot write \(file.path): another program has it locked")
      }
      try await Task.sleep(for: .milliseconds(5))
    }
    let old = try read(file)
    var new = old
    change(&new)
    if new != old { try file.replace(with: new.encoded) }
  }
}
