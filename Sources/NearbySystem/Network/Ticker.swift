import CLinux
import Glibc

/// Calls a handler on the poller's thread at a fixed period, for as long as it is referenced.
///
/// Its clock runs on while the machine sleeps, so a tick comes straight after waking.
package final class Ticker: Sendable {
  private let watch: Poller.Watch

  package init(every period: Duration, handler: @escaping @Sendable () -> Void) throws {
    let timer = Descriptor(
      owning: try checked("timerfd_create") {
        timerfd_create(CLOCK_BOOTTIME, Int32(TFD_NONBLOCK | TFD_CLOEXEC))
      })
    let (seconds, attoseconds) = period.components
    let interval = timespec(tv_sec: Int(seconds), tv_nsec: Int(attoseconds / 1_000_000_000))
    var schedule = itimerspec(it_interval: interval, it_value: interval)
    try checked("timerfd_settime") { timerfd_settime(timer.raw, 0, &schedule, nil) }
    watch = try Poller.watch(timer, for: .readable) { _ in
      var expirations: UInt64 = 0
      _ = withUnsafeMutableBytes(of: &expirations) { try? timer.read(into: $0) }
      handler()
    }
  }

  deinit { watch.cancel() }
}
