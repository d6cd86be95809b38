import Glibc

/// The time of day, which can jump. Measure intervals with `ContinuousClock`.
package func millisecondsSince1970() -> UInt64 {
  var time = timespec()
  clock_gettime(CLOCK_REALTIME, &time)
  return UInt64(clamping: time.tv_sec) * 1000 + UInt64(time.tv_nsec / 1_000_000)
}
