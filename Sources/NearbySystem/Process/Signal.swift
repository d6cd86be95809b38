import CLinux
import Glibc
import Synchronization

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

  /// Catches `signals` from now on, for `next()` to return. Call it once.
  package static func startCatching(_ signals: [Signal]) {
    sem_init(arrivals, 0, 0)
    lastArrival.store(0, ordering: .relaxed)
    var action = sigaction()
    action.sa_flags = SA_RESTART
    action.__sigaction_handler.sa_handler = { number in
      let saved = errno
      lastArrival.store(number, ordering: .releasing)
      sem_post(arrivals)
      errno = saved
    }
    for signal in signals { sigaction(signal.number, &action, nil) }
  }

  /// Blocks the calling thread until a caught signal arrives.
  package static func next() -> Signal {
    while sem_wait(arrivals) == -1 {}
    return Signal(number: lastArrival.load(ordering: .acquiring))
  }

  /// Blocks the calling thread until a caught signal arrives or `seconds` have passed.
  package static func waitForNext(seconds: Int) {
    var deadline = timespec()
    clock_gettime(CLOCK_REALTIME, &deadline)
    deadline.tv_sec += seconds
    _ = try? checked("sem_timedwait") { sem_timedwait(arrivals, &deadline) }
  }
}

// `startCatching` touches both first, since a signal handler must not be the one to initialise them.
private nonisolated(unsafe) let arrivals: UnsafeMutablePointer<sem_t> = .allocate(capacity: 1)
private let lastArrival: Atomic<Int32> = Atomic(0)
