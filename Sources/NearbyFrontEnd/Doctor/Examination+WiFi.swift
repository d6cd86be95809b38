import NearbyRadio

extension Examination {
  /// Never a problem, since Bluetooth carries on without it.
  var wifiFinding: Finding? {
    switch wifi {
    case .success(let radio):
      let abilities = [
        radio.canHost ? "can host on \(radio.canHostOn5GHz ? "5" : "2.4") GHz" : "cannot host",
        radio.hasWiFiDirect ? "has Wi-Fi Direct" : "has no Wi-Fi Direct",
      ]
      return Finding(
        .wifi, .ok, "direct Wi-Fi can use \(radio.interface), which " + abilities.joined(separator: " and "))
    case .failure(let error):
      let obstacle = WiFiObstacle(error)
      return Finding(
        .wifi, .warning, "no direct Wi-Fi, as " + obstacle.description(of: "this machine"),
        advice: obstacle.cure)
    case nil: return nil
    }
  }
}

extension WiFiObstacle {
  fileprivate var cure: String {
    switch self {
    case .noNetworkManager: "Run: sudo systemctl start NetworkManager"
    case .noRadio:
      "Plug one in. If 'nmcli device' lists one as unmanaged, run: nmcli device set NAME managed yes"
    case .blocked: "Check the flight-mode switch, and run: rfkill unblock wifi; nmcli radio wifi on"
    case .notPermitted: "Log in at the machine's own screen, and see: nmcli general permissions"
    case .busy: "Wait for that transfer to end."
    default: "See: journalctl --unit NetworkManager"
    }
  }
}
