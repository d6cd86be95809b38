import Nearby
import NearbyService
import NearbyTerminal

extension RemoteDevice {
  var text: TerminalText { "\(name, .bold) \("(" + tag + ")", .dim)" }

  /// The ways by which it is reached, the preferred first.
  var ways: [String] { addresses.map(\.via).reduce(into: []) { if !$0.contains($1) { $0.append($1) } } }

  /// A few words beside it in a list, such as "trusted".
  var remark: String? {
    let standing =
      isThisDevice
      ? "this machine"
      : rememberedNamesake != nil ? "not the remembered key" : isTrusted ? "trusted" : isKnown ? "known" : nil
    // A network alone goes without saying.
    let via = addresses.allSatisfy { $0.socketAddress != nil } ? nil : "via " + ways.joined(separator: " or ")
    let remarks = [via, protocolName.title, id == nil ? "not encrypted" : nil, standing].compactMap { $0 }
    return remarks.isEmpty ? nil : remarks.joined(separator: ", ")
  }
}

extension CommandOutput {
  /// Prints `peer` events, or a table with a row for each device.
  func list(_ devices: [RemoteDevice], withWholeIDs: Bool = false) {
    devices.forEach(peerEvent)
    let rows: [[TerminalText]] = devices.map { device in
      let id = withWholeIDs || detail == .verbose ? device.id?.description : nil
      let addresses = device.addresses.prefix(detail == .verbose ? .max : 1)
        .map { $0.socketAddress == nil ? $0.host : $0.description }
      return [
        "\(device.name.isEmpty ? "-" : device.name, .bold)", "\(id ?? device.tag)",
        "\(addresses.isEmpty ? "-" : addresses.joined(separator: " "))", "\(device.remark ?? "", .dim)",
      ]
    }
    let widths = (0..<3).map { column in rows.map { $0[column].width }.max() ?? 0 }
    for row in rows {
      let cells = row.filter { !$0.isEmpty }
      let padded = zip(cells.dropLast(), widths).map { $0.padded(to: $1) }
      result(TerminalText(joining: padded + cells.suffix(1), separator: "  "))
    }
  }

  func peerEvent(_ device: RemoteDevice) {
    event("peer") {
      $0.add("name", device.name.isEmpty ? nil : device.name)
      $0.add("id", device.id?.description)
      $0.add("addresses", device.addresses.map(\.description))
      $0.add("via", device.ways.first)
      $0.add("trusted", device.isTrusted)
      $0.add("protocol", device.protocolName.rawValue)
    }
  }
}
