package import Nearby
import NearbyLocalSend
import NearbyRadio
package import NearbyService
package import NearbyTerminal
import NearbyTransfer

extension NearbyError {
  /// Any error as the commands show it: with a code, and with the next step in terms of their options.
  package init(reporting error: any Error) {
    if let usage = error as? UsageError {
      self.init(.usage, usage.message)
      return
    }
    self.init(wrapping: error)
    if let advice = (cause as? FetchFailure)?.advice { self.init(code, "\(message); \(advice)") }
    if cause is UnencryptedDevice { self.init(code, "\(message), or send with --no-https", cause: cause) }
    guard let cause = cause as? FailureCause else { return }
    var code = code
    if case .protocolLacks = cause { code = .usage }
    self.init(code, message + (cause.advice.map { "; " + $0 } ?? ""), cause: cause)
  }
}

extension FailureCause {
  /// What to add to the last sentence when nobody was found, where there is an adapter.
  package static var radioHint: String {
    Adapter.exists ? ". With no network in common, use --radio on both machines" : ""
  }

  var advice: String? {
    switch self {
    case .nobodyFound(let wanted, let protocolName, let names):
      if let title = protocolName.title {
        return "check that the \(title) app is open there, or send by address: "
          + "--protocol \(protocolName) --to ADDRESS[:PORT]"
      }
      guard !names.isEmpty else {
        return "check that nearrecv runs there. If this network blocks multicast, send by address: "
          + "--to ADDRESS[:PORT] (see 'nearpeer doctor')" + Self.radioHint
      }
      let guess = Suggestion.closest(to: String(wanted.prefix { $0 != "." }), among: names)
      let others = names.prefix(FrontEndLimits.namesShown).joined(separator: ", ")
      return (guess.map { "did you mean '\($0)'? Otherwise" } ?? "nearby: \(others). Either choose one, or")
        + " start nearrecv there, or send by address: --to ADDRESS[:PORT]" + Self.radioHint
    case .severalFound(let example):
      return example.map { "name one by its ID, as in --to \($0.short)" } ?? "pick one from the list"
    case .keyChanged(let name):
      return "if its key really changed, run: nearpeer forget \(shellQuoted(name))"
    case .onlyStrangers:
      return "--yes takes the others too"
    case .seenButSilent:
      return "a firewall there may block its port: run 'nearpeer doctor' on it"
    case .silentAddress:
      return "check that nearrecv runs there, on that port (for LocalSend, add --protocol localsend)"
    case .offerUnanswered:
      return "--timeout waits longer"
    case .protocolLacks(let ability):
      let options: [(ProtocolAbilities, Option)] = [
        (.checking, .check), (.comparisonCode, .verify), (.durability, .removeSource), (.mirroring, .mirror),
        (.updating, .watchPaths),
      ]
      return options.first { $0.0 == ability }.map { "send without --\($0.1.name)" }
    }
  }
}

extension Refusal {
  /// Why, for the receiver's own user, and what would accept.
  package func advice(about transfer: Transfer) -> String {
    let id = transfer.peer.id
    let trust = id.map { ", or run: nearpeer trust \($0)" } ?? ""
    return switch self {
    case .notTheExpectedSender: "it is not the sender given to --from"
    case .notTrusted: "it is not trusted; drop --trusted-only\(trust)"
    case .nobodyToAsk where transfer.isReadRequest:
      "there is no terminal to ask on; use --yes" + (id.map { ", or --to \($0)" } ?? "")
    case .nobodyToAsk: "there is no terminal to ask on; use --yes or --ask\(trust)"
    case .notAllowed(.mirror), .notAllowed(.preview):
      "a mirror needs your yes, or --allow-mirror and a trusted sender"
    case .notAllowed: "it would replace files; use --on-conflict overwrite\(trust)"
    case .archiveNotAllowed: "it would set modes and ACLs; use --on-conflict overwrite\(trust)"
    case .tooLarge(let limit): "it is over the --max-size of \(Quantity.bytes(limit))"
    case .notOneFile: "--stdout takes only one file or stream"
    case .busy: "no more transfers can run; --once takes just one"
    case .notVisible: "'nearpeer visible' keeps it out"
    case .pairingUnconfirmed: "nobody could confirm it; run 'nearpeer pair' here first"
    case .notAPairing: "only nearrecv takes offers"
    case .byUser: "you said no"
    }
  }
}

extension FetchFailure {
  /// The next step, where it is another than for a sender.
  var advice: String? {
    switch cause {
    case .nobodyFound(let wanted, _, let names):
      let guess = Suggestion.closest(to: wanted, among: names).map { "did you mean '\($0)'? Otherwise " }
      return (guess ?? "") + "start 'nearsend --share' there, or give its address: --from ADDRESS[:PORT]"
    case .severalFound(let example?): return "name one by its ID, as in --from \(example.short)"
    case .silentAddress: return "check that 'nearsend --share' runs there, on that port"
    default: return cause.advice
    }
  }
}

extension NearbyError.Code {
  /// A command line or `config` that cannot be followed.
  package static let usage: Self = Self(rawValue: "usage")
}

extension TerminalText {
  /// An error or notice on one line. Its backslashes stay, since paths in it are already written with them.
  package init(sentence: String) {
    self.init(verbatim: sentence.unicodeScalars.map { $0 == "\n" ? "\\n" : String($0) }.joined())
  }
}
