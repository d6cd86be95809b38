package import NearbySystem

extension Timestamp {
  /// `2025-01-31 14:30:00`, in the user's zone.
  package var localText: String? { text("%F %T", isLocal: true) }

  /// A TIME ago; or a DATE, perhaps with a time of day, which is local unless it names a zone.
  static func moment(typedAs written: String) throws(UsageError) -> Timestamp {
    let text = written.trimmed
    if let span = TimeSpan.parse(text) {
      let now = Timestamp.now
      return Timestamp(seconds: now.seconds - Int64(span.seconds.rounded(.up)), nanoseconds: now.nanoseconds)
    }
    guard let moment = [" 00:00:00", ":00", ""].lazy.compactMap({ Timestamp(rfc3339: text + $0) }).first
    else {
      throw UsageError(
        "--since needs a time such as 2h or 7d, or a date such as 2025-01-31 or '2025-01-31 14:30', not '\(written)'"
      )
    }
    guard !text.drop(while: { $0 != ":" }).contains(where: "Zz+-".contains) else { return moment }
    // The second round corrects for a change of the clocks between the first guess and the moment.
    return (0..<2).reduce(moment) { guess, _ in
      let shown = guess.localText.flatMap(Timestamp.init(rfc3339:)) ?? guess
      return Timestamp(seconds: guess.seconds + moment.seconds - shown.seconds)
    }
  }
}
