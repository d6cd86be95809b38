import CTerminal
import Glibc

/// Leaves the terminal usable when the process is stopped or ends while drawing on it.
package enum TerminalRescue {
  /// Takes over those signals that the program has left at their defaults, and keeps their effect.
  ///
  /// - Parameters:
  ///   - wakeUp: Raised when the window changes size and when the process continues after a stop.
  ///   - atExit: Run when the program exits of its own accord.
  package static func install(wakeUp: WakeUp, atExit: @escaping @convention(c) () -> Void) {
    cterminal_handle_signals(wakeUp.descriptor.raw)
    atexit(atExit)
  }

  /// Sets what a signal writes before it takes effect; nothing if `terminal` is `nil`.
  package static func setFarewell(_ text: String, on terminal: Terminal?) {
    cterminal_set_farewell(terminal?.descriptor.raw ?? -1, text)
  }

  /// Whether the process has been stopped and continued since the last call.
  package static func takeResumption() -> Bool {
    cterminal_take_resumption()
  }
}
