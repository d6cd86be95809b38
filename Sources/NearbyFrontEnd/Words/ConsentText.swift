import Nearby
package import NearbyService
import NearbySystem
package import NearbyTerminal
import NearbyTransfer

/// What a user must know before a yes, the gravest first.
enum ConsentWarning: Equatable, Sendable {
  case namesake(of: DeviceID)
  case successor(of: DeviceID)
  case unverified, pairs, storesStartupFiles, replaces, forces, removes, listsNames, setsModes, watches

  /// The sentence, and the same in a few words: all that can come together must fit a notification.
  var words: (full: String, brief: String) {
    switch self {
    case .namesake(let known):
      (
        "This is not the device that you know by that name (\(known.short))",
        "Not the one you know by that name."
      )
    case .successor(let known):
      (
        "This is not the device that last answered at that address (\(known.short))",
        "Not the one you know at that address."
      )
    case .unverified: ("The sender's name cannot be verified", "The name cannot be verified.")
    case .pairs:
      (
        "Each device will then accept the other's offers without asking",
        "Each will accept the other's offers unasked."
      )
    case .replaces: ("Files that differ will be replaced", "Files will be replaced.")
    case .forces:
      ("Files that differ will be replaced, even your own work (--force)", "--force replaces your own work.")
    case .storesStartupFiles:
      (
        "It stores settings or programs that run as you: dot names, or bin, in your home folder",
        "It can run programs as you."
      )
    case .removes:
      ("Whatever else is in these folders here will be moved to the trash", "Others go to the trash.")
    case .listsNames:
      ("The sender will see the names of all that is in these folders here", "It sees your files' names.")
    case .setsModes:
      ("The sender sets modes, ACLs and attributes, whatever your umask", "It sets modes and ACLs.")
    case .watches:
      (
        "Later changes to these will follow unasked, until a day passes with none",
        "Changes follow unasked."
      )
    }
  }

  var line: TerminalText { "  \(TerminalText(verbatim: words.full), .warning)" }
}

extension RemoteDevice {
  /// How its key is not the one that is remembered.
  var keyWarnings: [ConsentWarning] {
    [rememberedNamesake.map(ConsentWarning.namesake), rememberedAtAddress.map(ConsentWarning.successor)]
      .compactMap { $0 }
  }
}

/// The words of a question about an offer, a request to read or a pairing.
extension Transfer {
  var warnings: [ConsentWarning] {
    let offer = kind.offer
    let cases: [(applies: Bool, warning: ConsentWarning)] = [
      (code == nil || peer.id == nil, .unverified), (isPairing, .pairs),
      (storesStartupFiles, .storesStartupFiles),
      (
        replacesFiles,
        offer?.intent == .update && offer?.features.contains(.force) == true ? .forces : .replaces
      ),
      (offer?.intent == .mirror, .removes), (offer?.intent == .preview, .listsNames),
      (offer?.features.contains(.archive) == true, .setsModes), (offer?.isWatch == true, .watches),
    ]
    return peer.keyWarnings + cases.filter(\.applies).map(\.warning)
  }

  /// What the peer asks, after its name: `offers photos (3 files, 1.50 MB)`.
  var wish: TerminalText {
    guard let offer = kind.offer else {
      if case .restoring = kind { return "wants to get back files that it has sent here" }
      return isPairing ? "wants to pair" : "wants to read \(kind.names.title())"
    }
    let verbs: [Offer.Intent: String] = [
      .check: "wants to check whether you have", .mirror: "wants to mirror",
      .preview: "wants to preview a mirror of",
    ]
    return "\(verbs[offer.intent] ?? "offers") \(offer.headline)"
  }

  /// Where it goes, and what comes with it.
  var particulars: [TerminalText] {
    guard let offer = kind.offer else { return [] }
    var lines: [TerminalText] = offer.folder.map { ["  In the folder \(bytes: $0.bytes, .bold)"] } ?? []
    if offer.folderCount > 1 { lines.append("  With \(Quantity.count(offer.folderCount, "folder"))") }
    if offer.text != nil, !offer.names.isEmpty { lines.append("  With a message") }
    return lines
  }

  /// The names that the headline only counts.
  var nameList: [TerminalText] {
    let (names, unnamed) = (kind.names, kind.offer?.otherNameCount ?? 0)
    return names.count > 2 ? names.lines(limit: FrontEndLimits.namesShown, unnamed: unnamed) : []
  }

  /// All that a yes allows, and all else that a user should know before giving it. The names come last, as
  /// they are what a small terminal cuts off.
  package var consentDetails: [TerminalText] { consentTerms + nameList }

  /// The same without the list of names.
  var consentTerms: [TerminalText] {
    let request: TerminalText = "\(peer.text) \(wish)"
    if isPairing { return [request] + peer.pairingTerms(code: code) }
    let other = isFetch ? "fetcher" : "sender"
    let codeLine: [TerminalText] =
      code.map { ["  Code \($0, .accent) \("(the \(other) must show the same)", .dim)"] } ?? []
    return [request] + codeLine + warnings.map(\.line) + particulars
  }
}
