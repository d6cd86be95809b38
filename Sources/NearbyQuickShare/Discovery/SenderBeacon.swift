import NearbyRadio
import NearbySystem

/// What a device that is looking for receivers broadcasts by Bluetooth.
enum SenderBeacon {
  private static let uuid: String = "0000fe2c-0000-1000-8000-00805f9b34fb"
  private static let prefix: [UInt8] = [0xFC, 0x12, 0x8E]

  /// Until the task is cancelled, has each phone that hears it tell its user that a device is sharing.
  static func send(onFault: (BluetoothFault) -> Void) async {
    let (notify, power): (UInt8, UInt8) = (0, 0x42)
    // Samsung takes a hash of zeros for "silent".
    let saltAndHash = [UInt8].random(count: 8) + [.random(in: 1 ... .max)]
    let data = prefix + [notify, power] + [UInt8](repeating: 0, count: 9) + saltAndHash
    await Broadcast.run(data, under: uuid, onFault: onFault)
  }

  /// Calls `onSearch` once for each search that is heard, until the task is cancelled. Each has a salt of its own.
  static func listen(onSearch: () -> Void) async {
    var heard: [[UInt8]] = []
    await Broadcast.listen(under: uuid) { data in
      guard data.starts(with: prefix), !heard.contains(data) else { return }
      heard = heard.suffix(QuickShareLimits.heardBeacons - 1) + [data]
      onSearch()
    }
  }
}
