import Nearby
package import NearbyService
package import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// What `nearrecv` is asked to do, checked for sense.
package struct ReceiveRequest: Sendable {
  /// Nil when it writes to standard output.
  package let folder: BytePath?
  package var options: Receiver.Options = Receiver.Options()
  /// Whether an offer waits for an answer from elsewhere when nobody is at hand.
  package let holdsOffers: Bool
  /// The option that keeps strangers out, if one does.
  package let limitedBy: String?
  /// Whether it is visible to everyone only on the networks where its user said so.
  let goesByNetworks: Bool
  /// How long it waits to accept something.
  package let timeout: Duration?
  /// The shell's command that follows each transfer.
  package let script: [UInt8]?
  package let notifier: Notifier

  package init(_ setup: Setup) throws {
    let given = setup.options
    try setup.checkPageOptions([.noHTTPS, .keepAddress, .renewAddress], canKeepAddress: true)
    try UsageError.checking([
      (given.operands.count > 1, "give one DIR at most"),
      (!given.operands.isEmpty && given.has(.stdout), "--stdout saves nothing, so it takes no DIR"),
      (given.operands.first == [], "DIR is empty; give a folder, or leave it out"),
      (given.time(.idleTimeout) == .zero, "--timeout must be more than 0; 'forever' sets no limit"),
    ])
    let chosen = (given.operands.first ?? given.bytes(.dir)).map { BytePath($0).expandingHome() }
    let stopsAfterOne = given.has(.once) || given.has(.stdout)
    folder = given.has(.stdout) ? nil : chosen ?? setup.settings.defaultInbox
    holdsOffers = given.has(.ask)
    goesByNetworks = given.has(.knownNetworks)
    limitedBy = [.from, .trustedOnly].first(where: given.has)?.name
    timeout = given.time(.idleTimeout).flatMap { $0 < TimeSpan.forever ? $0 : nil }
    script = given.bytes(.exec).flatMap { $0.isEmpty ? nil : $0 }
    notifier = Notifier(
      for: setup.user, notifies: !given.has(.noNotify), copies: given.has(.copy),
      outlivesTransfers: !stopsAfterOne)

    options.protocols = setup.waysIn
    options.isVisible = !given.has(.hidden)
    options.discovery = setup.discovery
    options.strangers = given.has(.yes) ? .accept : given.has(.trustedOnly) ? .decline : .ask
    options.strangerIntents = [.check]
    options.asksAboutStartupFiles = true
    options.allowsMirrors = given.has(.allowMirror)
    options.onlyFrom = Set(given.allTexts(.from).compactMap { DeviceID($0.trimmed) })
    options.sizeLimit = given.size(.maxSize)
    options.stopsAfterOne = stopsAfterOne
    options.passesOn = !given.has(.noRelay)
    options.inbox = setup.inbox
    options.inbox.createsParents = chosen == nil
    options.groupsBySender = given.has(.bySender)
    options.usesDeviceFolders = given.operands.isEmpty && given.withoutDefaults.bytes(.dir) == nil
    options.nextNumber = TransferCounter(in: setup.settings).next
  }
}

extension Setup {
  /// A receiver that takes pairings, and nothing else.
  package func pairingReceiver(as device: LocalDevice) -> Receiver {
    var options = Receiver.Options()
    (options.discovery, options.takesOnlyPairings) = (discovery, true)
    options.nextNumber = TransferCounter(in: settings).next
    return Receiver(device, writingTo: { _ in }, options: options)
  }
}
