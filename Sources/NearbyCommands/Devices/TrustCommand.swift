import Nearby
import NearbyFrontEnd
import NearbyService
import NearbyTerminal

/// `nearpeer trust` and `nearpeer forget`.
struct TrustCommand {
  let invocation: Invocation

  private var output: CommandOutput { invocation.output }

  func trust(_ request: TrustRequest) async throws {
    let entries = try await invocation.setup.trust(request, probing: probe, confirming: confirms)
    entries.map(RemoteDevice.init).forEach(output.peerEvent)
    let place: TerminalText = entries.first?.ownFolder.map { ", \(TerminalText(sentence: $0.words))" } ?? ""
    output.success("Offers from \(Self.text(for: entries)) are now accepted without asking\(place)")
  }

  func forget(_ selector: PeerSelector) async throws {
    if let holders = try await invocation.setup.forget(address: selector) {
      holders.map(RemoteDevice.init).forEach(output.peerEvent)
      return output.success("Forgot the address \(selector, .bold), and kept \(Self.text(for: holders))")
    }
    let forgotten = try await invocation.setup.forget(selector)
    for entry in forgotten {
      output.peerEvent(
        RemoteDevice(
          KnownDevice(
            id: entry.id, name: entry.name, address: entry.address, protocolName: entry.protocolName)))
    }
    output.success("Forgot \(Self.text(for: forgotten))")
  }

  private func probe(_ selector: PeerSelector) async throws -> KnownDevice {
    try await PingCommand(invocation: invocation).probe(selector) {
      KnownDevice(id: $0.peer.id, name: $0.peer.name)
    }
  }

  private func confirms(_ device: KnownDevice) async throws -> Bool {
    let name = device.name ?? device.id.short
    guard output.console.canAsk else {
      throw UsageError(
        "there is no terminal to confirm on; if 'nearpeer id' on \(name) prints this ID, run: "
          + "nearpeer trust \(device.id)")
    }
    let question = Question(
      "Does 'nearpeer id' print the same there?",
      details: ["\(name, .bold) has the ID", "  \(device.id, .accent)"])
    return try await output.console.agrees(to: question)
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
