/// What the environment says about the terminal and the user's wishes.
struct Appearance: Sendable, Equatable {
  let movesCursor: Bool
  let usesColor: Bool
  let usesUnicode: Bool

  init(environment: (String) -> String?) {
    func value(_ name: String) -> String? { environment(name).flatMap { $0.isEmpty ? nil : $0 } }
    movesCursor = value("TERM") != "dumb"
    usesColor = movesCursor && value("NO_COLOR") == nil
    let locale = value("LC_ALL") ?? value("LC_CTYPE") ?? value("LANG") ?? "C"
    usesUnicode = locale.prefix { $0 != "@" }.lowercased().filter { $0 != "-" }.hasSuffix("utf8")
  }

  var symbols: Symbols { usesUnicode ? .unicode : .ascii }
}
