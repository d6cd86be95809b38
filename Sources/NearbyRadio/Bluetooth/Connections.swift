import NearbyDBus
import NearbySystem

/// Ends the LE connections that dialers leave behind.
///
/// A connection outlives its last channel, and some adapters cannot advertise while they have one. All programs
/// of a machine share it, so each channel claims its device, and only an unclaimed one is disconnected.
enum Connections {
  private enum Visitor: Equatable {
    case lastBusy(ContinuousClock.Instant)
    /// bluetoothd takes two seconds over it, and a channel that opened meanwhile would be cut.
    case disconnecting
  }

  /// The devices that have dialled this process.
  private static let visitors: Monitor<[BluetoothAddress: Visitor]> = Monitor([:])

  /// The claim lasts as long as the result.
  static func claim(_ device: BluetoothAddress) -> Folder? {
    let folder = Adapter.kernelFolder
    try? folder?.claim(Int(device.number))
    return folder
  }

  /// Notes a device that dials. Returns false if it must dial again in a moment.
  static func admit(_ device: BluetoothAddress) -> Bool {
    visitors.update { visitors in
      guard visitors[device] != .disconnecting else { return false }
      visitors[device] = .lastBusy(.now)
      return true
    }
  }

  /// Disconnects idle visitors until the task is cancelled, and then those that are left.
  static func tend(with bluez: BlueZ) async {
    while !Task.isCancelled {
      try? await visitors.waitUntil { !$0.isEmpty }
      try? await Task.sleep(for: BluetoothLimits.idleConnection / 4)
      guard !Task.isCancelled else { break }
      for device in takeIdle(for: BluetoothLimits.idleConnection) {
        await withoutCancellation { try? await bluez.disconnect(device, waits: true) }
        visitors.update { $0[device] = nil }
      }
    }
    guard visitors.read({ !$0.isEmpty }) else { return }
    await withoutCancellation {
      try? await Task.sleep(for: BluetoothLimits.lastWords)
      for device in takeIdle(for: .zero) {
        try? await bluez.disconnect(device, waits: false)
        visitors.update { $0[device] = nil }
      }
    }
  }

  private static func takeIdle(for time: Duration) -> [BluetoothAddress] {
    let (folder, now) = (Adapter.kernelFolder, ContinuousClock.now)
    return visitors.update { visitors in
      var idle: [BluetoothAddress] = []
      for case (let device, .lastBusy(let last)) in visitors {
        if (try? folder?.isClaimed(Int(device.number))) != false {
          visitors[device] = .lastBusy(now)
        } else if now - last >= time {
          visitors[device] = .disconnecting
          idle.append(device)
        }
      }
      return idle
    }
  }
}
