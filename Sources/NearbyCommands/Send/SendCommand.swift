import Nearby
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
    if options.has(.list) { return try await list() }
    let request = try SendRequest(options, input: StandardInput(signals: invocation.signals))
    if options.has(.dryRun) {
      return try await output.describe(source(for: request), options: request.transferOptions(recipients: 1))
    }
    if options.has(.webDownloads) {
      return try await WebOffer(invocation: invocation).serve(source(for: request))
    }
    try checkForTerminal(request)
    CurrentProcess.raiseDescriptorLimit()
    // Loading the key and setting up TLS take as long as listing a small source.
    async let local = invocation.localPeer()
    let source = try await source(for: request)
    let known = try invocation.settings.knownDevices.load()
    let me = try await local
    return try await PeerDirectory.open(options: invocation.discovery) { directory in
      try await LocalSendDirectory.open(invocation) { localSend in
        let dispatch = Dispatch(
          invocation: invocation, request: request, local: me, known: known, directory: directory,
          localSend: localSend)
        return try await send(source, request, to: recipients(in: dispatch), dispatch: dispatch)
      }
    }
  }

  private func list() async throws -> ExitStatus {
    guard options.operands.isEmpty else { throw UsageError("--list sends nothing, so it takes no PATH") }
    let known = try invocation.settings.knownDevices.load()
    let wait = options.time(.wait) ?? CommandLimits.defaultListWait
    async let others = LocalSendDirectory.open(invocation) { try await $0.devices(after: wait) }
    let peers = try await PeerDirectory.open(options: invocation.discovery) {
      invocation.protocolChoice == .localSend ? [] : try await $0.peers(after: wait)
    }
    let devices = try await others.besides(peers)
    output.list(peers.map { PeerListing($0, known: known) } + devices.map { PeerListing($0, known: known) })
    if peers.isEmpty, devices.isEmpty {
      output.message("No receiver is nearby. Start nearrecv there, or try 'nearpeer doctor'.")
    }
    try output.checkNothingLost()
    return .success
  }

  private func checkForTerminal(_ request: SendRequest) throws {
    let (picks, verifies) = (options.bytes(.to) == nil, options.has(.verify))
    guard picks || verifies else { return }
    output.console.usesControllingTerminal = request.usesInput
    guard !output.console.canAsk else { return }
    let advice = request.hint ?? "name one with --to (--list shows them)"
    throw UsageError(
      picks
        ? "there is no terminal to choose a receiver on; \(advice)"
        : "--verify needs a terminal to ask on; in a script, give the receiver's whole ID to --to")
  }

  private func source(for request: SendRequest) async throws -> Source {
    let isWorthSaying = output.console.isLive && options.bytes(.text) == nil
    let identity = try? invocation.settings.identityPath
    let keyFiles = identity.map { [LocalPath($0), LocalPath($0 + "-localsend")] } ?? []
    let source = try await output.whileWaiting(say: isWorthSaying ? "Listing the files" : nil) {
      try await request.source(keyFiles: keyFiles)
    }
    for notice in source.notices { output.notice(notice) }
    if source.manifest.hasOnlyFailures, !options.has(.dryRun) {
      _ = try await output.list(source.manifest)
      throw NearbyError(.incomplete, "no PATH can be sent")
    }
    return source
  }

  private func recipients(in dispatch: Dispatch) async throws -> [Recipient] {
    var seen: Set<PeerSelector> = []
    let selectors = options.allTexts(.to).compactMap(PeerSelector.init).filter { seen.insert($0).inserted }
    guard selectors.isEmpty else { return selectors.map(Recipient.named) }
    return try await Recipient.pick(in: dispatch)
  }

  private func send(
    _ source: Source, _ request: SendRequest, to recipients: [Recipient], dispatch: Dispatch
  ) async throws -> ExitStatus {
    let settings = request.transferOptions(recipients: recipients.count)
    let streams = recipients.count > 1 ? source.streams : []
    let inputs = streams.map { _ in SharedInput(branches: recipients.count) }
    var jobs: [SendJob] = []
    for (index, recipient) in recipients.enumerated() {
      var branches = streams
      for place in streams.indices { branches[place].read = inputs[place].branches[index].read }
      let own = try source.replacing(branches)
      jobs.append(SendJob(of: own, options: settings, to: recipient, in: dispatch))
    }
    for job in jobs { job.report.isOneOfSeveral = jobs.count > 1 }
    let outcomes = await run(jobs, sharing: Array(zip(inputs, streams)))
    try Task.checkCancellation()
    let status = outcomes.compactMap { $0 }.first { $0 != .success }
    guard options.has(.removeSource), options.bytes(.text) == nil else { return status ?? .success }
    let transfers = zip(jobs, outcomes).filter { $1 != nil }.map { job, _ in job.transfer }
    let removal = report(try await source.removeFiles(confirmedBy: transfers))
    return status ?? removal
  }

  /// Runs all jobs at once, and returns their outcomes in order.
  private func run(_ jobs: [SendJob], sharing inputs: [(SharedInput, Source.Stream)]) async -> [ExitStatus?] {
    await withTaskGroup(of: (Int, ExitStatus?)?.self) { group in
      for (input, stream) in inputs {
        group.addTask {
          await input.pump(from: stream.read)
          return nil
        }
      }
      for (index, job) in jobs.enumerated() {
        group.addTask {
          defer { for (input, _) in inputs { input.branches[index].close() } }
          return (index, await job.run())
        }
      }
      var outcomes: [Int: ExitStatus?] = [:]
      for await case (let index, let outcome)? in group {
        outcomes.updateValue(outcome, forKey: index)
        if outcomes.count == jobs.count { group.cancelAll() }
      }
      return jobs.indices.map { outcomes[$0] ?? nil }
    }
  }

  /// Files that arrived but are still here make the status 1: a script must not think that the space is free.
  private func report(_ removal: Source.Removal) -> ExitStatus {
    if removal.removedCount > 0 {
      output.success("Removed \(Quantity.count(removal.removedCount, "file")) here")
    }
    guard !removal.kept.isEmpty else { return .success }
    for file in removal.kept { output.complain("kept \(file.path): \(file.reason)") }
    return output.fail(
      NearbyError(
        .sourceKept, "\(Quantity.count(removal.kept.count, "file")) arrived but could not be removed here"))
  }
}
