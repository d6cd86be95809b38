import NearbyFrontEnd
import NearbyService
import NearbySystem

/// What one run of a command works with.
struct Invocation: Sendable {
  let setup: Setup
  let output: CommandOutput
  let signals: SignalTrap
  /// Nil under `--no-history`.
  let history: HistoryRecorder?
}
