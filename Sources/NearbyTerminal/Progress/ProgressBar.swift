import NearbySystem

/// A bar on the console, shown until it is removed or released.
///
/// Where standard error is not a terminal, it is reported in a plain line now and then instead.
public final class ProgressBar: Sendable {
  private let console: Console
  private let state: Locked<ProgressState>
  /// `nil` once the bar is removed.
  private let log: Locked<ProgressLog?> = Locked(ProgressLog(startingAt: .now))

  fileprivate init(_ initial: ProgressState, on console: Console) {
    self.console = console
    state = Locked(initial)
    guard console.isLive else { return }
    console.screen.withLock { $0.bars.append(state) }
    // If the console's thread cannot start, the work goes on unseen.
    try? console.refresh()
  }

  deinit {
    remove()
  }

  /// Changes what the bar shows. On a terminal this returns at once, and the drawing follows.
  ///
  /// - Parameter change: Runs under the bar's lock, so it must not use the bar or the console.
  public func update(_ change: (inout ProgressState) -> Void) {
    let latest = state.withLock { state in
      change(&state)
      return state
    }
    if console.isLive {
      try? console.refresh()
    } else if let line = log.withLock({ $0?.line(for: latest, at: .now) }) {
      console.log(line)
    }
  }

  /// Takes the bar off the terminal. Later updates show nothing.
  public func remove() {
    guard log.withLock({ $0.take() }) != nil, console.isLive else { return }
    console.screen.withLock { screen in
      screen.bars.removeAll { $0 === state }
      screen.draw()
    }
  }
}

extension Console {
  /// Shows a progress bar below those already shown.
  public func addBar(_ state: ProgressState) -> ProgressBar {
    ProgressBar(state, on: self)
  }
}
