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
    usesUnicode = Self.namesUTF8(locale)
  }

  var symbols: Symbols { usesUnicode ? .unicode : .ascii }

  /// Compares bytes in a plain loop: the first use of `String`'s generic algorithms would slow every start.
  private static func namesUTF8(_ locale: String) -> Bool {
    var lastFour: UInt32 = 0
    for byte in locale.utf8 where byte != UInt8(ascii: "-") {
      if byte == UInt8(ascii: "@") { break }
      lastFour = lastFour << 8 | UInt32(byte | 0x20)
    }
    return lastFour == 0x7574_6638  // "utf8"
  }
}
