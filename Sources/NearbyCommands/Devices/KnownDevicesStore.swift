import Nearby
import NearbySystem

/// The file of known devices.
///
/// It is only ever replaced whole, so a reader needs no lock. Nothing is cached, so a change reaches a
/// running receiver with its next offer.
struct KnownDevicesStore: Sendable {
  private static let name: BytePath = "known-devices"

  let folder: BytePath

  private var path: BytePath { folder.appending(Self.name) }

  /// - Throws: `damagedFile`, naming the file, when it is there but makes no sense.
  func load() throws -> KnownDevices {
    guard let contents = try SmallFile(path).read() else { return KnownDevices() }
    do {
      return try KnownDevices(decoding: contents)
    } catch {
      let advice = "repair it, or remove it to forget every device"
      let problem =
        switch error {
        case .noHeader: "\(path) is damaged: its first line is missing; \(advice)"
        case .badLine(let number): "\(path):\(number) is damaged; \(advice)"
        case .newerVersion(let version): "\(path) is in format \(version); it needs a newer version of Nearby"
        }
      throw NearbyError(.damagedFile, problem, cause: error)
    }
  }

  /// Applies `change` to what is stored now, while other commands wait. An unchanged list is not written.
  @discardableResult
  func update(_ change: (inout KnownDevices) throws -> Void) async throws -> KnownDevices {
    do {
      return try await withOwnThread(named: "known-devices") {
        let folder = try Folder.making(folder, permissions: 0o700)
        try await lock(folder)
        defer { withExtendedLifetime(folder) {} }
        let old = try load()
        var new = old
        try change(&new)
        if new != old { try SmallFile(path).replace(with: new.encoded) }
        return new
      }
    } catch let error as SystemError {
      throw NearbyError(.systemFailure, "cannot write \(path): \(error)", cause: error)
    }
  }

  /// The folder carries the lock, since the file is replaced. Polling lets a signal end the wait.
  private func lock(_ folder: Folder) async throws {
    let deadline = ContinuousClock.now + CommandLimits.lockWait
    // On a file system without locks, two changes at once may lose one, which is better than losing all.
    while (try? folder.tryLock()) == false {
      guard .now < deadline else {
        throw NearbyError(.systemFailure, "cannot write \(path): another command has it locked")
      }
      try await Task.sleep(for: .milliseconds(5))
    }
  }
}
