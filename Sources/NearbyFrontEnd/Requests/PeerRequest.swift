import Nearby
package import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// What `nearpeer` is asked to do, checked for sense.
package enum PeerRequest: Sendable {
  case id(renews: Bool)
  case status(watches: Bool)
  /// Shows or changes who can reach the receivers.
  case visible(ControlRequest)
  /// Accepts, declines or cancels.
  case answer(ControlRequest)
  case pair(with: Recipient)
  /// With the name of the only receiver that is to take it, if one was given.
  case awaitPairing(as: String?)
  case known, names
  case trust(TrustRequest)
  case forget(PeerSelector)
  case ping(PeerSelector, count: Int)
  case history(History.Filter, clears: Bool)
  case undo(UndoRequest)
  case doctor(wait: Duration)

  /// The options that only some subcommands take.
  private static let owners: [(Option, [String])] = [
    (.renew, ["id"]), (.watchStatus, ["status"]), (.always, ["accept"]),
    (.acceptInto, ["accept", "restore", "trust"]), (.grantMirror, ["trust"]),
    (.code, ["accept"]), (.visibleFor, ["visible"]), (.since, ["history"]), (.historyPeer, ["history"]),
    (.clear, ["history"]), (.undoFrom, ["trash", "restore"]), (.at, ["restore"]), (.empty, ["trash"]),
    (.surely, ["trash"]),
  ]

  package init(_ setup: Setup) throws {
    let options = setup.options
    let words = options.operands.map { String(decoding: $0, as: UTF8.self) }
    let subcommand = try Self.subcommand(named: words.first)
    let (name, word) = (subcommand.name, words.dropFirst().first)
    let counts = subcommand.operand.isEmpty ? 1...1 : subcommand.operand.hasPrefix("[") ? 1...2 : 2...2
    guard counts.contains(words.count) else {
      throw UsageError("usage: nearpeer \(name) \(subcommand.operand)".trimmed)
    }
    let peer = word.flatMap(PeerSelector.init)
    guard word == nil || peer != nil || subcommand.words != nil || subcommand.takesPath else {
      throw UsageError("'\(words[1])' is neither a name, an ID nor an address")
    }
    for (option, owners) in Self.owners where !owners.contains(name) && options.has(option) {
      throw UsageError(
        "--\(option.name) goes with " + owners.map { "'nearpeer \($0)'" }.joined(separator: " or "))
    }
    self =
      switch (name, peer) {
      case ("id", _): .id(renews: options.has(.renew))
      case ("status", _): .status(watches: options.has(.watchStatus))
      case ("visible", _): .visible(try Self.visibility(word, for: options.time(.visibleFor)))
      case ("accept", _): .answer(try Self.answer(.accept, to: words[1], with: options))
      case ("decline", _): .answer(try Self.answer(.decline, to: words[1], with: options))
      case ("cancel", _): .answer(try Self.answer(.cancel, to: words[1], with: options))
      case ("pair", nil): .awaitPairing(as: options.withoutDefaults.text(.name)?.trimmed)
      case ("pair", _): .pair(with: Recipient(words[1]))
      case ("known", _): .known
      case ("names", _): .names
      case ("trust", let peer?): .trust(TrustRequest(of: peer, by: options))
      case ("forget", let peer?): .forget(peer)
      case ("ping", let peer?):
        .ping(peer, count: options.text(.count).flatMap { Int($0) } ?? FrontEndLimits.defaultPings)
      case ("history", _): .history(try Self.filter(by: options), clears: options.has(.clear))
      case ("trash", _), ("restore", _): .undo(try UndoRequest(setup, restores: name == "restore"))
      case ("doctor", _): .doctor(wait: setup.lookingTime(usually: FrontEndLimits.doctorWait))
      default: throw UsageError("unknown command '\(name)'; see 'nearpeer --help'")
      }
  }

  private static func subcommand(named word: String?) throws(UsageError) -> OptionTable.Subcommand {
    let all = OptionTable.nearpeer.subcommands
    if let subcommand = all.first(where: { $0.name == word?.lowercased() }) { return subcommand }
    let choices = "choose from " + all.map(\.name).joined(separator: ", ")
    guard let word else { throw UsageError("no command given; \(choices)") }
    let guess = Suggestion.closest(to: word, among: all.map(\.name))
    throw UsageError("unknown command '\(word)'; " + (guess.map { "did you mean '\($0)'?" } ?? choices))
  }

  private static func visibility(_ word: String?, for time: Duration?) throws(UsageError) -> ControlRequest {
    guard let word else {
      guard time == nil else { throw UsageError("--for goes with everyone, trusted or off") }
      return ControlRequest(.status)
    }
    let request = ControlRequest(
      request: .visible, visible: word.trimmed.lowercased(), seconds: time?.seconds)
    guard request.visibility != nil else {
      throw UsageError("choose everyone, trusted or off, not '\(word)'")
    }
    return request
  }

  private static func answer(_ verb: ControlRequest.Verb, to written: String, with options: OptionValues)
    throws(UsageError) -> ControlRequest
  {
    guard let number = Int(written.trimmed), number >= 0 else {
      throw UsageError("'\(written)' is not a number from 'nearpeer status'")
    }
    return ControlRequest(
      request: verb, number: number, always: options.has(.always),
      dirHex: options.bytes(.acceptInto).map { BytePath($0).absolute.bytes.hex }, code: options.text(.code))
  }

  private static func filter(by options: OptionValues) throws -> History.Filter {
    var filter = History.Filter()
    filter.since = try options.text(.since).map { try Timestamp.moment(typedAs: $0, for: .since) }
    filter.peer = options.text(.historyPeer).flatMap(PeerSelector.init)
    return filter
  }
}
