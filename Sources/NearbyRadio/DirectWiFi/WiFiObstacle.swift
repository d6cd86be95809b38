/// Why one end cannot have a direct link. The numbers go on the wire, so that no peer's text need be shown.
package enum WiFiObstacle: UInt64, Error, CaseIterable {
  /// Also stands for any reason from a later version.
  case failed = 1
  case switchedOff, noNetworkManager, noRadio, blocked, notPermitted, busy, keepsNetwork, incompatible, junk

  package func description(of machine: String) -> String {
    switch self {
    case .failed: "it did not come up on \(machine)"
    case .switchedOff: "\(machine) does not use it"
    case .noNetworkManager: "NetworkManager is not running on \(machine)"
    case .noRadio: "\(machine) has no Wi-Fi radio that NetworkManager manages"
    case .blocked: "Wi-Fi is turned off on \(machine)"
    case .notPermitted: "the user of \(machine) may not control its networks"
    case .busy: "the radio of \(machine) is busy with another link"
    case .keepsNetwork: "\(machine) would have to leave its Wi-Fi network"
    case .incompatible: "the two radios have no way in common"
    case .junk: "\(machine) could not make sense of the other's Wi-Fi details"
    }
  }
}
