import CTerminal
import Glibc

/// Changes how a terminal treats typing, and sees to it that a signal undoes the change.
package struct TerminalMode {
  package enum Kind: Sendable {
    /// As the terminal was found.
    case original
    /// Whole lines, not echoed.
    case silent
    /// Each key at once, not echoed. Control-C and Control-Z still send their signals.
    case keys
  }

  private var kind: Kind = .original
  private var original: termios = termios()

  package init() {}

  /// Failures are ignored: a terminal that has gone away needs no mode.
  package mutating func change(to newKind: Kind, on terminal: Terminal) {
    guard newKind != kind else { return }
    let descriptor = terminal.descriptor.raw
    if kind == .original {
      guard tcgetattr(descriptor, &original) == 0 else { return }
      cterminal_set_original_mode(descriptor, original)
    }
    var mode = original
    if newKind != .original { mode.c_lflag &= ~tcflag_t(ECHO | ECHONL) }
    if newKind == .keys {
      mode.c_lflag &= ~tcflag_t(ICANON)
      withUnsafeMutableBytes(of: &mode.c_cc) { ($0[Int(VMIN)], $0[Int(VTIME)]) = (1, 0) }
    }
    _ = try? checked("tcsetattr") { tcsetattr(descriptor, TCSANOW, &mode) }
    if newKind == .original { cterminal_set_original_mode(-1, original) }
    kind = newKind
  }

  /// Call when the process continues after a stop, since the shell has had the terminal meanwhile.
  package mutating func resume(on terminal: Terminal) {
    if terminal.isInForeground { change(to: .original, on: terminal) }
    cterminal_set_original_mode(-1, original)
    kind = .original
  }
}
