import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// `nearsend`: lists receivers, or sends one source to any number of them at once.
struct SendCommand: Sendable {
  private let invocation: Invocation
  private let request: SendRequest

  private var output: CommandOutput { invocation.output }

  init(_ invocation: Invocation) async throws {
    self.invocation = invocation
    request = try await SendRequest(invocation.setup, input: StandardInput(signals: invocation.signals))
  }

  func run() async throws -> ExitStatus {
    CurrentProcess.raiseDescriptorLimit()
    switch request.action {
    case .list(let time):
      return try await list(within: time)
    case .share(let share):
      return try await ShareCommand(invocation: invocation, request: share).run()
    case .describe(let payload):
      let source = try await walk(payload)
      return try await output.summingUp(source) {
        try await output.describe(source, options: request.options.transfer)
      }
    case .serve(let payload):
      let source = try await source(of: payload)
      // A page may run for days, so this comes first.
      let listing = await output.summingUp(source) { .success }
      let status = try await sending(as: invocation.setup.diallingDevice()) { sender, printer in
        printer.expect(serving: source.makeOffer())
        try await sender.serve(source)
        return []
      }
      return status == .success ? listing : status
    case .watch(let payload, let wanted):
      try checkForTerminal(sending: payload, to: wanted)
      return try await sending(as: invocation.setup.diallingDevice()) { sender, _ in
        let recipients = try await output.console.recipients(of: sender, wanted)
        return try await sender.watch(payload.items(), listedBy: payload.listing, toEach: recipients)
      }
    case .send(let payload, let wanted):
      try checkForTerminal(sending: payload, to: wanted)
      // Loading the key and setting up TLS take as long as listing a small source.
      async let loading = invocation.setup.diallingDevice()
      let source = try await source(of: payload)
      let device = try await loading
      return try await output.summingUp(source) {
        try await send(source, as: device) { try await output.console.recipients(of: $0, wanted) }
      }
    }
  }

  /// Sends, and asks whether to send again by force to those who have kept their own work.
  private func send(_ source: Source, as device: LocalDevice, to find: (Sender) async throws -> [Recipient])
    async throws
    -> ExitStatus
  {
    var (options, ended): (Sender.Options, [Transfer]) = (request.options, [])
    func round(to find: (Sender) async throws -> [Recipient]) async throws -> ExitStatus {
      try await sending(as: device, options: options) { sender, printer in
        let recipients = try await find(sender)
        ended += try await printer.printing(source.makeOffer(), to: recipients) {
          try await sender.send(source, toEach: recipients)
        }
        return ended
      }
    }
    let status = try await round(to: find)
    let keeping = ended.filter { (try? $0.result?.get().keptWorkCount) ?? 0 > 0 }
    let place: TerminalText =
      keeping.count == 1 ? "on \(keeping[0].peer.text)" : "on \(keeping.count) devices"
    guard source.streams.isEmpty,
      await invocation.setup.agreesToForce(keeping.compactMap { try? $0.result?.get() }, at: place)
    else { return status }
    options.transfer.features.insert(.force)
    ended.removeAll { transfer in keeping.contains { $0 === transfer } }
    return try await round { _ in keeping.compactMap(\.recipient) }
  }

  private func sending(
    as device: LocalDevice, options: Sender.Options? = nil,
    _ body: (Sender, EventPrinter) async throws -> [Transfer]
  )
    async throws -> ExitStatus
  {
    let printer = EventPrinter(invocation, as: device)
    let keptSource = Locked(false)
    let transfers = try await withSender(device, options: options ?? request.options) { event in
      invocation.history?.record(event)
      printer.print(event)
      if case .sourceRemoved(let removal) = event { keptSource.withLock { $0 = !removal.kept.isEmpty } }
    } _: {
      try await body($0, printer)
    }
    // Files that arrived but are still here make the status 1: a script must not think that the space is free.
    return transfers.compactMap(ExitStatus.init).first { $0 != .success }
      ?? (keptSource.withLock { $0 } ? .failure : .success)
  }

  private func list(within time: Duration) async throws -> ExitStatus {
    try await sending(as: invocation.setup.diallingDevice()) { sender, _ in
      let devices = try await sender.nearby(within: time)
      output.list(devices)
      if devices.isEmpty {
        output.message(
          "No receiver is nearby. Start nearrecv there, or try 'nearpeer doctor'\(FailureCause.radioHint).")
      }
      try output.checkNothingLost()
      return []
    }
  }

  private func checkForTerminal(sending payload: Payload, to wanted: SendRequest.Recipients) throws {
    let group: GroupRequest? = if case .named(let group) = wanted { group } else { nil }
    let mustAsk = group == nil || request.options.verifiesCode
    guard mustAsk || group?.mayBeGroup == true else { return }
    output.console.usesControllingTerminal = payload.usesInput
    guard mustAsk, !output.console.canAsk else { return }
    let advice = payload.hint ?? "name one with --to (--list shows them)"
    throw UsageError(
      group == nil
        ? "there is no terminal to choose a receiver on; \(advice)"
        : "--verify needs a terminal to ask on; in a script, give the receiver's whole ID to --to")
  }

  private func walk(_ payload: Payload) async throws -> Source {
    let isWorthSaying = output.console.isLive && !payload.isText
    let source = try await output.whileWaiting(say: isWorthSaying ? "Listing the files" : nil) {
      try await payload.source()
    }
    for notice in source.notices { output.notice(notice) }
    return source
  }

  private func source(of payload: Payload) async throws -> Source {
    let source = try await walk(payload)
    guard source.manifest.hasOnlyFailures else { return source }
    _ = try await output.list(source.manifest)
    throw NearbyError(.incomplete, "no PATH can be sent")
  }
}
