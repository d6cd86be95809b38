import NearbySystem

/// A message, and what a notification makes of it.
struct ReceivedMessage: Sendable {
  let text: String
  /// As much as fits.
  let excerpt: String
  /// Its one `http` or `https` address, if the excerpt shows where that leads.
  let address: String?

  init(_ text: String) {
    let whole = text.trimmed
    let start = String(String.UnicodeScalarView(whole.unicodeScalars.prefix(DesktopLimits.messageScalars)))
    let lines = start.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
    let isCut = lines.count > DesktopLimits.messageLines || start.utf8.count < whole.utf8.count
    let shown = lines.prefix(DesktopLimits.messageLines).joined(separator: "\n")
    let addresses = whole.split(whereSeparator: \.isWhitespace).filter(Self.isAddress)
    let isShown = { (address: Substring) in
      shown.split(whereSeparator: \.isWhitespace).contains {
        $0.starts(with: address.prefix(DesktopLimits.addressShown))
      }
    }
    self.text = text
    excerpt = shown + (isCut ? "…" : "")
    address = addresses.count == 1 ? addresses.first(where: isShown).map(String.init) : nil
  }

  private static func isAddress(_ word: Substring) -> Bool {
    let scheme = word.prefix(8).lowercased()
    return (scheme.hasPrefix("http://") || scheme == "https://")
      && !word.unicodeScalars.contains { [.control, .format].contains($0.properties.generalCategory) }
  }
}
