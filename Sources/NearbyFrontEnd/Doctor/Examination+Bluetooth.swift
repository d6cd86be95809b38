import NearbyRadio
import NearbySystem

extension Examination {
  /// Whether peers can be reached with no network.
  var hasRadio: Bool { (try? bluetooth?.get()) != nil }

  var bluetoothFinding: Finding? {
    switch bluetooth {
    case .success(let address) where servesMIDI:
      Finding(
        .bluetooth, .warning,
        "Bluetooth works, with the adapter \(address), but its MIDI service can start a pairing that breaks a link",
        advice:
          "If transfers by Bluetooth break off, disable WirePlumber's monitor.bluez-midi on both machines")
    case .success(let address): Finding(.bluetooth, .ok, "Bluetooth works, with the adapter \(address)")
    case .failure(let fault):
      Finding(
        .bluetooth, .problem, fault.message,
        advice: fault.cure.prefix(1).uppercased() + fault.cure.dropFirst())
    case nil: nil
    }
  }
}
