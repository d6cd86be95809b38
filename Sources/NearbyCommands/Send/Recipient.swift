import Nearby
import NearbySystem
import NearbyTerminal

/// Somebody to send to.
enum Recipient: Sendable {
  /// Given to `--to`, and still to be found.
  case named(PeerSelector)
  /// Chosen from the list.
  case picked(DiscoveredPeer)

  /// What is known of it before it has answered.
  var party: Party {
    switch self {
    case .named(let selector): Party(name: selector.description, id: nil, protocolName: "nearby")
    case .picked(let found): Party(found.peer)
    }
  }

  /// Lets the user choose from the receivers nearby, as they come and go.
  static func pick(from directory: PeerDirectory, known: KnownDevices, on console: Console) async throws
    -> [Recipient]
  {
    let (lists, feed) = AsyncStream<[PickerItem<Recipient>]>.makeStream(bufferingPolicy: .bufferingNewest(1))
    return try await withThrowingTaskGroup(of: [Recipient].self) { group in
      group.addTask {
        var shown: [DiscoveredPeer] = []
        while true {
          shown = try await directory.first { [shown] in $0 == shown ? nil : $0 }
          feed.yield(shown.map { item(for: $0, known: known) })
        }
      }
      group.addTask {
        let picker = Picker(
          title: "Send to", placeholder: "Looking for machines that run nearrecv", maximum: .max)
        do {
          return try await console.pick(picker, from: lists)
        } catch is ConsoleError {
          throw NearbyError(.cancelled, "no receiver was chosen")
        }
      }
      defer { group.cancelAll() }
      return try await group.next() ?? []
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
}
