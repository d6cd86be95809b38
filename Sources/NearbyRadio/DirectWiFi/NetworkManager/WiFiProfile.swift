import NearbyDBus
import NearbySystem

/// A connection profile for a direct link: this user's, with IPv6 link-local alone, so nothing is routed or shared.
enum WiFiProfile {
  case accessPoint(WiFiCredentials, WiFiChannel)
  case station(WiFiCredentials, WiFiChannel)
  case direct(DirectAddress)

  /// What a desktop shows, and how another of our processes knows that the radio is taken.
  static let name: String = "Nearby direct link"

  /// `a{sa{sv}}`
  var settings: BusValue {
    let (type, particulars) = particulars
    let common: [String: [String: BusValue]] = [
      "connection": [
        "type": .string(type), "id": .string(Self.name), "autoconnect": .bool(false),
        "permissions": .strings(["user:\(CurrentProcess.userName ?? "")"]),
      ],
      "ipv4": ["method": .string("disabled")],
      "ipv6": ["method": .string("link-local")],
    ]
    let groups = common.merging(particulars) { first, _ in first }
    return .array(of: "{sa{sv}}", groups.map { .entry(.string($0.key), .properties($0.value)) })
  }

  private var particulars: (type: String, groups: [String: [String: BusValue]]) {
    switch self {
    case .accessPoint(let credentials, let channel):
      // Two guests have consent to reach the host, not each other.
      Self.wireless(credentials, channel, ["mode": .string("ap"), "ap-isolation": .int32(1)])
    case .station(let credentials, let channel):
      Self.wireless(credentials, channel, ["mode": .string("infrastructure")])
    case .direct(let address):
      ("wifi-p2p", ["wifi-p2p": ["peer": .string(address.description)]])
    }
  }

  private static func wireless(
    _ credentials: WiFiCredentials, _ channel: WiFiChannel, _ role: [String: BusValue]
  )
    -> (String, [String: [String: BusValue]])
  {
    var radio = role
    radio["ssid"] = .array(of: "y", credentials.name.utf8.map(BusValue.byte))
    radio["band"] = .string(channel.is5GHz ? "a" : "bg")
    radio["channel"] = .uint32(UInt32(channel.rawValue))
    let security: [String: BusValue] = [
      "key-mgmt": .string("wpa-psk"), "psk": .string(credentials.passphrase), "proto": .strings(["rsn"]),
      "pairwise": .strings(["ccmp"]), "group": .strings(["ccmp"]), "wps-method": .uint32(1),  // No WPS.
    ]
    return ("802-11-wireless", ["802-11-wireless": radio, "802-11-wireless-security": security])
  }
}
