import Nearby

/// Decides which peer a name or ID means. It does no I/O and reads no clock.
///
/// Discovery only claims identities, so the choice is an ID for the handshake to prove, and where to dial it.
struct PeerChoice: Sendable {
  enum Verdict: Equatable {
    case nobody
    /// The expected key is listed, or one that begins as the user wrote.
    case certain(DeviceID, [PeerAddress])
    /// One unknown key bears the name. Another may be about to answer, so wait a moment before using it.
    case firstContact(DeviceID, [PeerAddress])
    case ambiguous([Peer])
    /// The name is remembered, and only other keys bear it.
    case otherKeys([Peer])

    var id: DeviceID? {
      switch self {
      case .certain(let id, _), .firstContact(let id, _): id
      default: nil
      }
    }

    var addresses: [PeerAddress] {
      switch self {
      case .certain(_, let addresses), .firstContact(_, let addresses): addresses
      default: []
      }
    }
  }

  private let label: String?
  /// The key that must answer, when the user gave it or it is remembered.
  let expectedID: DeviceID?
  /// The name that it must bear: one key may run several receivers.
  private let expectedName: String?
  /// Where to dial before discovery has said anything.
  let lastAddresses: [PeerAddress]
  private var previous: Peer?

  /// - Throws: `ambiguous` when `label` begins the IDs of several known devices.
  init(_ selector: PeerSelector, known: KnownDevices) throws {
    let entries = known.matching(selector)
    label = selector.wholeID == nil ? selector.description : nil
    if let label, let first = entries.first, !PeerSelector.label(label, begins: first.id) {
      (expectedID, expectedName) = (first.id, label)
      lastAddresses = first.address.map { [$0] } ?? []
    } else {
      guard Set(entries.map(\.id)).count <= 1 else {
        throw NearbyError(.ambiguous, "several known IDs begin with \(selector); give more of the ID")
      }
      (expectedID, expectedName) = (selector.wholeID ?? entries.first?.id, nil)
      lastAddresses = entries.compactMap(\.address)
    }
  }

  /// Looks for one particular peer: the one that the user picked, or whose link was lost.
  init(_ peer: Peer, lastAt addresses: [PeerAddress]) {
    (label, expectedID, expectedName, lastAddresses, previous) = (nil, peer.id, peer.name, addresses, peer)
  }

  /// Stops holding out for the earlier instance: a killed one stays listed for some seconds.
  mutating func acceptAnyInstance() { previous = nil }

  /// Who is wanted, for messages.
  var description: String { label ?? expectedName ?? expectedID?.short ?? "" }

  /// Whether a peer that has proven its key is the one that was meant.
  func admits(_ peer: Peer) -> Bool {
    if let expectedID { return peer.id == expectedID && isNamedRightly(peer) }
    guard let label else { return false }
    return PeerSelector.label(label, begins: peer.id) || DeviceName.matches(label, peer.name)
  }

  func verdict(among listed: [DiscoveredPeer]) -> Verdict {
    var matches = listed.filter { admits($0.peer) }
    if let expectedID {
      // Another instance will do only once the one that began the transfer is gone.
      if let same = matches.first(where: { $0.peer == previous }) { matches = [same] }
      if !matches.isEmpty { return .certain(expectedID, matches.flatMap(\.addresses)) }
      let others = expectedName == nil ? [] : listed.map(\.peer).filter(isNamedRightly)
      return others.isEmpty ? .nobody : .otherKeys(others.sorted())
    }
    // Anyone can take another's short ID as a name, so an ID wins.
    let byID = matches.filter { PeerSelector.label(label ?? "", begins: $0.peer.id) }
    if !byID.isEmpty { matches = byID }
    guard let id = matches.first?.peer.id else { return .nobody }
    guard matches.allSatisfy({ $0.peer.id == id }) else { return .ambiguous(matches.map(\.peer).sorted()) }
    let addresses = matches.flatMap(\.addresses)
    return byID.isEmpty ? .firstContact(id, addresses) : .certain(id, addresses)
  }

  private func isNamedRightly(_ peer: Peer) -> Bool {
    expectedName.map { DeviceName.matches($0, peer.name) } ?? true
  }
}
