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
}
