package import Nearby
import NearbyDBus
import NearbySystem

/// Why Bluetooth cannot be used, and the cure.
package enum BluetoothFault: Error, Equatable {
  case noAdapter
  case noDaemon
  case blocked(byHardware: Bool)
  case poweredOff
  case notPermitted
  case failed(String)

  /// Words any failure of the bus, the daemon or a socket.
  init(_ error: any Error) {
    switch error {
    case let fault as BluetoothFault: self = fault
    case let refusal as BusError where refusal.name.hasSuffix(".AccessDenied"): self = .notPermitted
    case let failure as SystemError where [.accessDenied, .notPermitted].contains(failure.code):
      self = .notPermitted
    default: self = .failed("\(error)")
    }
  }

  package var message: String {
    switch self {
    case .noAdapter: "there is no Bluetooth LE adapter"
    case .noDaemon: "bluetoothd does not run"
    case .blocked(let byHardware): "Bluetooth is blocked by \(byHardware ? "a hardware switch" : "rfkill")"
    case .poweredOff: "the Bluetooth adapter is switched off"
    case .notPermitted: "this user may not use Bluetooth"
    case .failed(let reason): "Bluetooth does not work (\(reason))"
    }
  }

  /// The next step, as a clause.
  package var cure: String {
    switch self {
    case .noAdapter: "plug one in, or see whether 'sudo dmesg' names missing firmware"
    case .noDaemon: "install bluez, and run: sudo systemctl enable --now bluetooth"
    case .blocked(byHardware: true): "turn flight mode off with this machine's switch or key"
    case .blocked(byHardware: false): "run: rfkill unblock bluetooth"
    case .poweredOff: "run: bluetoothctl power on"
    case .notPermitted: "log in at its screen, or join the group: sudo usermod -aG bluetooth $USER"
    case .failed: "see 'journalctl -u bluetooth', or run: sudo systemctl restart bluetooth"
    }
  }

  package var error: NearbyError { NearbyError(.systemFailure, "\(message); \(cure)", cause: self) }
}
