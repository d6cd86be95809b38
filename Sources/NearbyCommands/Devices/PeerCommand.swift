import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer`: this user's receivers, this device's identity, the devices that it knows, and tests of the network.
struct PeerCommand: Sendable {
  let invocation: Invocation

  private var output: CommandOutput { invocation.output }
  private var store: KnownDeviceStore { invocation.setup.settings.knownDevices }

  func run() async throws -> ExitStatus {
    switch try PeerRequest(invocation.setup) {
    case .id(let renews): try printID(renewing: renews)
    case .status(let watches): try await StatusCommand(invocation: invocation).status(watching: watches)
    case .visible(let request): try await StatusCommand(invocation: invocation).visible(request)
    case .answer(let request): try await AnswerCommand(invocation: invocation).run(request)
    case .awaitPairing(let name): try await PairCommand(invocation).wait(as: name)
    case .pair(let recipient): try await PairCommand(invocation).call(recipient)
    case .known: try await listKnown()
    case .names: try await listNames()
    case .trust(let peer): try await TrustCommand(invocation: invocation).trust(peer)
    case .forget(let peer): try await TrustCommand(invocation: invocation).forget(peer)
    case .ping(let peer, let count): try await PingCommand(invocation: invocation).ping(peer, count: count)
    case .history(let filter, clears: true): try await History().remove(matching: filter)
    case .history(let filter, clears: false): try await HistoryCommand(output: output).list(filter)
    case .undo(let request): return try await UndoCommand(invocation: invocation, request: request).run()
    case .doctor(let wait): return try await DoctorCommand(invocation: invocation).run(lookingFor: wait)
    }
    try output.checkNothingLost()
    return .success
  }

  private func printID(renewing renews: Bool) throws {
    let path = try invocation.setup.settings.identityPath
    let id = try (renews ? Identity.renew(storedAt: path) : Identity(storedAt: path)).id
    try output.deliver("\(id)", event: "identity") {
      $0.add("name", invocation.setup.name)
      $0.add("id", id.description)
    }
    if renews {
      output.message("Restart any running nearrecv. Other devices must forget this one and trust it anew.")
    }
  }

  private func listKnown() async throws {
    let entries = try await store.devices
    output.list(entries.map(RemoteDevice.init), withWholeIDs: true)
    if entries.isEmpty { output.message("No devices are known yet.") }
  }

  private func listNames() async throws {
    let nearby = try await Role.receiver.devices(
      within: CommandLimits.completionWait, options: invocation.setup.discovery, known: KnownDevices())
    let names = Set(try await store.devices.compactMap(\.name) + nearby.map(\.name))
    for name in names.sorted() {
      output.event("name") { $0.add("name", name) }
      output.result(TerminalText(sentence: name))
    }
  }
}
