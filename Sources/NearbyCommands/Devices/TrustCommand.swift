import Nearby
import NearbyService
import NearbyTerminal

/// `nearpeer trust` and `nearpeer forget`.
struct TrustCommand {
  let invocation: Invocation

  private var output: CommandOutput { invocation.output }
  private var store: KnownDeviceStore { invocation.settings.knownDevices }

  func trust(_ selector: PeerSelector) async throws {
    if let title = try await store.load().matching(selector).first?.protocolName.title {
      throw UsageError(
        "'\(selector)' is a \(title) device, and those cannot be trusted; see 'nearrecv --yes'")
    }
    var device = selector.wholeID.map { KnownDevice(id: $0) }
    if device == nil { device = try await confirmed(find(selector)) }
    guard let device else { throw NearbyError(.declined, "nothing was trusted") }
    try await store.trust(device.id, named: device.name)
    let entries = try await store.devices.filter { $0.id == device.id }
    entries.map(RemoteDevice.init).forEach(output.peerEvent)
    output.success("Offers from \(Self.text(for: entries)) are now accepted without asking")
  }

  func forget(_ selector: PeerSelector) async throws {
    let known = try await store.load()
    guard let id = try Self.onlyDevice(in: known, matching: selector)?.id else {
      throw NearbyError(.peerNotFound, "no known device is '\(selector)'; 'nearpeer known' lists them")
    }
    try await store.forget(id)
    let forgotten = known.matching(.id(id))
    for entry in forgotten {
      output.peerEvent(
        RemoteDevice(
          KnownDevice(id: id, name: entry.name, address: entry.address, protocolName: entry.protocolName)))
    }
    output.success("Forgot \(Self.text(for: forgotten))")
  }

  /// The device that `selector` means: a known one, one that was just declined, or a receiver nearby.
  private func find(_ selector: PeerSelector) async throws -> KnownDevice {
    let known = try await store.load()
    if !selector.isAddress, let device = try Self.onlyDevice(in: known, matching: selector) { return device }
    let declined = await invocation.receiverReports().flatMap(\.status.declined).compactMap { peer in
      peer.device.id.map { KnownDevice(id: $0, name: peer.name) }
    }
    if let device = try Self.onlyDevice(in: KnownDevices(entries: declined), matching: selector) {
      return device
    }
    do {
      return try await PingCommand(invocation: invocation).probe(selector) { probe in
        KnownDevice(id: probe.peer.id, name: probe.peer.name)
      }
    } catch let error as NearbyError where error.code == .peerNotFound {
      throw NearbyError(
        .peerNotFound,
        "'\(selector)' is neither known nor receiving nearby; run 'nearpeer id' there and trust that ID")
    }
  }

  private func confirmed(_ device: KnownDevice) async throws -> KnownDevice? {
    let name = device.name ?? device.id.short
    guard output.console.canAsk else {
      throw UsageError(
        "there is no terminal to confirm on; if 'nearpeer id' on \(name) prints this ID, run: "
          + "nearpeer trust \(device.id)")
    }
    let question = Question(
      "Does 'nearpeer id' print the same there?",
      details: ["\(name, .bold) has the ID", "  \(device.id, .accent)"])
    return try await output.console.agrees(to: question) ? device : nil
  }

  private static func onlyDevice(in known: KnownDevices, matching selector: PeerSelector) throws
    -> KnownDevice?
  {
    let entries = known.matching(selector)
    let ids = Set(entries.map(\.id))
    guard ids.count <= 1 else {
      let choices = ids.sorted().map(\.description).joined(separator: " or ")
      throw NearbyError(.ambiguous, "'\(selector)' could be \(choices); give the ID")
    }
    return entries.first
  }

  private static func text(for entries: [KnownDevice]) -> TerminalText {
    let (names, id) = (entries.compactMap(\.name), entries.first?.id.short ?? "")
    return names.isEmpty ? "\(id, .bold)" : "\(names.joined(separator: ", "), .bold) (\(id))"
  }
}

extension Console {
  /// Asks a yes-or-no question. The end of input is a no.
  func agrees(to question: Question) async throws -> Bool {
    do {
      return try await ask(question) == .yes
    } catch is ConsoleError {
      return false
    }
  }
}
