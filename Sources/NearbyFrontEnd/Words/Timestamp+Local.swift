package import NearbySystem

extension Timestamp {
  /// `2025-01-31 14:30:00`, in the user's zone.
  package var localText: String? { text("%F %T", isLocal: true) }

  /// A TIME ago; or a DATE, perhaps with a time of day, which is local unless it names a zone.
  static func moment(typedAs written: String, for option: Option, now: Timestamp = .now) throws(UsageError)
    -> Timestamp
  {
    var words = written.lowercased().split(whereSeparator: \.isWhitespace).map(String.init)
    if words.count > 1, words.last == "ago" { words.removeLast() }
    if words == ["now"] { return now }
    if let span = TimeSpan.parse(words.joined(separator: " ")) {
      return Timestamp(milliseconds: now.milliseconds - Int64((span.seconds * 1000).rounded(.up)))
    }
    if let days = words.first.flatMap({ ["today", "yesterday"].firstIndex(of: $0) }),
      let today = now.localText.flatMap(Timestamp.init(rfc3339:))
    {
      words[0] = Timestamp(seconds: today.seconds - Int64(days) * 86_400).text("%F", isLocal: false) ?? ""
    }
    if words.count == 2, words[1].dropFirst().first == ":" { words[1] = "0" + words[1] }
    let text = words.joined(separator: " ").uppercased()
    // Things are wanted as they were on a day, which is at its end, and events since its start.
    let hour = option.name == Option.at.name ? " 23:59:59.999" : " 00:00:00"
    guard let moment = [hour, ":00", ""].lazy.compactMap({ Timestamp(rfc3339: text + $0) }).first else {
      throw UsageError(
        "--\(option.name) needs a time such as 2h, 1w or yesterday, or a date such as 2025-01-31 or '2025-01-31 14:30', "
          + "not '\(written)'")
    }
    guard !text.drop(while: { $0 != ":" }).contains(where: "Zz+-".contains) else { return moment }
    // The second round corrects for a change of the clocks between the first guess and the moment.
    return (0..<2).reduce(moment) { guess, _ in
      let shown = guess.localText.flatMap(Timestamp.init(rfc3339:)) ?? guess
      return Timestamp(
        seconds: guess.seconds + moment.seconds - shown.seconds, nanoseconds: moment.nanoseconds)
    }
  }
}
