import NearbyDBus
import NearbySystem

/// Another protocol's constant advertisement, to which nobody can connect.
package enum Broadcast {
  /// Keeps `data` on the air as the service data of `uuid`, until the task is cancelled.
  package static func run(_ data: [UInt8], under uuid: String, onFault: (BluetoothFault) -> Void) async {
    let path = "/nearby/broadcast"
    do {
      let bluez = try await BlueZ()
      try bluez.bus.serve(at: path) {
        ["Type": .string("broadcast"), "ServiceData": .properties([uuid: .bytes(data)])]
      }
      try await bluez.bus.withSignals { signals in
        while true {
          do {
            let adapter = try await bluez.adapter()
            try? await bluez.stopAdvertising(path, on: adapter)
            try await bluez.startAdvertising(path, on: adapter)
          } catch  where !Task.isCancelled { onFault(BluetoothFault(error)) }
          var signal: BusMessage?
          repeat { signal = try await signals.next() } while signal.map(Beacon.interrupts) == false
          if signal == nil { return }
        }
      }
    } catch {
      if !Task.isCancelled { onFault(BluetoothFault(error)) }
    }
  }

  /// Passes the service data of `uuid` to `hear` whenever some device is heard, until the task is cancelled.
  ///
  /// It pauses between scans, so that devices can connect, and goes on trying while Bluetooth does not work.
  package static func listen(under uuid: String, hear: ([UInt8]) -> Void) async {
    repeat {
      try? await scan(with: BlueZ(), for: uuid, hear: hear)
    } while (try? await Task.sleep(for: BluetoothLimits.retry)) != nil
  }

  private static func scan(with bluez: BlueZ, for uuid: String, hear: ([UInt8]) -> Void) async throws {
    let adapter = try await bluez.adapter()
    try await bluez.bus.withSignals { signals in
      async let _: Void = {
        defer { signals.finish() }
        while true {
          try await bluez.startScanning(on: adapter)
          try await Task.sleep(for: BluetoothLimits.scan)
          try await bluez.stopScanning(on: adapter)
          try await Task.sleep(for: BluetoothLimits.scanPause)
        }
      }()
      while let signal = try await signals.next() {
        for change in BlueZ.Change.all(in: signal) {
          if let data = change.properties["ServiceData"]?[uuid] { hear(data.bytes) }
        }
      }
    }
  }
}
