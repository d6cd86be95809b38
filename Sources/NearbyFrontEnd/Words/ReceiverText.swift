import Nearby
import NearbyService
package import NearbyTerminal

/// What receivers report, in words.
extension ReceiverStatus {
  package var text: TerminalText { RemoteDevice(name: name, id: DeviceID(id)).text }

  /// `visible to everyone for 9m 58s more`.
  package var reach: String {
    let who =
      switch Receiver.Visibility(rawValue: visible) {
      case .off: "off"
      case .everyone: "visible to everyone"
      default: limitedBy == Option.from.name ? "visible to chosen senders" : "visible to trusted devices"
      }
    let limit = visible == Receiver.Visibility.off.rawValue ? nil : limitedBy
    return who + (limit.map { " (--\($0))" } ?? "")
      + (secondsLeft.map { " for \(Quantity.duration(seconds: $0)) more" } ?? "")
  }

  package var heading: TerminalText {
    let place: TerminalText = folder.map { ", into \(TerminalText(sentence: $0))" } ?? ""
    return "\(text)\(port.map { " on port \($0)" } ?? "")\(place), \(reach)"
  }
}

extension TransferStatus {
  package var rows: [TerminalText] {
    let label: TerminalText = "\(number, .bold)  \(state.rawValue, state == .waiting ? .warning : .success)  "
    let words = lines.map(TerminalText.init(sentence:))
    return words.prefix(1).map { label + $0 } + words.dropFirst().map { "  " + $0 }
  }
}
