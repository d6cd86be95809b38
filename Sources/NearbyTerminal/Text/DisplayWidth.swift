extension Character {
  /// The columns that a terminal gives this character, whatever the locale.
  ///
  /// Terminals disagree about joined emoji, so each part counts: a line may come out short, never long.
  var displayWidth: Int {
    let width = unicodeScalars.reduce(0) { $0 + $1.displayWidth }
    let asksForEmojiForm = unicodeScalars.contains("\u{FE0F}")
    return asksForEmojiForm ? max(width, 2) : width
  }
}

extension Unicode.Scalar {
  /// The blocks that Unicode calls wide or fullwidth, a property that the standard library lacks.
  private static let wideBlocks: [ClosedRange<UInt32>] = [
    0x1100...0x115F,  // Hangul initial consonants
    0x2329...0x232A,  // angle brackets
    0x2E80...0xA4CF,  // CJK radicals, kana, ideographs and Yi
    0xA960...0xA97F,  // more Hangul initial consonants
    0xAC00...0xD7A3,  // Hangul syllables
    0xF900...0xFAFF,  // compatibility ideographs
    0xFE10...0xFE19,  // vertical forms
    0xFE30...0xFE6F,  // compatibility and small forms
    0xFF01...0xFF60,  // fullwidth ASCII
    0xFFE0...0xFFE6,  // fullwidth signs
    0x16FE0...0x1B2FF,  // Tangut, Khitan, historic kana and Nushu
    0x1F200...0x1F2FF,  // enclosed ideographs
    0x20000...0x3FFFD,  // the ideographic planes
  ]

  fileprivate var displayWidth: Int {
    switch value {
    case ..<0x300, 0x1F1E6...0x1F1FF: return 1  // Latin, and the two halves of a flag
    case 0x1160...0x11FF, 0xD7B0...0xD7FF: return 0  // Hangul vowels and finals join their initial
    default: break
    }
    switch properties.generalCategory {
    case .nonspacingMark, .enclosingMark, .format: return 0
    default: return properties.isEmojiPresentation || Self.wideBlocks.contains { $0.contains(value) } ? 2 : 1
    }
  }
}
