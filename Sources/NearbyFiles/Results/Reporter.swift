import NearbySystem

/// Keeps a transfer's figures and delivers its events, in order, from whichever thread reports them.
package final class Reporter: Sendable {
  /// A bare closure in `Locked` gains two thunks with every access, so each event would be slower than the last.
  package struct Handler {
    package let call: @Sendable (TransferEvent) -> Void

    package init(call: @escaping @Sendable (TransferEvent) -> Void) { self.call = call }
  }

  private struct State {
    var progress: TransferProgress
    var results: ResultCounter = ResultCounter()
    var meter: RateMeter = RateMeter()
    var began: ContinuousClock.Instant?
    var nextEvent: ContinuousClock.Instant = .now
  }

  private let isMirror: Bool
  private let isWatch: Bool
  private let isRestore: Bool
  private let state: Locked<State>
  /// A lock of its own keeps calls apart, so the handler never runs under the state's.
  private let handler: Locked<Handler>

  /// A restore is meant to replace newer files, so that is worth no notice.
  package init(offer: Offer, isRestore: Bool = false, onEvent: @escaping @Sendable (TransferEvent) -> Void) {
    state = Locked(
      State(progress: TransferProgress(totalBytes: offer.byteCount, totalFiles: offer.fileCount)))
    (isMirror, isWatch, self.isRestore) = (offer.intent == .mirror, offer.isWatch, isRestore)
    handler = Locked(Handler(call: onEvent))
  }

  package var summary: TransferSummary {
    state.withLock { state in
      state.results.summary.duration = state.began?.duration(to: .now) ?? .zero
      return state.results.summary
    }
  }

  package var hasStarted: Bool { state.withLock { $0.began != nil } }

  /// Begins a run, with what earlier runs have dealt with for good.
  package func start(doneFiles: Int = 0, doneBytes: UInt64 = 0) {
    update(atOnce: true) { state in
      state.began = state.began ?? .now
      state.meter = RateMeter()
      state.progress.phase = .transferring
      (state.progress.doneFiles, state.progress.doneBytes) = (doneFiles, doneBytes)
    }
  }

  /// Makes `path` the current file. Comparing it moves its own count alone.
  package func begin(_ path: RelativePath, size: UInt64?, phase: TransferProgress.Phase = .transferring) {
    state.withLock { state in
      state.progress.phase = phase
      state.progress.currentFile = TransferProgress.CurrentFile(path: path, doneBytes: 0, totalBytes: size)
    }
  }

  /// How a run of the current file's bytes was dealt with.
  package enum Step { case sent, reused, hole, compared }

  package func advance(_ count: UInt64, _ step: Step) {
    update { state in
      state.progress.currentFile?.doneBytes &+= count
      if step != .compared { state.progress.doneBytes &+= count }
      if step == .sent { state.meter.total &+= count }
      if step == .reused { state.results.summary.reusedByteCount &+= count }
    }
  }

  /// Takes back the current file, which will be sent again at `size`. What it has shrunk by counts as dealt with.
  package func rewindFile(to size: UInt64) {
    state.withLock { state in
      guard let file = state.progress.currentFile, let oldSize = file.totalBytes else { return }
      if state.progress.phase == .transferring {
        state.progress.doneBytes -= min(state.progress.doneBytes, file.doneBytes)
      }
      state.progress.doneBytes &+= oldSize - min(oldSize, size)
    }
  }

  /// Counts a file or link as dealt with, along with `rest` bytes of it that `advance` never saw.
  package func endFile(rest: UInt64 = 0, isReused: Bool = false) {
    update { state in
      state.progress.doneFiles += 1
      state.progress.doneBytes &+= rest
      if isReused { state.results.summary.reusedByteCount &+= rest }
    }
  }

  /// Counts files that the receiver has already as dealt with.
  package func endFiles(count: Int, reusing bytes: UInt64) {
    update { state in
      state.progress.doneFiles += count
      state.progress.doneBytes &+= bytes
      state.results.summary.reusedByteCount &+= bytes
    }
  }

  /// Counts a whole file as sent. Only when an event is due does it need its `path`.
  package func pass(_ path: @autoclosure () -> RelativePath, size: UInt64) {
    update(naming: .init(path: path(), doneBytes: size, totalBytes: size)) { state in
      state.progress.phase = .transferring
      state.progress.doneFiles += 1
      state.progress.doneBytes &+= size
      state.meter.total &+= size
    }
  }

  /// Delivers the last progress, when nothing is left to send.
  package func endContents() {
    update(atOnce: true) { state in
      state.progress.phase = .flushing
      state.progress.currentFile = nil
    }
  }

  package func countWireBytes(_ count: Int) {
    state.withLock { $0.results.summary.wireByteCount &+= UInt64(count) }
  }

  /// Counts and delivers the result of the entry at `index`, unless an earlier run has said the same.
  ///
  /// - Returns: The result that stands: what was saved stays saved when a later run finds it identical.
  @discardableResult
  package func report(_ result: FileResult, at index: Int, size: UInt64) -> FileResult {
    let (standing, isNews) = state.withLock { $0.results.record(result, at: index, size: size) }
    guard isNews else {
      var earlier = result
      earlier.outcome.status = standing.status
      earlier.outcome.marks.formUnion(standing.marks)
      return earlier
    }
    deliver(.file(result))
    if result.isReplaced, result.metReceiversWork, !isRestore {
      notice(
        "replaced '\(result.savedAs ?? result.path)', although the receiver's copy was newer or its own work; that is in its trash"
      )
    }
    return result
  }

  /// Counts a file with no event, if it is saved and there is nothing to remark. Returns false for any other.
  ///
  /// The files that a watch saves are few, and news.
  package func countIfPlain(_ outcome: Outcome, at index: Int, size: UInt64) -> Bool {
    guard !isWatch, outcome == Outcome(.saved) else { return false }
    return state.withLock { state in
      state.results[index] == nil
        && state.results.settle((.saved, []), at: index, isFolder: false, size: size) == nil
    }
  }

  /// Counts files as identical, with no event.
  package func countUnchanged(_ files: [(index: Int, size: UInt64)]) {
    state.withLock { state in
      for (index, size) in files {
        _ = state.results.settle((.identical, []), at: index, isFolder: false, size: size)
      }
    }
  }

  /// Counts and delivers what became of something that only the receiver has, in the folder sent as `folder`.
  package func report(_ extra: Extra, _ outcome: Outcome, in folder: RelativePath) {
    state.withLock { state in
      state.results.summary.counts[outcome.status] += 1
      if isMirror, outcome.status == .extra, !extra.isFolder { state.results.summary.heldRemovalCount += 1 }
    }
    deliver(
      .file(FileResult(outcome, path: folder.appending(extra.path), savedAs: nil, isFolder: extra.isFolder)))
  }

  /// The status and the marks of the entry at `index`, if it has a result.
  package func outcome(at index: Int) -> Outcome? {
    state.withLock { $0.results[index] }.map { Outcome($0.status, marks: $0.marks) }
  }

  /// How many entries have a result.
  package var settledCount: Int { state.withLock { $0.results.settledCount } }

  package func notice(_ message: String) { deliver(.notice(message)) }

  private func update(
    atOnce isForced: Bool = false, naming file: @autoclosure () -> TransferProgress.CurrentFile? = nil,
    _ change: (inout State) -> Void
  ) {
    let due: TransferProgress? = state.withLock { state in
      change(&state)
      let now = ContinuousClock.now
      guard isForced || now >= state.nextEvent else { return nil }
      state.nextEvent = now + FileLimits.progressInterval
      if let file = file() { state.progress.currentFile = file }
      var progress = state.progress
      progress.bytesPerSecond = state.meter.rate(at: now)
      progress.doneBytes = min(progress.doneBytes, progress.totalBytes ?? .max)
      progress.doneFiles = min(progress.doneFiles, progress.totalFiles)
      return progress
    }
    if let due { deliver(.progress(due)) }
  }

  private func deliver(_ event: TransferEvent) { handler.withLock { $0.call(event) } }
}
