import NearbyDBus
package import NearbySystem

/// A Bluetooth LE adapter of this machine, switched on.
package struct Adapter: Sendable {
  private static let kernelPath: String = "/sys/class/bluetooth"

  /// Its object at BlueZ, such as `/org/bluez/hci0`.
  let path: String
  package let address: BluetoothAddress
  /// Whether some program offers Bluetooth MIDI on it, as WirePlumber does.
  package let servesMIDI: Bool

  /// Whether the kernel has any adapter. Asking loads nothing.
  package static var exists: Bool { (try? kernelFolder.names().isEmpty) == false }

  static var kernelFolder: Folder {
    get throws { try Folder.current.openFolder(BytePath(kernelPath)) }
  }

  /// The adapter that would be used, once it has been seen to take a channel and a scan.
  package static func tried() async -> Result<Adapter, BluetoothFault> {
    await Result(awaiting: {
      let bluez = try await BlueZ()
      let adapter = try await bluez.adapter()
      _ = try BluetoothSocket.listening(receiveMTU: BluetoothLimits.receiveMTU)
      try await bluez.startScanning(on: adapter)
      return adapter
    }).mapError(BluetoothFault.init)
  }

  /// Why the adapter at one of BlueZ's paths is off.
  static func reasonForBeingOff(at path: String) -> BluetoothFault {
    let folder = "\(kernelPath)/\(path.split(separator: "/").last ?? "")"
    let names = (try? Folder.current.openFolder(BytePath(folder), followingLink: true).names()) ?? []
    func isBlocked(_ kind: String) -> Bool {
      names.contains { name in
        name.bytes.starts(with: "rfkill".utf8)
          && (try? SmallFile(BytePath("\(folder)/\(name)/\(kind)")).read())?.first == UInt8(ascii: "1")
      }
    }
    if isBlocked("hard") { return .blocked(byHardware: true) }
    return isBlocked("soft") ? .blocked(byHardware: false) : .poweredOff
  }
}
