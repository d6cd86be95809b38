import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// What `nearsend` asks its user.
extension Console {
  /// The recipients that the options name, or else those that the user picks.
  func recipients(of sender: Sender, _ wanted: SendRequest.Recipients) async throws -> [Recipient] {
    guard case .named(var request) = wanted else { return try await pickRecipients(of: sender) }
    if case .knownOnly = request.consent, request.mayBeGroup, canAsk {
      request.consent = .confirming(confirmGroup)
    }
    return try await sender.recipients(for: request)
  }

  /// The list goes above the question, where no height of the screen can cut it.
  @Sendable private func confirmGroup(_ devices: [RemoteDevice]) async throws {
    func isFamiliar(_ device: RemoteDevice) -> Bool { device.isKnown || device.isThisDevice }
    let parts = [("Known", devices.filter(isFamiliar)), ("New", devices.filter { !isFamiliar($0) })]
    for (heading, members) in parts where !members.isEmpty {
      let names = TerminalText(joining: members.map(\.text), separator: ", ")
      log(wrapped("\(heading): \(names)", for: .messages))
    }
    guard try await agrees(to: Question("Send to \(Quantity.count(devices.count, "receiver"))?")) else {
      throw NearbyError(.cancelled, "nothing was sent, as the list was not confirmed")
    }
  }

  /// Lets the user choose from the receivers nearby, as they come and go.
  func pickRecipients(of sender: Sender) async throws -> [Recipient] {
    let picker = Picker(
      title: "Send to", placeholder: "Looking for devices that run nearrecv, LocalSend or Quick Share",
      maximum: .max)
    return try await pickRecipients(listedBy: sender.watchNearby, with: picker, noun: "receiver")
  }

  /// The same for whatever `watch` lists, which `noun` names.
  func pickRecipients(
    listedBy watch: @escaping @Sendable (([RemoteDevice]) -> Void) async throws -> Void, with picker: Picker,
    noun: String
  ) async throws -> [Recipient] {
    let (lists, feed) = AsyncStream<[PickerItem<Recipient>]>.makeStream(bufferingPolicy: .bufferingNewest(1))
    return try await withThrowingTaskGroup(of: [Recipient].self) { group in
      group.addTask {
        try await watch { feed.yield($0.map(Self.item)) }
        return []
      }
      group.addTask {
        do {
          return try await self.pick(picker, from: lists)
        } catch is ConsoleError {
          throw NearbyError(.cancelled, "no \(noun) was chosen")
        }
      }
      defer { group.cancelAll() }
      return try await group.next() ?? []
    }
  }

  private static func item(for device: RemoteDevice) -> PickerItem<Recipient> {
    let facts = [device.id?.short, device.addresses.first?.host, device.remark].compactMap { $0 }
    // Without a key, only its address tells a device from a namesake.
    let identity = device.id.map { "\($0) \(device.instance ?? 0)" } ?? "\(device.addresses.prefix(1))"
    var item = PickerItem(
      Recipient(device), id: "\(identity) \(device.name)", title: "\(device.name)",
      detail: "\(facts.joined(separator: "  "))")
    item.isUnlikely = device.isThisDevice
    return item
  }
}
