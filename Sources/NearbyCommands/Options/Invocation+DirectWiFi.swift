import Nearby
import NearbyRadio
import NearbyTerminal

extension Option {
  static let directWiFi: Option = Option(
    "direct-wifi", value: .choice(["auto", "always", "never"]),
    help: "With --radio: 'always' may leave this Wi-Fi network for a direct link; 'auto' asks")
}

extension Invocation {
  var directWiFi: DirectWiFi {
    var setting: DirectWiFi =
      switch options.choice(.directWiFi) {
      case "always": .always
      case "never": .never
      default: .asking(mayLeave)
      }
    setting.leavingHint = "--direct-wifi always allows that"
    return setting
  }

  @Sendable private func mayLeave(_ network: String, for peer: Peer) async -> Bool {
    let question = Question(
      "Leave the Wi-Fi network \(network, .bold) until the transfer is over?",
      details: ["Bluetooth is slow, and a direct Wi-Fi link to \(peer.name, .bold) needs the radio."])
    return output.console.canAsk ? (try? await output.console.agrees(to: question)) == true : false
  }
}
