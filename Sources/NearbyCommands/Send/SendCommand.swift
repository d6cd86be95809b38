import Nearby
import NearbyFrontEnd
import NearbyQuickShare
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
    return try await running(act) { await request.alarm?.close() }
  }

  private func act() async throws -> ExitStatus {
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
      let status = try await sending(as: invocation.setup.diallingDevice(), lasting: true) {
        sender, printer, board in
        printer.expect(serving: source.makeOffer())
        board.note(sharing: source.makeOffer().names)
        try await sender.publish(source)
        return []
      }
      return status == .success ? listing : status
    case .watch(let payload, let wanted):
      try checkForTerminal(sending: payload, to: wanted)
      return try await sending(as: invocation.setup.diallingDevice(), lasting: true) { sender, _, _ in
        let recipients = try await output.console.recipients(of: sender, wanted)
        let ended = try await sender.watch(
          payload.items(), listedBy: payload.listing, toEach: recipients,
          waitsForRecipients: request.job != nil)
        guard request.job != nil, let last = ended.first else { return ended }
        await request.alarm?.announce(endOf: last)
        // Its unit is not restarted after this status.
        throw NearbyError(.declined, "the background watch has stopped")
      }
    case .background(let payload, let wanted, let background):
      try checkForTerminal(sending: payload, to: wanted)
      let (source, device) = try await (source(of: payload), invocation.setup.device())
      let passes = Locked<[Transfer]>([])
      let status = try await output.summingUp(source) {
        try await send(source, as: device, options: request.options, noting: passes) {
          try await output.console.recipients(of: $0, wanted)
        }
      }
      for pass in passes.withLock({ $0 }) {
        guard let watch = try await background.start(after: pass) else { continue }
        output.list(watch)
        output.message("It goes on at each login. To end it: \("nearpeer cancel \(watch.number)", .accent)")
      }
      return status
    case .send(let payload, let wanted):
      try checkForTerminal(sending: payload, to: wanted)
      return try await send(payload, to: wanted)
    }
  }

  private func send(_ payload: Payload, to wanted: SendRequest.Recipients) async throws -> ExitStatus {
    let herald = Herald(to: wanted.group?.texts ?? [], options: request.options)
    let loaded = Promise<LocalDevice>()
    // Loading the key and setting up TLS take as long as listing a small source.
    async let _ = {
      loaded.complete(with: await Result(awaiting: { try await invocation.setup.diallingDevice() }))
      if let device = try? await loaded.value { await herald.announce(from: device) }
    }()
    let source = try await herald.following { try await self.source(of: payload, onNames: $0) }
    let device = try await loaded.value
    return try await output.summingUp(source) {
      try await send(source, as: device, options: herald.options) { try await recipients(of: $0, wanted) }
    }
  }

  private func recipients(of sender: Sender, _ wanted: SendRequest.Recipients) async throws -> [Recipient] {
    guard case .scanning(let time) = wanted else {
      return try await output.console.recipients(of: sender, wanted)
    }
    let code = try QuickShareCode()
    output.draw(qrCode: code.url)
    output.message("Scan the code with the camera of an Android phone on this network:")
    output.result("\(code.url, .accent)")
    output.event("qr") { $0.add("url", code.url) }
    return [try await sender.recipient(scanning: code, within: time)]
  }

  /// Sends, and asks whether to send again by force to those who have kept their own work, or to remove
  /// what a mirror has held back.
  private func send(
    _ source: Source, as device: LocalDevice, options: Sender.Options,
    noting ended: Locked<[Transfer]> = Locked([]),
    to find: @escaping @Sendable (Sender) async throws -> [Recipient]
  ) async throws -> ExitStatus {
    var options = options
    func round(to find: @escaping @Sendable (Sender) async throws -> [Recipient]) async throws -> ExitStatus {
      try await sending(as: device, options: options) { sender, printer, _ in
        let recipients = try await find(sender)
        let transfers = try await printer.printing(source.makeOffer(), to: recipients) {
          try await sender.send(source, toEach: recipients)
        }
        ended.withLock { $0 += transfers }
        return ended.withLock { $0 }
      }
    }
    let status = try await round(to: find)
    let keeping = ended.withLock { $0 }.filter {
      (try? $0.result?.get()).map { $0.keptWorkCount + $0.heldRemovalCount > 0 } == true
    }
    let place: TerminalText =
      keeping.count == 1 ? "on \(keeping[0].peer.text)" : "on \(keeping.count) devices"
    let summaries = keeping.compactMap { try? $0.result?.get() }
    guard source.streams.isEmpty else { return status }
    if let limit = await invocation.setup.agreedRemovals(summaries, at: place) {
      options.transfer.removalLimit = limit
    } else {
      guard await invocation.setup.agreesToForce(summaries, at: place) else { return status }
      options.transfer.features.insert(.force)
    }
    ended.withLock { $0.removeAll { transfer in keeping.contains { $0 === transfer } } }
    return try await round { _ in keeping.compactMap(\.recipient) }
  }

  private func sending(
    as device: LocalDevice, options: Sender.Options? = nil, lasting: Bool = false,
    _ body: @escaping @Sendable (Sender, EventPrinter, TransferBoard) async throws -> [Transfer]
  )
    async throws -> ExitStatus
  {
    let printer = EventPrinter(invocation, as: device)
    let keptSource = Locked(false)
    let transfers = try await invocation.setup.controlled(as: device, lasting: lasting, job: request.job) {
      control in
      try await withSender(device, options: options ?? request.options) { event in
        control.board.note(event)
        invocation.history?.record(event)
        request.alarm?.note(event)
        request.job?.note(event)
        printer.print(event)
        if case .sourceRemoved(let removal) = event { keptSource.withLock { $0 = !removal.kept.isEmpty } }
      } _: {
        try await body($0, printer, control.board)
      }
    }
    // Files that arrived but are still here make the status 1: a script must not think that the space is free.
    return transfers?.compactMap(ExitStatus.init).first { $0 != .success }
      ?? (keptSource.withLock { $0 } ? .failure : .success)
  }

  private func list(within time: Duration) async throws -> ExitStatus {
    try await sending(as: invocation.setup.diallingDevice()) { sender, _, _ in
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
    let group = wanted.group
    let mustAsk = group == nil || request.options.verifiesCode
    guard mustAsk || group?.mayBeGroup == true else { return }
    output.console.usesControllingTerminal = payload.usesInput
    guard mustAsk, !output.console.canAsk else { return }
    if case .scanning = wanted {
      throw UsageError("--qr needs a terminal, on which to confirm the phone's PIN")
    }
    let advice = payload.hint ?? "name one with --to (--list shows them)"
    throw UsageError(
      group == nil
        ? "there is no terminal to choose a receiver on; \(advice)"
        : "--verify needs a terminal to ask on; in a script, give the receiver's whole ID to --to")
  }

  private func walk(_ payload: Payload, onNames: Herald.NameHandler? = nil) async throws -> Source {
    let isWorthSaying = output.console.isLive && !payload.isText
    let source = try await output.whileWaiting(say: isWorthSaying ? "Listing the files" : nil) {
      try await payload.source(onNames: onNames)
    }
    for notice in source.notices { output.notice(notice) }
    return source
  }

  private func source(of payload: Payload, onNames: Herald.NameHandler? = nil) async throws -> Source {
    let source = try await walk(payload, onNames: onNames)
    guard source.manifest.hasOnlyFailures else { return source }
    _ = try await output.list(source.manifest)
    throw NearbyError(.incomplete, "no PATH can be sent")
  }
}

extension SendRequest.Recipients {
  /// Nil unless the options name them.
  fileprivate var group: GroupRequest? { if case .named(let group) = self { group } else { nil } }
}
