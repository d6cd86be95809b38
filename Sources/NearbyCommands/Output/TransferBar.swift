import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// A transfer's progress bar, which also says why nothing moves.
final class TransferBar: Sendable {
  private struct Activity {
    var latest: TransferProgress?
    var movedAt: ContinuousClock.Instant = .now
    /// Looks for a stall, since a transfer that stands still sends no events. None runs while the link is down.
    var watch: Task<Void, Never>?
  }

  private let bar: ProgressBar
  private let isLive: Bool
  private let activity: Locked<Activity> = Locked(Activity())

  init(title: TerminalText, offer: Offer, in group: TerminalText? = nil, on console: Console) {
    var state = ProgressState(title: title, totalBytes: offer.byteCount)
    state.totalFiles = offer.fileCount
    state.membership = group.map(ProgressState.Membership.init)
    bar = console.addBar(state)
    isLive = console.isLive
  }

  func show(_ progress: TransferProgress) {
    activity.withLock { activity in
      let watch =
        activity.watch
        ?? Task { while (try? await Task.sleep(for: .seconds(1))) != nil { self.checkForStall() } }
      activity = Activity(latest: progress, watch: watch)
    }
    bar.update { state in
      state.doneBytes = progress.doneBytes
      state.doneFiles = progress.doneFiles
      state.bytesPerSecond = progress.bytesPerSecond
      state.currentFile = progress.currentFile.map {
        ProgressState.File(
          name: "\(bytes: $0.path.bytes)", doneBytes: $0.doneBytes, totalBytes: $0.totalBytes)
      }
      // In a log each change of status costs a line, and this one comes and goes with every batch.
      state.status = isLive && progress.phase == .comparing ? "comparing" : nil
    }
  }

  func retitle(_ title: TerminalText) { bar.update { $0.title = title } }

  /// Shows `status` until there is progress again.
  func interrupt(_ status: TerminalText) {
    activity.withLock { $0.watch.take() }?.cancel()
    bar.update { $0.status = status }
  }

  /// Leaves a group's member on the screen with how it ended.
  func end(_ outcome: ProgressState.Membership.Outcome, _ status: TerminalText) {
    interrupt(status)
    bar.update { state in
      state.membership?.outcome = outcome
      if outcome == .success { state.doneBytes = state.totalBytes ?? state.doneBytes }
    }
  }

  private func checkForStall() {
    let activity = activity.withLock { $0 }
    guard let latest = activity.latest, activity.watch != nil,
      activity.movedAt.duration(to: .now) >= CommandLimits.stallTime
    else { return }
    // A stream may simply have nothing to say.
    bar.update {
      $0.status = latest.phase == .flushing ? "flushing" : latest.totalBytes == nil ? "idle" : "stalled"
    }
  }

  func remove() {
    activity.withLock { $0.watch.take() }?.cancel()
    bar.remove()
  }
}
