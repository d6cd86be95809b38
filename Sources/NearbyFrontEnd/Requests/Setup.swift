package import Nearby
import NearbyRadio
package import NearbyService
package import NearbySystem
package import NearbyTerminal
package import NearbyTransfer

/// What any request is made from: the options over their defaults, the settings folder, and the user.
///
/// A front end cannot look into the options. It gets a `SendRequest`, `ReceiveRequest`, `FetchRequest` or
/// `PeerRequest`, in which they are checked and have become the libraries' own values.
package struct Setup: Sendable {
  let options: OptionValues
  package let settings: SettingsFolder
  let user: any User

  package init(_ options: OptionValues, in settings: SettingsFolder, for user: any User) {
    (self.options, self.settings, self.user) = (options, settings, user)
  }

  package var name: String { options.text(.name)?.trimmed ?? DeviceName.fitting(CurrentProcess.hostName) }

  package var reporting: Reporting { Reporting(options) }

  package var discovery: DiscoveryOptions {
    var discovery = DiscoveryOptions(interfaces: options.allTexts(.interface))
    discovery.usesRadio = options.has(.radio)
    if discovery.usesRadio { discovery.directWiFi = directWiFi }
    return discovery
  }

  /// How long to look for all who are nearby: `--wait`, or else `usual`, which is too short for a radio.
  func lookingTime(usually usual: Duration) -> Duration {
    options.time(.wait) ?? (options.has(.radio) ? FrontEndLimits.radioListWait : usual)
  }

  /// How to look for a receiver.
  package var searchOptions: Sender.Options {
    var search = Sender.Options()
    search.discovery = discovery
    if options.has(.radio) { search.searchTime = FrontEndLimits.radioSearchTime }
    if let wait = options.time(.wait) { (search.searchTime, search.waitsAtAddress) = (wait, true) }
    return search
  }

  /// How to look for a peer that may ask its user, wait for the answer, and confirm the code.
  var askingOptions: Sender.Options {
    var asking = searchOptions
    if let timeout = options.time(.timeout) { asking.answerTime = timeout < TimeSpan.forever ? timeout : nil }
    asking.verifiesCode = options.has(.verify)
    asking.confirm = confirmRecipient
    return asking
  }

  /// This user's device, which a receiver needs: senders remember its key.
  package func device(named other: String? = nil) async throws -> LocalDevice {
    do {
      return try await LocalDevice(name: other ?? name)
    } catch let error as NearbyError where error.meansKeyCannotBeKept {
      throw NearbyError(
        .systemFailure, "\(error.message); set HOME or XDG_CONFIG_HOME to a folder that you can write to",
        cause: error.cause)
    }
  }

  /// The same for a command that only dials, which can do without a lasting key.
  package func diallingDevice() async throws -> LocalDevice {
    do {
      return try await device()
    } catch let error as NearbyError where error.meansKeyCannotBeKept {
      user.warn("using a one-off key, so receivers see a stranger: \(error.message)")
      return try await LocalDevice.oneOff(name: name)
    }
  }

  /// How the options ask for files to be saved.
  var inbox: Inbox.Options {
    let policies: [Inbox.ConflictPolicy] = [.rename, .overwrite, .skip]
    var inbox = Inbox.Options()
    inbox.conflictPolicy = policies.first { $0.description == options.choice(.onConflict) } ?? .rename
    inbox.flushes = !options.has(.noSync)
    inbox.trashLifetime = options.time(.keepTrash) ?? inbox.trashLifetime
    inbox.stampFile = LocalPath(raw: settings.stateFolder.appending("stamps-1.sqlite"))
    inbox.diskFile = LocalPath(raw: settings.stateFolder.appending("disks"))
    inbox.forgetsMissingDisks = options.has(.force)
    inbox.namesEveryFile = Reporting(options).namesEveryFile
    return inbox
  }

  /// Asks whether to run an update again, and replace the receiver's own work that these have left.
  package func agreesToForce(_ summaries: [TransferSummary], at place: TerminalText) async -> Bool {
    let count = summaries.reduce(0) { $0 + $1.keptWorkCount }
    guard count > 0, user.canAsk, !options.has(.json), !options.has(.removeSource) else { return false }
    let question = Question(
      "Replace \(Quantity.count(count, "file")) \(place) all the same?",
      details: ["What is replaced goes to the trash."])
    return (try? await user.agrees(to: question)) == true
  }

  /// Asks whether to run a mirror again, and remove what these have held back. Returns the limit that lets just that go.
  package func agreedRemovals(_ summaries: [TransferSummary], at place: TerminalText) async -> RemovalLimit? {
    guard let count = summaries.map(\.heldRemovalCount).max(), count > 0, user.canAsk, !options.has(.json),
      options.removalLimit == .half
    else { return nil }
    let question = Question(
      "Remove \(Quantity.count(count, "file")) \(place) all the same?",
      details: ["What is removed goes to the trash."])
    return (try? await user.agrees(to: question)) == true ? .files(count) : nil
  }

  /// The command that was typed, for just these recipients.
  package func commandLine(sendingTo names: [String]) -> String {
    options.commandLine(of: .nearsend, adding: names.map { (.to, Array($0.utf8)) }, without: [.to, .all])
  }

  private var directWiFi: DirectWiFi {
    var setting: DirectWiFi =
      switch options.choice(.directWiFi) {
      case "always": .always
      case "never": .never
      default: .asking(mayLeave)
      }
    setting.leavingHint = "--direct-wifi always allows that"
    return setting
  }

  @Sendable private func mayLeave(_ network: String, for peer: Peer) async -> Bool {
    let question = Question(
      "Leave the Wi-Fi network \(network, .bold) until the transfer is over?",
      details: ["Bluetooth is slow, and a direct Wi-Fi link to \(peer.name, .bold) needs the radio."])
    return user.canAsk ? (try? await user.agrees(to: question)) == true : false
  }

  /// Asks whether the recipient is the one that is meant.
  @Sendable private func confirmRecipient(of transfer: Transfer) async throws -> Bool {
    let peer = transfer.peer
    guard user.canAsk else { return false }
    // Without a code, the key is all that there is to compare.
    let proof: TerminalText? =
      transfer.code.map { "  Code \($0, .accent)" } ?? peer.id.map { "  ID \($0, .accent)" }
    let details = [transfer.offering] + (proof.map { [$0] } ?? []) + peer.keyWarnings.map(\.line)
    let question: TerminalText =
      transfer.code == nil
      ? "\(transfer.isFetch ? "Go on" : "Send") all the same?" : "Does \(peer.name) show the same code?"
    return try await user.agrees(to: Question(question, details: details))
  }
}

extension NearbyError {
  fileprivate var meansKeyCannotBeKept: Bool { code == .systemFailure && cause is SystemError }
}
