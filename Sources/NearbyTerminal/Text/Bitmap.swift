/// A picture in black and white, such as a QR code, drawn with square pixels.
struct Bitmap {
  /// True is black.
  let rows: [[Bool]]

  /// With colours it is right on any background. Without, it takes the background to be dark.
  func lines(usesUnicode: Bool, usesColor: Bool) -> [String] {
    guard usesUnicode else {
      let (black, white) = usesColor ? ("\u{1B}[40m  ", "\u{1B}[107m  ") : ("  ", "##")
      return rows.map { $0.map { $0 ? black : white }.joined() + (usesColor ? "\u{1B}[0m" : "") }
    }
    // A cell is twice as high as wide, so it holds two pixels.
    let cells = ["█", "▀", "▄", " "]
    return stride(from: 0, to: rows.count, by: 2).map { top in
      let line = zip(rows[top], rows[min(top + 1, rows.count - 1)]).map { cells[($0 ? 2 : 0) + ($1 ? 1 : 0)] }
        .joined()
      return usesColor ? "\u{1B}[97;40m\(line)\u{1B}[0m" : line
    }
  }
}

extension Console {
  /// Draws a picture on standard error. True is black.
  package func log(bitmap rows: [[Bool]]) {
    let lines = Bitmap(rows: rows).lines(
      usesUnicode: appearance.usesUnicode, usesColor: isLive && appearance.usesColor)
    try? write(Array(lines.map { $0 + "\n" }.joined().utf8), to: .messages)
  }
}
