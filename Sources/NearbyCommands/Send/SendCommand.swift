import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// `nearsend`: lists receivers, or sends one source to any number of them at once.
struct SendCommand: Sendable {
  private let invocation: Invocation

  private var options: OptionValues { invocation.options }
  private var output: CommandOutput { invocation.output }

  init(_ invocation: Invocation) {
    self.invocation = invocation
  }

  func run() async throws -> ExitStatus {
    try invocation.checkPageOptions(
      [.https, .oneDownload, .keepAddress, .renewAddress], canKeepAddress: options.has(.share))
    guard options.has(.share) || !options.withoutDefaults.has(.sharePort) else {
      throw UsageError("--port is for --share; to reach a receiver on another port, use --to HOST:PORT")
    }
    if options.has(.list) { return try await list() }
    var request = try SendRequest(options, input: StandardInput(signals: invocation.signals))
    if options.has(.share) { return try await ShareCommand(invocation, for: request).run() }
    guard !options.has(.webDownloads) || options.withoutDefaults.bytes(.to) == nil else {
      throw UsageError("--web and --to cannot be used together")
    }
    if options.has(.clipboard) { request.pasted = try await Clipboard().read() }
    if options.has(.dryRun) {
      return try await output.describe(source(for: request), options: request.transferOptions)
    }
    if !options.has(.webDownloads) { try checkForTerminal(request) }
    CurrentProcess.raiseDescriptorLimit()
    // Loading the key and setting up TLS take as long as listing a small source.
    async let loading = invocation.diallingDevice()
    let source = options.has(.watchPaths) ? nil : try await source(for: request)
    let device = try await loading
    let printer = EventPrinter(invocation, as: device)
    let keptSource = Locked(false)
    let transfers = try await withSender(device, options: senderOptions(for: request)) { event in
      invocation.history?.record(event)
      printer.print(event)
      if case .sourceRemoved(let removal) = event { keptSource.withLock { $0 = !removal.kept.isEmpty } }
    } _: { sender -> [Transfer] in
      if options.has(.webDownloads), let source {
        printer.expect(publishing: source.makeOffer())
        try await sender.publish(source)
        return []
      }
      let recipients = try await output.console.recipients(of: sender, by: options)
      guard let source else {
        return try await sender.watch(request.items, listedBy: request.listingOptions(), toEach: recipients)
      }
      return try await printer.printing(source.makeOffer(), to: recipients) {
        try await sender.send(source, toEach: recipients)
      }
    }
    // Files that arrived but are still here make the status 1: a script must not think that the space is free.
    return transfers.compactMap(ExitStatus.init).first { $0 != .success }
      ?? (keptSource.withLock { $0 } ? .failure : .success)
  }

  private func senderOptions(for request: SendRequest) -> Sender.Options {
    var settings = invocation.askingOptions
    settings.protocols = invocation.waysOut
    settings.transfer = request.transferOptions
    settings.transfer.namesUnchangedFiles = output.namesEveryFile
    settings.outlastsShutdown = options.has(.retry)
    settings.removesSource = options.has(.removeSource)
    return settings
  }

  private func list() async throws -> ExitStatus {
    guard options.operands.isEmpty else { throw UsageError("--list sends nothing, so it takes no PATH") }
    var settings = invocation.searchOptions
    settings.protocols = invocation.waysOut
    let device = try await invocation.diallingDevice()
    let devices = try await withSender(
      device, options: settings, onEvent: EventPrinter(invocation, as: device).print
    ) {
      try await $0.nearby(within: invocation.lookingTime(usually: CommandLimits.defaultListWait))
    }
    output.list(devices)
    if devices.isEmpty {
      output.message(
        "No receiver is nearby. Start nearrecv there, or try 'nearpeer doctor'\(FailureCause.radioHint).")
    }
    try output.checkNothingLost()
    return .success
  }

  private func checkForTerminal(_ request: SendRequest) throws {
    let (picks, verifies) = (options.bytes(.to) == nil && !options.has(.all), options.has(.verify))
    guard picks || verifies || options.has(.all) || GroupRequest(options.allTexts(.to)).mayBeGroup else {
      return
    }
    output.console.usesControllingTerminal = request.usesInput
    guard picks || verifies, !output.console.canAsk else { return }
    let advice = request.hint ?? "name one with --to (--list shows them)"
    throw UsageError(
      picks
        ? "there is no terminal to choose a receiver on; \(advice)"
        : "--verify needs a terminal to ask on; in a script, give the receiver's whole ID to --to")
  }

  private func source(for request: SendRequest) async throws -> Source {
    let isWorthSaying = output.console.isLive && options.bytes(.text) == nil
    let source = try await output.whileWaiting(say: isWorthSaying ? "Listing the files" : nil) {
      try await request.source()
    }
    for notice in source.notices { output.notice(notice) }
    if source.manifest.hasOnlyFailures, !options.has(.dryRun) {
      _ = try await output.list(source.manifest)
      throw NearbyError(.incomplete, "no PATH can be sent")
    }
    return source
  }
}
