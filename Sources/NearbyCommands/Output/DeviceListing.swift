import Nearby
import NearbyFrontEnd
import NearbyService
import NearbyTerminal
import NearbyTransfer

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
      guard let folder = device.ownFolder else { return }
      $0.add("folder", path: folder.path.bytes, exactKey: "folder_hex")
      $0.add("allow_mirror", folder.allowsMirrors)
    }
  }
}
