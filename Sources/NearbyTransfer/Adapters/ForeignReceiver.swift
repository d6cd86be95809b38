import Nearby
import NearbySystem

/// The receiving end of a transfer whose sender speaks another protocol, such as a browser.
///
/// After consent, one task calls `run`, which lasts as long as the transfer. Others hand it files with
/// `receive`, in any order and several at once. Items are known by their index in the offer's list.
package final class ForeignReceiver: Sendable {
  package enum Target: Sendable {
    case inbox(Inbox)
    /// Takes the bytes of the offer's one file.
    case sink(IncomingTransfer.Sink)
  }

  /// How far one item has come.
  package enum Standing: Equatable, Sendable {
    /// This many of its bytes are held, under no final name.
    case held(UInt64)
    case settled(FileResult)
  }

  struct State {
    /// Nil when nothing goes to an inbox, and after the end, so that no folder stays open.
    var writer: ForeignInboxWriter?
    var files: [Int: ForeignFile] = [:]
    var results: [Int: FileResult] = [:]
    var receivedBytes: UInt64 = 0
    var lastActivity: ContinuousClock.Instant = .now
    /// The file that progress events show.
    var shownNode: Int?
  }

  let contents: ForeignOffer
  let target: Target
  let sizeLimit: UInt64
  let reporter: Reporter
  let state: Locked<State> = Locked(State())
  let ending: Promise<Void> = Promise()

  private let folder: RelativePath
  private let readiness: Promise<Void> = Promise()
  private let stepsUnderWay: Monitor<Int> = Monitor(0)

  package init(
    _ contents: ForeignOffer, into target: Target,
    options: IncomingTransfer.Options = IncomingTransfer.Options(),
    onEvent: @escaping @Sendable (TransferEvent) -> Void
  ) {
    self.contents = contents
    self.target = target
    folder = options.folder ?? .top
    sizeLimit = min(options.sizeLimit ?? .max, FileLimits.bytes)
    reporter = Reporter(offer: contents.offer, onEvent: onEvent)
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
        let writer = try await open()
        state.withLock { $0.writer = writer }
        for refusal in contents.refusals { await fail(refusal.item, reason: refusal.reason) }
        readiness.succeed(())
        defer { writer?.writer.close(isFinished: false) }
        do { try await waitForFiles(patience: patience) } catch { stop(error) }
        await withoutCancellation { try? await self.stepsUnderWay.waitUntil { $0 == 0 } }
        state.withLock { ($0.writer, $0.files) = (nil, [:]) }
        if case .failure(let error as NearbyError) = ending.result, error.code == .cancelledByPeer {
          writer?.writer.distrustStaging()
        }
        try ending.result?.get()
        reporter.endContents()
        try writer?.publishRemainingFolders()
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
    let outcome = Outcome(.failed, reason: String(reason.prefix(FileLimits.reasonBytes)))
    _ = try? await step(file, turn: file.takeOver()) { settle(file, as: outcome) }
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

  private func open() async throws -> ForeignInboxWriter? {
    let offer = contents.offer
    guard offer.dataByteCount <= sizeLimit else { throw NearbyError.tooLarge(limit: sizeLimit) }
    var writer: ForeignInboxWriter?
    if case .inbox(let inbox) = target {
      if offer.entryCount > 0 {
        writer = try await ForeignInboxWriter(contents, into: folder, of: inbox, reporter: reporter)
      }
    } else if offer.fileCount > 1 || offer.folderCount > 0 {
      throw NearbyError(.declined, "the receiver takes a single file or stream")
    }
    reporter.start()
    if offer.fileCount == 0 { ending.succeed(()) }
    return writer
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
