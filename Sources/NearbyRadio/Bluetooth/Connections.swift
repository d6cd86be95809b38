import NearbyDBus
import NearbySystem

/// Ends the LE connections that dialers leave behind.
///
/// A connection outlives its last channel, and some adapters cannot advertise while they have one. All programs of
/// a machine share it, and bluetoothd takes two seconds to end it. So using it and ending it exclude each other, by
/// claims that all programs see.
enum Connections {
  enum Intent: Int {
    case use, end

    fileprivate func number(for device: BluetoothAddress) -> Int { Int(device.number) * 2 + rawValue }
  }

  /// The devices that have dialled this process, and when each was last seen to have a channel.
  private static let visitors: Monitor<[BluetoothAddress: ContinuousClock.Instant]> = Monitor([:])

  /// The claim lasts as long as the result.
  ///
  /// - Throws: `wouldBlock` while there is a claim of the other intent.
  static func claim(_ device: BluetoothAddress, to intent: Intent) throws -> Folder {
    let folder = try Adapter.kernelFolder
    try folder.claim(intent.number(for: device))
    guard try !folder.isClaimed((intent == .use ? Intent.end : .use).number(for: device)) else {
      throw SystemError("connect", .wouldBlock)
    }
    return folder
  }

  static func noteVisit(of device: BluetoothAddress) { visitors.update { $0[device] = .now } }

  /// Disconnects idle visitors until the task is cancelled, and then those that are left.
  static func tend(with bluez: BlueZ) async {
    var isLast = false
    while !isLast {
      try? await visitors.waitUntil { !$0.isEmpty }
      try? await Task.sleep(for: BluetoothLimits.idleConnection / 4)
      isLast = Task.isCancelled
      let patience = isLast ? .zero : BluetoothLimits.idleConnection
      await withoutCancellation {
        await withDiscardingTaskGroup { group in
          for (device, lastBusy) in visitors.read({ $0 }) {
            group.addTask { await disconnect(device, ifIdleAt: lastBusy + patience, with: bluez) }
          }
        }
      }
    }
  }

  private static func disconnect(
    _ device: BluetoothAddress, ifIdleAt due: ContinuousClock.Instant, with bluez: BlueZ
  ) async {
    guard (try? Adapter.kernelFolder.isClaimed(Intent.use.number(for: device))) == false else {
      return noteVisit(of: device)
    }
    guard .now >= due, let claim = try? claim(device, to: .end) else { return }
    visitors.update { $0[device] = nil }
    try? await bluez.disconnect(device)
    withExtendedLifetime(claim) {}
  }
}
