import CLinux
import Glibc

/// A POSIX signal. How it is handled is the whole process's business, so only commands set that.
package struct Signal: Hashable, Sendable {
  package static let hangUp: Signal = Signal(number: SIGHUP)
  package static let interrupt: Signal = Signal(number: SIGINT)
  package static let terminate: Signal = Signal(number: SIGTERM)
  package static let brokenPipe: Signal = Signal(number: SIGPIPE)
  package static let fileTooLarge: Signal = Signal(number: SIGXFSZ)

  package let number: Int32

  /// Whether the signal is ignored, as `nohup` leaves `hangUp`.
  package var isIgnored: Bool {
    var action = sigaction()
    sigaction(number, nil, &action)
    return unsafeBitCast(action.__sigaction_handler.sa_handler, to: Int.self)
      == unsafeBitCast(SIG_IGN, to: Int.self)
  }

  package func ignore() { signal(number, SIG_IGN) }
}

/// Holds back the signals that ask a process to stop, so that it can stop in its own time.
///
/// They are read from a descriptor. With a handler there would be a moment at which a signal is no longer
/// pending and not yet noted, and in which `first` would miss it.
package final class SignalTrap: Sendable {
  private let signals: [Signal]
  private let descriptor: Descriptor
  private let caught: Locked<Signal?> = Locked(nil)

  /// Make it before any thread starts, since each thread inherits which signals are held back.
  package init(for signals: [Signal]) throws(SystemError) {
    self.signals = signals
    var set = sigset_t()
    sigemptyset(&set)
    for signal in signals { sigaddset(&set, signal.number) }
    descriptor = Descriptor(
      owning: try checked("signalfd") { signalfd(-1, &set, Int32(SFD_CLOEXEC | SFD_NONBLOCK)) })
    pthread_sigmask(SIG_BLOCK, &set, nil)
  }

  /// The first signal, from the instant that it was sent.
  package var first: Signal? {
    caught.withLock { caught in
      var pending = sigset_t()
      sigpending(&pending)
      return caught ?? signals.first { sigismember(&pending, $0.number) == 1 }
    }
  }

  /// Blocks the calling thread until the next signal, and returns it; nil if `timeout` passes first.
  package func next(timeout: Duration? = nil) -> Signal? {
    Descriptor.waitForInput(on: [descriptor], timeout: timeout)
    return caught.withLock { caught in
      var facts = signalfd_siginfo()
      guard withUnsafeMutableBytes(of: &facts, { try? descriptor.read(into: $0) }) != nil else { return nil }
      let signal = Signal(number: Int32(facts.ssi_signo))
      caught = caught ?? signal
      return signal
    }
  }
}
