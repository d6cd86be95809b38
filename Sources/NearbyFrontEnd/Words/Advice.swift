package import Nearby
import NearbyLocalSend
import NearbyQuickShare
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
    if let advice = peerReason?.advice { self.init(code, "\(message); \(advice)") }
    if let lack = cause as? Offer.Unhonoured { self.init(code, lack.sentence(prefix: "--")) }
    if code == .outdatedPeer { self.init(code, "\(message), or send with --force") }
    if code == .notInTrash {
      self.init(
        code,
        "\(message); 'nearpeer trash' lists what this machine keeps, and 'nearpeer trash --from PEER' what a "
          + "receiver keeps of your files")
    }
    if code == .diskMissing { self.init(code, "\(message), or start with --force if it is gone for good") }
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
    case .nobodyFound(.sharer, let wanted, _, let names):
      let guess = Suggestion.closest(to: wanted, among: names).map { "did you mean '\($0)'? Otherwise " }
      return (guess ?? "") + "start 'nearsend --share' there, or give its address: --from ADDRESS[:PORT]"
    case .nobodyFound(.receiver, _, .quickShare, _):
      return "open Quick Share's receive screen there, visible to everyone, or send with --qr"
    case .nobodyFound(.receiver, let wanted, let protocolName, let names):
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
    case .severalFound(let role, let example):
      let option = role == .sharer ? "--from" : "--to"
      return example.map { "name one by its ID, as in \(option) \($0.short)" } ?? "pick one from the list"
    case .keyChanged(let words):
      let commands = words.map { "nearpeer forget \(shellQuoted($0))" }
      return "if its key really changed, run: " + commands.joined(separator: " && ")
    case .unknownDevice:
      return "give its whole ID, as 'nearpeer id' prints it there"
    case .damagedHistory:
      return "'nearpeer history --clear' starts a new history"
    case .onlyStrangers:
      return "--yes takes the others too"
    case .seenButSilent:
      return "a firewall there may block its port: run 'nearpeer doctor' on it"
    case .silentAddress(.sharer):
      return "check that 'nearsend --share' runs there, on that port"
    case .silentAddress(.receiver):
      return "check that nearrecv runs there, on that port (for LocalSend, add --protocol localsend)"
    case .unanswered:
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
      "a mirror needs your yes" + (id.map { ", or: nearpeer trust \($0) --dir DIR --allow-mirror" } ?? "")
    case .notAllowed: "it would replace files; use --on-conflict overwrite\(trust)"
    case .archiveNotAllowed: "it would set modes and ACLs; use --on-conflict overwrite\(trust)"
    case .noLastingRight:
      "a background watch needs a right that lasts"
        + (id.map {
          ": nearpeer trust \($0)" + (transfer.offer.intent.isMirroring ? " --dir DIR --allow-mirror" : "")
        } ?? "")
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

extension NearbyError.Code {
  /// What would get a request past the peer that gave this reason. Its user most likely runs the commands too.
  fileprivate var advice: String? {
    let trust = "'nearpeer trust' with this device's ID"
    return switch self {
    case .notTrusted: "it needs \(trust)"
    case .nobodyToAsk: "it needs --yes, or \(trust)"
    case .notAReader: "it needs --yes, or --to with this device's ID"
    case .mirrorNotAllowed:
      "for --mirror or a restore unasked, it needs \(trust), --dir DIR and --allow-mirror"
    case .noLastingRight: "for --background, it needs \(trust), and for a mirror --dir DIR --allow-mirror"
    case .checkNotAllowed: "for --check, it needs \(trust)"
    case .updateNotAllowed: "for --update, it needs \(trust)"
    case .archiveNotAllowed: "for --archive, it needs \(trust)"
    case .notVisible: "see 'nearpeer visible' there"
    case .pairingUnconfirmed: "run 'nearpeer pair' there first"
    case .notAReceiver: "start nearrecv there"
    case .notASharer: "start 'nearsend --share' there"
    default: nil
    }
  }

  /// A command line or `config` that cannot be followed.
  package static let usage: Self = Self(rawValue: "usage")
}

extension TerminalText {
  /// An error or notice on one line. Its backslashes stay, since paths in it are already written with them.
  package init(sentence: String) {
    self.init(verbatim: sentence.unicodeScalars.map { $0 == "\n" ? "\\n" : String($0) }.joined())
  }
}
