import Nearby
import NearbySystem
import NearbyTransfer

/// Says which folder serves a device: its own, or the receiver's. ``ConsentPolicy`` says what it may do there.
final class SaveTargets: Sendable {
  let common: SaveTarget

  private let device: LocalDevice
  private let options: Receiver.Options
  /// Each stays open, since an inbox keeps its writers apart.
  private let opened: Locked<[LocalPath: SaveTarget]> = Locked([:])

  init(common: SaveTarget, of device: LocalDevice, options: Receiver.Options) {
    var own = options
    // What was said of the receiver's folder when it started does not hold for one that is opened days later.
    (own.groupsBySender, own.inbox.createsParents, own.inbox.forgetsMissingDisks) = (false, false, false)
    own.usesDeviceFolders = options.usesDeviceFolders && common.inbox != nil
    (self.common, self.device, self.options) = (common, device, own)
  }

  /// `sender` must have been recognised, as a transfer's peer is.
  ///
  /// - Throws: `NearbyError` with the code `unwritableDestination`. No other folder stands in for a device's own.
  func target(for sender: RemoteDevice) async throws -> SaveTarget { try await own(of: sender) ?? common }

  /// Nil for a device that has no folder of its own here.
  func own(of sender: RemoteDevice) async throws -> SaveTarget? {
    guard options.usesDeviceFolders, let folder = sender.ownFolder?.path else { return nil }
    if let target = opened.withLock({ $0[folder] }) { return target }
    let target = try await SaveTarget(folder: folder, of: device, options: options)
    return opened.withLock { opened in
      opened[folder] = opened[folder] ?? target
      return opened[folder]
    }
  }

  /// Expires what lies in the devices' own folders.
  func sweepOwn() async {
    guard options.usesDeviceFolders, let known = try? await device.knownDevices.devices else { return }
    var seen: Set<DeviceID> = []
    for entry in known where entry.ownFolder != nil && seen.insert(entry.id).inserted {
      _ = try? await own(of: RemoteDevice(entry))?.inbox?.sweep()
    }
  }
}
