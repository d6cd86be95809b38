import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer`: this user's receivers, this device's identity, the devices that it knows, and tests of the network.
struct PeerCommand: Sendable {
  /// The options that only one subcommand takes.
  private static let owners: [(Option, String)] = [
    (.renew, "id"), (.watchStatus, "status"), (.always, "accept"), (.acceptInto, "accept"), (.code, "accept"),
    (.visibleFor, "visible"), (.since, "history"), (.historyPeer, "history"), (.clear, "history"),
  ]

  private let invocation: Invocation
  private let name: String
  /// The operand as it was written.
  private let word: String?
  private let operand: PeerSelector?

  private var output: CommandOutput { invocation.output }
  private var store: KnownDeviceStore { invocation.settings.knownDevices }

  init(_ invocation: Invocation) throws {
    self.invocation = invocation
    let words = invocation.options.operands.map { String(decoding: $0, as: UTF8.self) }
    let subcommand = try Self.subcommand(named: words.first)
    name = subcommand.name
    let counts = subcommand.operand.isEmpty ? 1...1 : subcommand.operand.hasPrefix("[") ? 1...2 : 2...2
    guard counts.contains(words.count) else {
      throw UsageError("usage: nearpeer \(name) \(subcommand.operand)".trimmed)
    }
    word = words.dropFirst().first
    operand = word.flatMap(PeerSelector.init)
    guard word == nil || operand != nil || subcommand.words != nil else {
      throw UsageError("'\(words[1])' is neither a name, an ID nor an address")
    }
    for (option, owner) in Self.owners where owner != name && invocation.options.has(option) {
      throw UsageError("--\(option.name) goes with 'nearpeer \(owner)'")
    }
  }

  func run() async throws -> ExitStatus {
    switch (name, operand) {
    case ("id", _): try printID()
    case ("status", _): try await StatusCommand(invocation: invocation).status()
    case ("visible", _): try await StatusCommand(invocation: invocation).visible(word)
    case ("accept", _): try await AnswerCommand(invocation: invocation).run(.accept, number: word ?? "")
    case ("decline", _): try await AnswerCommand(invocation: invocation).run(.decline, number: word ?? "")
    case ("cancel", _): try await AnswerCommand(invocation: invocation).run(.cancel, number: word ?? "")
    case ("pair", nil): try await PairCommand(invocation).wait()
    case ("pair", _): try await PairCommand(invocation).call(Recipient(word ?? ""))
    case ("known", _): try await listKnown()
    case ("names", _): try await listNames()
    case ("trust", let peer?): try await TrustCommand(invocation: invocation).trust(peer)
    case ("forget", let peer?): try await TrustCommand(invocation: invocation).forget(peer)
    case ("ping", let peer?): try await PingCommand(invocation: invocation).ping(peer)
    case ("history", _): try await HistoryCommand(invocation: invocation).run()
    case ("doctor", _): return try await DoctorCommand(invocation: invocation).run()
    default: throw UsageError("unknown command '\(name)'; see 'nearpeer --help'")
    }
    try output.checkNothingLost()
    return .success
  }

  private static func subcommand(named word: String?) throws(UsageError) -> OptionTable.Subcommand {
    let all = OptionTable.nearpeer.subcommands
    if let subcommand = all.first(where: { $0.name == word?.lowercased() }) { return subcommand }
    let choices = "choose from " + all.map(\.name).joined(separator: ", ")
    guard let word else { throw UsageError("no command given; \(choices)") }
    let guess = Suggestion.closest(to: word, among: all.map(\.name))
    throw UsageError("unknown command '\(word)'; " + (guess.map { "did you mean '\($0)'?" } ?? choices))
  }

  private func printID() throws {
    let path = try invocation.settings.identityPath
    let renews = invocation.options.has(.renew)
    let id = try (renews ? Identity.renew(storedAt: path) : Identity(storedAt: path)).id
    try output.deliver("\(id)", event: "identity") {
      $0.add("name", invocation.name)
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
    let nearby = try await OwnProtocol.receivers(
      within: CommandLimits.completionWait, options: invocation.discovery)
    let names = Set(try await store.devices.compactMap(\.name) + nearby.map(\.peer.name))
    for name in names.sorted() {
      output.event("name") { $0.add("name", name) }
      output.result(TerminalText(sentence: name))
    }
  }
}
