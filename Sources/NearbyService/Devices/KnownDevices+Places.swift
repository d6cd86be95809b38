import Nearby

/// Which key last answered at each address and host. An address proves nothing, so it is held to that key.
extension KnownDevices {
  /// The device that was the last to answer where another does now.
  struct Predecessor: Hashable, Sendable {
    let id: DeviceID
    let name: String?
    /// As `HOST:PORT`.
    let place: String
  }

  /// Who answered last where `peer` now has, unless that was `peer` or nobody.
  ///
  /// A host's name counts before its address, which may have been another machine's. A device's receiver and its
  /// share stand for each other until both have been met.
  func predecessor(of peer: RemoteDevice, at written: PeerSelector) -> Predecessor? {
    guard let address = peer.addresses.first else { return nil }
    for port in Self.ports(like: address.port) {
      for place in Self.hosts(written, [address]).map({ Self.place($0, port) }) {
        let holders = holders(of: place)
        guard let last = holders.last else { continue }
        return holders.contains { $0.id == peer.id }
          ? nil : Predecessor(id: last.id, name: last.name, place: place)
      }
    }
    return nil
  }

  /// The key that a name, an ID or an address is remembered to mean, and where it has last answered as a receiver.
  func lastDestination(of written: PeerSelector) async throws -> Destination? {
    let selector = meaning(of: written)
    guard selector.isAddress else {
      let choice = try RecipientChoice(selector, known: self)
      return choice.expectedID.map { Destination(addresses: choice.lastAddresses, id: $0) }
    }
    let addresses = try await selector.addresses(defaultPort: Role.receiver.defaultPort)
    guard let port = addresses.first?.port else { return nil }
    return Self.hosts(selector, addresses).lazy.compactMap { holders(of: Self.place($0, port)).last }.first
      .map { Destination(addresses: addresses, id: $0.id) }
  }

  /// A label that has led to a host goes on meaning that host, so that nobody gets its files by taking it as a name.
  package func meaning(of selector: PeerSelector) -> PeerSelector {
    guard let host = selector.asHost, matching(selector).isEmpty else { return selector }
    let prefixes = Self.hosts(host, []).map { Self.place($0, nil) }
    return entries.flatMap(\.places).contains { prefixes.contains(where: $0.hasPrefix) } ? host : selector
  }

  /// Notes a peer that has taken a request, and that it was the last to answer where it did. That never makes it trusted.
  mutating func remember(_ peer: RemoteDevice, as role: Role, writtenAs written: PeerSelector?) {
    // A device that also speaks our protocol keeps its name free for that key, so it is held to an address alone.
    guard let id = peer.id, !peer.addresses.isEmpty, peer.nearbyID == nil || written != nil else { return }
    let index =
      peer.nearbyID == nil && peer.name != Peer.withheldName
      ? entry(for: id, named: peer.name) : entries.firstIndex { $0.id == id } ?? entry(for: id, named: nil)
    entries[index].protocolName = peer.protocolName
    // A radio's address is of use only to the browser that found it.
    guard let address = peer.addresses.first(where: { $0.socketAddress != nil }) else { return }
    if role == .receiver {
      entries[index].address = address
    } else if entries[index].address == nil {
      entries[index].address = PeerAddress(host: address.host, port: Role.receiver.defaultPort)
    }
    for place in Self.hosts(written, [address]).map({ Self.place($0, address.port) }) {
      for other in entries.indices where entries[other].id != id {
        entries[other].places.removeAll { $0 == place }
      }
      // A port that was picked at random, and found by discovery, is nobody's for long.
      guard written != nil || address.port == role.defaultPort, !entries[index].places.contains(place) else {
        continue
      }
      entries[index].places = entries[index].places.suffix(ServiceLimits.placesOfOneDevice - 1) + [place]
    }
  }

  /// Lets any key answer at `written`, which has `addresses`, and returns the devices that it was held to.
  mutating func forget(_ written: PeerSelector, at addresses: [PeerAddress]) -> [KnownDevice] {
    guard let port = written.port else { return [] }
    let hosts = Self.hosts(written, addresses)
    let places = hosts.flatMap { host in Self.ports(like: port).map { Self.place(host, $0) } }
    var holders: [KnownDevice] = []
    for (index, entry) in entries.enumerated() {
      // An address that was written with no port means each protocol's own.
      let isAnyPort = port == Role.receiver.defaultPort && entry.protocolName != .nearby
      func isMeant(_ place: String) -> Bool {
        places.contains(place) || (isAnyPort && hosts.contains { place.hasPrefix(Self.place($0, nil)) })
      }
      entries[index].places.removeAll(where: isMeant)
      if let address = entry.address, isMeant(address.description) { entries[index].address = nil }
      if let address = entry.wayBack, isMeant(address.description) { entries[index].wayBack = nil }
      if entries[index] != entry { holders.append(entries[index]) }
    }
    return holders
  }

  /// A list that has no places, as an earlier version wrote it, still says where each device was last.
  private func holders(of place: String) -> [KnownDevice] {
    let holders = entries.filter { $0.places.contains(place) }
    return holders.isEmpty ? entries.filter { $0.address?.description == place } : holders
  }

  /// The host's name, if one was written, in its one spelling; then the addresses.
  private static func hosts(_ written: PeerSelector?, _ addresses: [PeerAddress]) -> [String] {
    guard case .host(let name, _) = written else { return addresses.map(\.host) }
    return [name.lowercased().split(separator: ".").joined(separator: ".")] + addresses.map(\.host)
  }

  private static func ports(like port: UInt16) -> [UInt16] {
    let usual = Role.allCases.map(\.defaultPort)
    return usual.contains(port) ? [port] + usual.filter { $0 != port } : [port]
  }

  /// Without a port, the start of every place on that host.
  private static func place(_ host: String, _ port: UInt16?) -> String {
    (host.contains(":") ? "[\(host)]:" : "\(host):") + (port.map(String.init) ?? "")
  }
}

extension NearbyError {
  /// Why a device that has another key than the remembered one is told nothing.
  static func keyChanged(to peer: RemoteDevice) -> NearbyError {
    var (reasons, toForget): ([String], [String]) = ([], [])
    if let namesake = peer.rememberedNamesake {
      (reasons, toForget) = (["that name is remembered as \(namesake.short)"], [peer.name])
    }
    if let former = peer.predecessor, former.id != peer.rememberedNamesake {
      reasons.append("\(former.place) was last answered by \(former.name ?? "another") (\(former.id.short))")
      toForget.append(former.place)
    }
    let place = peer.addresses.first.map { " at \($0.host)" } ?? ""
    return NearbyError(
      .identityMismatch, "\(peer) answers\(place), but \(reasons.joined(separator: ", and "))",
      cause: FailureCause.keyChanged(under: toForget))
  }
}
