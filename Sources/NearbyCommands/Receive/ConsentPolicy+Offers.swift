import Nearby
import NearbyTerminal
import NearbyTransfer

extension ConsentPolicy {
  init(_ options: OptionValues) {
    self.init(
      strangers: options.has(.yes) ? .accept : options.has(.trustedOnly) ? .decline : .ask,
      onlyFrom: Set(options.allTexts(.from).compactMap { DeviceID($0.trimmed) }),
      maximumBytes: options.size(.maxSize),
      overwrites: options.choice(.onConflict) == "overwrite",
      writesToStandardOutput: options.has(.stdout))
  }
}

extension ConsentPolicy.Case {
  init(_ offer: Offer, from sender: DeviceID?, isTrusted: Bool) {
    let isCheck = offer.intent == .check
    let items = offer.fileCount + (offer.text == nil ? 0 : 1)
    self.init(
      sender: sender, isTrusted: isTrusted, bytes: isCheck ? 0 : offer.byteCount,
      replacesFiles: offer.intent == .update,
      fitsStandardOutput: !isCheck && offer.folderCount == 0 && items == 1)
  }
}

extension ConsentPolicy.Refusal {
  var reasonForSender: String {
    switch self {
    case .notTheExpectedSender: "it is waiting for another sender"
    case .notTrusted: "it takes files from trusted devices only; see 'nearpeer trust'"
    case .nobodyToAsk:
      "it has no terminal to ask on; it needs --yes, or 'nearpeer trust' with this device's ID"
    case .updateNeedsTrust: "it takes --update from trusted devices only; see 'nearpeer trust'"
    case .tooLarge(let limit): "it takes at most \(Quantity.bytes(limit))"
    case .notOneFile: "it writes to standard output, so it takes only one file or stream"
    case .busy: "it is busy with other transfers"
    case .byUser: "its user said no"
    }
  }

  /// Why, for the receiver's own user, and what would accept.
  func advice(about sender: Party) -> String {
    let trust = sender.id.map { ", or run: nearpeer trust \($0)" } ?? ""
    return switch self {
    case .notTheExpectedSender: "it is not the sender given to --from"
    case .notTrusted: "it is not trusted; drop --trusted-only\(trust)"
    case .nobodyToAsk: "there is no terminal to ask on; use --yes\(trust)"
    case .updateNeedsTrust: "it would replace files; use --on-conflict overwrite\(trust)"
    case .tooLarge(let limit): "it is over the --max-size of \(Quantity.bytes(limit))"
    case .notOneFile: "--stdout takes only one file or stream"
    case .busy: "no more transfers can run; --once takes just one"
    case .byUser: "you said no"
    }
  }
}
