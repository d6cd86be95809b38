package import NearbyFiles
import NearbySystem

/// The receiving end of a transfer whose sender speaks another protocol, such as a browser.
///
/// After consent, one task calls `run`, which lasts as long as the transfer. Others hand it files with
/// `receive`, in any order and several at once. Items are known by their index in the offer's list.
package final class ForeignReceiver: Sendable {
  /// How far one item has come.
  package enum Standing: Equatable, Sendable {
    /// This many of its bytes are held, under no final name.
    case held(UInt64)
    case settled(FileResult)
  }

  struct State {
    /// Nil after the end, so that no folder stays open.
    var intake: UnorderedIntake?
    var files: [Int: ForeignFile] = [:]
    var results: [Int: FileResult] = [:]
    var receivedBytes: UInt64 = 0
    var lastActivity: ContinuousClock.Instant = .now
    /// The file that progress events show.
    var shownNode: Int?
  }

  let contents: ForeignOffer
  let target: IntakeTarget
  let sizeLimit: UInt64
  let reporter: Reporter
  let state: Locked<State> = Locked(State())
  let ending: Promise<Void> = Promise()

  private let reception: Reception
  private let readiness: Promise<Void> = Promise()
  private let stepsUnderWay: Monitor<Int> = Monitor(0)

  package init(
    _ contents: ForeignOffer, into target: IntakeTarget,
    options: ReceivingOptions = ReceivingOptions(),
    onEvent: @escaping @Sendable (TransferEvent) -> Void
  ) {
    self.contents = contents
    self.target = target
    sizeLimit = min(options.sizeLimit ?? .max, FileLimits.bytes)
    reporter = Reporter(offer: contents.offer, onEvent: onEvent)
    let sender = "foreign " + (contents.owner ?? contents.offer.id)
    var reception = Reception(of: contents.offer, from: sender, options: options, reporter: reporter)
    reception.isUnordered = true
    self.reception = reception
  }

  /// Returns when every file has its result. Unfinished files are deleted, unless it `canResume` and the
  /// sender has not cancelled.
  ///
  /// - Parameter patience: How long to wait when no byte arrives.
  /// - Throws: `NearbyError`: `linkLost` when patience runs out, `noSpace`, `tooLarge`,
  ///   `unwritableDestination`, `protocolViolation`, or the reason given to `stop`.
  package func run(patience: Duration) async throws -> TransferSummary {
    do {
      try await withOwnThread(named: "nearby-receive") {
        let intake = try await open()
        defer {
          // Bytes that no sender can confirm are of no use to a later transfer.
          let isCancelled =
            if case .failure(let error as NearbyError) = ending.result { error.code == .cancelledByPeer } else
            { false }
          intake.close(resumable: canResume && !isCancelled)
        }
        state.withLock { $0.intake = intake }
        for refusal in contents.refusals { await fail(refusal.item, reason: refusal.reason) }
        readiness.succeed(())
        do { try await waitForFiles(patience: patience) } catch { stop(error) }
        await withoutCancellation { try? await self.stepsUnderWay.waitUntil { $0 == 0 } }
        state.withLock { ($0.intake, $0.files) = (nil, [:]) }
        try ending.result?.get()
        reporter.endContents()
        try intake.enterRemainingFolders()
      }
    } catch {
      stop(error)
      throw error
    }
    return reporter.summary
  }

  /// Waits until `run` is ready for files, so that a sender can be told at once if they will not fit.
  package func started() async throws { try await readiness.value }

  /// Ends the transfer with `reason`, which `run` and every later `receive` throw.
  package func stop(_ reason: any Error) {
    readiness.fail(Self.asToldToSender(reason))
    ending.fail(reason)
  }

  /// Whether no file is awaited any more, so that `run` is about to end.
  package var isOver: Bool { ending.result != nil }

  /// The files that have their results, by index in the offer's list.
  package var settledItems: [Int] {
    contents.itemNodes.indices.filter { if case .settled = standing(of: $0) { true } else { false } }
  }

  /// Nil for an index that is no file of the offer.
  package func standing(of item: Int) -> Standing? {
    guard let node = fileNode(of: item) else { return nil }
    return state.withLock { $0.results[node].map(Standing.settled) ?? .held($0.files[node]?.length ?? 0) }
  }

  /// Gives up on one file, which is reported as failed. The others go on.
  package func fail(_ item: Int, reason: String) async {
    guard let node = fileNode(of: item), let file = try? file(for: node) else { return }
    let reason = String(reason.prefix(FileLimits.reasonBytes))
    _ = try? await step(file, turn: file.takeOver()) {
      guard !file.isSettled else { return }
      try discard(file)
      let result = FileResult(path: contents.path(of: node), status: .failed, reason: reason)
      settle(file, with: reporter.report(result, at: node, size: 0))
    }
  }

  /// Runs one step of a file, unless the transfer has ended. The inbox stays open until it returns.
  func step<Value>(_ file: ForeignFile, turn: Int, _ body: () async throws -> Value) async throws -> Value {
    stepsUnderWay.update { $0 += 1 }
    defer { stepsUnderWay.update { $0 -= 1 } }
    try checkNotStopped()
    return try await file.during(turn, body)
  }

  /// - Throws: The reason for which the transfer has failed, if it has.
  package func checkNotStopped() throws {
    if case .failure(let reason) = ending.result { throw Self.asToldToSender(reason) }
  }

  func fileNode(of item: Int) -> Int? {
    guard contents.itemNodes.indices.contains(item) else { return nil }
    return contents.nodes[contents.itemNodes[item]].kind == .folder ? nil : contents.itemNodes[item]
  }

  /// Nil when the file has its result.
  func file(for node: Int) throws -> ForeignFile? {
    try state.withLock { state in
      guard state.results[node] == nil else { return nil }
      if let file = state.files[node] { return file }
      guard state.files.count < InboxLimits.foreignOpenFiles else {
        throw NearbyError(
          .limitExceeded, "more than \(InboxLimits.foreignOpenFiles) files are unfinished at once")
      }
      state.files[node] = ForeignFile(node: node, size: contents.nodes[node].size)
      return state.files[node]
    }
  }

  static func asToldToSender(_ reason: any Error) -> any Error {
    guard !(reason is CancellationError) else {
      return NearbyError(.cancelled, "the receiver cancelled the transfer")
    }
    return (reason as? NearbyError)?.asToldToPeer ?? reason
  }

  private func open() async throws -> UnorderedIntake {
    let offer = contents.offer
    guard offer.dataByteCount <= sizeLimit else { throw NearbyError.tooLarge(limit: sizeLimit) }
    let intake = UnorderedIntake(try await target.open(reception, workers: nil), for: contents)
    reporter.start()
    if offer.fileCount == 0 { ending.succeed(()) }
    return intake
  }

  private func waitForFiles(patience: Duration) async throws {
    state.withLock { $0.lastActivity = .now }
    while ending.result == nil {
      let left = patience - state.withLock { $0.lastActivity }.duration(to: .now)
      // A step under way is this side's slowness, such as a long flush.
      guard left > .zero || stepsUnderWay.read({ $0 > 0 }) else {
        throw NearbyError(
          .linkLost, "nothing arrived for \(Int(patience.seconds)) seconds; send the rest again")
      }
      try await withTimeout(left > .zero ? left : patience) { try await self.ending.value }
    }
  }
}
