import Glibc

/// A moment as a calendar and a clock show it.
package struct CalendarTime: Sendable {
  package enum Zone: Sendable { case universal, local }

  package let year: Int
  /// From 1.
  package let month: Int
  /// From 1.
  package let day: Int
  /// 0 is Sunday.
  package let weekday: Int
  package let hour: Int
  package let minute: Int
  package let second: Int

  /// Nil for a year that C cannot hold.
  package init?(_ moment: Timestamp, in zone: Zone) {
    var (seconds, parts) = (time_t(clamping: moment.seconds), tm())
    guard (zone == .local ? localtime_r(&seconds, &parts) : gmtime_r(&seconds, &parts)) != nil else {
      return nil
    }
    (year, month, day) = (Int(parts.tm_year) + 1900, Int(parts.tm_mon) + 1, Int(parts.tm_mday))
    (weekday, hour) = (Int(parts.tm_wday), Int(parts.tm_hour))
    (minute, second) = (Int(parts.tm_min), Int(parts.tm_sec))
  }
}
