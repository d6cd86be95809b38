import Nearby
import NearbyLocalSend
import NearbyQuickShare
package import NearbyService
package import NearbyTerminal
import NearbyTransfer

extension RemoteDevice {
  package var text: TerminalText { "\(name, .bold) \("(" + tag + ")", .dim)" }

  /// The ways by which it is reached, the preferred first.
  package var ways: [String] {
    addresses.map(\.via).reduce(into: []) { if !$0.contains($1) { $0.append($1) } }
  }

  /// Quick Share encrypts although its devices have no lasting key.
  package var isUnencrypted: Bool { id == nil && protocolName != .quickShare }

  /// A few words beside it in a list, such as "trusted".
  package var remark: String? {
    let standing =
      isThisDevice
      ? "this machine"
      : rememberedNamesake != nil ? "not the remembered key" : isTrusted ? "trusted" : isKnown ? "known" : nil
    // A network alone goes without saying.
    let via = addresses.allSatisfy { $0.socketAddress != nil } ? nil : "via " + ways.joined(separator: " or ")
    let remarks = [
      via, protocolName.title, isUnencrypted ? "not encrypted" : nil, standing, ownFolder?.words,
    ]
    .compactMap { $0 }
    return remarks.isEmpty ? nil : remarks.joined(separator: ", ")
  }
}

extension KnownDevice.OwnFolder {
  package var words: String { "into \(path)" + (allowsMirrors ? ", where it may mirror" : "") }
}

extension ProtocolName {
  /// Its name in a sentence. Nil for our own, which goes without saying.
  package var title: String? {
    self == .nearby ? nil : [.localSend: "LocalSend", .quickShare: "Quick Share"][self] ?? rawValue
  }
}
