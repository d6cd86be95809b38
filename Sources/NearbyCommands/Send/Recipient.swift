import Nearby
import NearbyLocalSend
import NearbySystem
import NearbyTerminal

/// Somebody to send to.
enum Recipient: Sendable {
  /// Given to `--to`, and still to be found.
  case named(PeerSelector)
  /// Chosen from the list.
  case picked(DiscoveredPeer)
  case pickedLocalSend(LocalSendDevice)

  /// What is known of it before it has answered.
  var party: Party {
    switch self {
    case .named(let selector): Party(name: selector.description, id: nil, protocolName: "nearby")
    case .picked(let found): Party(found.peer)
    case .pickedLocalSend(let device): Party(device)
    }
  }

  /// Lets the user choose from the receivers nearby, as they come and go.
  static func pick(in dispatch: Dispatch) async throws -> [Recipient] {
    let (lists, feed) = AsyncStream<[PickerItem<Recipient>]>.makeStream(bufferingPolicy: .bufferingNewest(1))
    let found = Locked<(peers: [DiscoveredPeer], devices: [LocalSendDevice])>(([], []))
    @Sendable func show(peers: [DiscoveredPeer]? = nil, devices: [LocalSendDevice]? = nil) {
      found.withLock { found in
        found = (peers ?? found.peers, devices ?? found.devices)
        let others = found.devices.besides(found.peers).map { item(for: $0, known: dispatch.known) }
        feed.yield(found.peers.map { item(for: $0, known: dispatch.known) } + others)
      }
    }
    return try await withThrowingTaskGroup(of: [Recipient]?.self) { group in
      group.addTask {
        var shown: [DiscoveredPeer] = []
        while dispatch.invocation.protocolChoice != .localSend {
          shown = try await dispatch.directory.first { [shown] in $0 == shown ? nil : $0 }
          show(peers: shown)
        }
        return nil
      }
      group.addTask {
        try await dispatch.localSend.searching { sender -> [Recipient] in
          var shown: [LocalSendDevice] = []
          while true {
            shown = try await sender.first { [shown] in $0 == shown ? nil : $0 }
            show(devices: shown)
          }
        }
      }
      group.addTask {
        let picker = Picker(
          title: "Send to", placeholder: "Looking for devices that run nearrecv or LocalSend", maximum: .max)
        do {
          return try await dispatch.invocation.output.console.pick(picker, from: lists)
        } catch is ConsoleError {
          throw NearbyError(.cancelled, "no receiver was chosen")
        }
      }
      defer { group.cancelAll() }
      for try await case let chosen? in group { return chosen }
      return []
    }
  }

  private static func item(for found: DiscoveredPeer, known: KnownDevices) -> PickerItem<Recipient> {
    let facts = [
      found.peer.id.short, found.addresses.first?.host ?? "", PeerListing(found, known: known).remark,
    ]
    return PickerItem(
      .picked(found), id: "\(found.peer.id) \(found.peer.instance)", title: "\(found.peer.name)",
      detail: "\(facts.filter { !$0.isEmpty }.joined(separator: "  "))")
  }

  private static func item(for device: LocalSendDevice, known: KnownDevices) -> PickerItem<Recipient> {
    let facts = [
      device.fingerprint?.short, device.addresses.first?.host, PeerListing(device, known: known).remark,
    ]
    return PickerItem(
      .pickedLocalSend(device),
      id: "\(device.fingerprint?.description ?? "\(device.addresses)") \(device.name)",
      title: "\(device.name)", detail: "\(facts.compactMap { $0 }.joined(separator: "  "))")
  }
}
