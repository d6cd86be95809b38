import Nearby
import NearbyLocalSend
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// One transfer to one LocalSend device.
struct LocalSendJob: Sendable {
  /// Not an option, since other users can read a command line.
  private static let pinVariable: String = "NEARBY_LOCALSEND_PIN"

  let report: TransferReport

  private let device: LocalSendDevice
  private let isPicked: Bool
  private let source: Source
  private let settings: OutgoingTransfer.Options
  private let dispatch: Dispatch

  private var options: OptionValues { dispatch.invocation.options }
  private var output: CommandOutput { dispatch.invocation.output }

  init(
    of source: Source, options: OutgoingTransfer.Options, to device: LocalSendDevice, as recipient: Recipient,
    in dispatch: Dispatch
  ) {
    var offer = source.makeOffer()
    offer.folder = options.folder
    report = TransferReport(.sending, offer, party: Party(device), output: dispatch.invocation.output)
    self.source = source
    self.device = device
    self.dispatch = dispatch
    settings = options
    isPicked = if case .pickedLocalSend = recipient { true } else { false }
  }

  /// Runs and reports the transfer. Returns nil if the device is another job's.
  func run() async -> ExitStatus? {
    guard dispatch.localSend.claim(device) else { return nil }
    do {
      try checkOptions()
      try await checkIdentity()
      let transfer = ForeignSender(try await sizedSource(), rateLimit: settings.rateLimit)
      let sender = try await dispatch.localSend.sender()
      let session = OutgoingSession(transfer, to: device, from: sender, options: sessionOptions)
      report.offered(code: nil)
      output.message("Offering \(report.offer.headline) to \(report.party.text) by LocalSend")
      return report.finished(
        try await report.showingProgress { try await session.run(onEvent: report.handle) })
    } catch {
      return report.failed(error)
    }
  }

  private var sessionOptions: OutgoingSession.Options {
    var session = OutgoingSession.Options()
    let timeout = options.time(.timeout) ?? CommandLimits.defaultTimeout
    (session.folder, session.timeout) = (settings.folder, timeout < TimeSpan.forever ? timeout : nil)
    (session.pin, session.onAcceptance) = (pin, remember)
    return session
  }

  /// An offer must state every size, so each stream is first read to its end.
  private func sizedSource() async throws -> Source {
    var streams = source.streams.filter { $0.size == nil }
    for (place, stream) in streams.enumerated() {
      let spool = try await output.whileWaiting(
        say: "Reading \(stream.name.description) to its end, as LocalSend needs its size"
      ) {
        try await withOwnThread(named: "nearby-spool") {
          var cursor = SourceCursor(source.manifest)
          return try await Spool(cursor.open(stream.index))
        }
      }
      (streams[place].read, streams[place].size) = (spool.read, spool.size)
    }
    return try source.replacing(streams)
  }

  /// An option that promises something is refused, not ignored, where the protocol cannot keep the promise.
  private func checkOptions() throws {
    let lacks: [(option: Option, what: String)] = [
      (.check, "cannot compare files"), (.verify, "has no comparison code"),
      (.removeSource, "does not confirm that a file is on the disk"),
    ]
    if let lack = lacks.first(where: { options.has($0.option) }) {
      throw UsageError(
        "\(device.name) speaks LocalSend, which \(lack.what); send without --\(lack.option.name)")
    }
    if options.has(.update) {
      report.notice("LocalSend has no --update; \(device.name) may number files that it has")
    }
  }

  private func checkIdentity() async throws {
    if device.fingerprint == nil {
      report.notice(
        "\(device.name) has encryption switched off, so others on this network can read what is sent")
    }
    guard dispatch.known.suspects(device) else { return }
    let warning = "\(report.party.description) is not the device remembered by that name"
    guard isPicked else { return report.notice(warning) }
    guard
      try await output.console.agrees(to: Question("Send all the same?", details: ["\(warning, .warning)"]))
    else {
      throw NearbyError(.identityMismatch, "nothing was sent to \(report.party.description)")
    }
  }

  /// From the environment if it is there, and after that from the user.
  @Sendable private func pin(afterMisses misses: Int) async throws -> String {
    if misses == 0, let pin = CurrentProcess.environment(Self.pinVariable) {
      return String(decoding: pin, as: UTF8.self).trimmed
    }
    do {
      guard output.console.canAsk else { throw ConsoleError.noTerminal }
      let prompt: TerminalText = "\(misses == 0 ? "" : "That is not its PIN. ")PIN of \(device.name, .bold):"
      return try await output.console.readSecret(prompt).trimmed
    } catch is ConsoleError {
      let problem = misses == 0 ? "asks for a PIN" : "says that the PIN is wrong"
      throw NearbyError(
        .declined, "\(device.name) \(problem); set \(Self.pinVariable), or send from a terminal")
    }
  }

  /// A device that also speaks our protocol keeps its name free for that key.
  @Sendable private func remember(at address: SocketAddress) async {
    guard let id = device.fingerprint, device.nearbyID == nil, !dispatch.known.suspects(device) else {
      return
    }
    await dispatch.remember(report.party.description) {
      $0.remember(id, named: device.name, at: PeerAddress(address), speaksLocalSend: true)
    }
  }
}
