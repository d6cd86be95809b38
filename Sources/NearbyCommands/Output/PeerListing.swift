import Nearby
import NearbyTerminal

/// One device in a list of nearby or known ones.
struct PeerListing: Sendable {
  let party: Party
  let addresses: [String]
  let isTrusted: Bool
  /// A word or two for people, such as "trusted".
  var remark: String = ""
}

extension PeerListing {
  init(_ found: DiscoveredPeer, known: KnownDevices) {
    let peer = found.peer
    self.init(
      party: Party(peer), addresses: found.addresses.map(\.description), isTrusted: known.trusts(peer.id))
    if known.suspects(peer) {
      remark = "not the remembered key"
    } else if !known.matching(.id(peer.id)).isEmpty {
      remark = isTrusted ? "trusted" : "known"
    }
  }

  init(_ device: KnownDevice) {
    self.init(
      party: Party(
        name: device.name ?? "", id: device.id,
        protocolName: device.speaksLocalSend ? Party.localSendProtocol : "nearby"),
      addresses: device.address.map { [$0.description] } ?? [], isTrusted: device.isTrusted,
      remark: device.speaksLocalSend ? "LocalSend, known" : device.isTrusted ? "trusted" : "known")
  }
}

extension CommandOutput {
  /// Prints `peer` events, or a table with a row for each device.
  func list(_ listings: [PeerListing], withWholeIDs: Bool = false) {
    listings.forEach(peerEvent)
    let rows: [[TerminalText]] = listings.map { listing in
      let party = listing.party
      let id = withWholeIDs || detail == .verbose ? party.id?.description : nil
      let addresses = detail == .verbose ? listing.addresses[...] : listing.addresses.prefix(1)
      return [
        "\(party.name.isEmpty ? "-" : party.name, .bold)", "\(id ?? party.tag)",
        "\(addresses.isEmpty ? "-" : addresses.joined(separator: " "))", "\(listing.remark, .dim)",
      ]
    }
    let widths = (0..<3).map { column in rows.map { $0[column].width }.max() ?? 0 }
    for row in rows {
      let cells = row.filter { !$0.isEmpty }
      let padded = zip(cells.dropLast(), widths).map { $0.padded(to: $1) }
      result(TerminalText(joining: padded + cells.suffix(1), separator: "  "))
    }
  }

  func peerEvent(_ listing: PeerListing) {
    event("peer") {
      $0.add("name", listing.party.name.isEmpty ? nil : listing.party.name)
      $0.add("id", listing.party.id?.description)
      $0.add("addresses", listing.addresses)
      $0.add("trusted", listing.isTrusted)
      $0.add("protocol", listing.party.protocolName)
    }
  }
}
