import NearbyRadio
import NearbySystem

extension Examination {
  /// Whether peers can be reached with no network.
  var hasRadio: Bool { (try? bluetooth?.get()) != nil }

  var bluetoothFinding: Finding? {
    switch bluetooth {
    case .success(let address): Finding(.bluetooth, .ok, "Bluetooth works, with the adapter \(address)")
    case .failure(let fault):
      Finding(
        .bluetooth, .problem, fault.message,
        advice: fault.cure.prefix(1).uppercased() + fault.cure.dropFirst())
    case nil: nil
    }
  }
}
