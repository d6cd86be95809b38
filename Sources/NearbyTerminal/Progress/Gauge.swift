/// The figures of one bar, as text. A figure that cannot be known is `nil`.
struct Gauge {
  private let done: UInt64
  private let total: UInt64?
  private let bytesPerSecond: Double
  /// From 0 to 1.
  var fraction: Double?

  init(done: UInt64, total: UInt64?, bytesPerSecond: Double) {
    self.done = min(done, total ?? .max)
    self.total = total
    self.bytesPerSecond = bytesPerSecond.isFinite ? bytesPerSecond : 0
    fraction = total.map { done >= $0 ? 1 : Double(done) / Double($0) }
  }

  /// Rounded down, so that 100% means done.
  var percent: String? { fraction.map { "\(Int($0 * 100))%" } }

  var amount: String { total.map { Quantity.bytes(done, of: $0) } ?? Quantity.bytes(done) }

  var rate: String? { bytesPerSecond >= 1 ? Quantity.rate(bytesPerSecond) : nil }

  var timeLeft: String? {
    guard let total, done < total, bytesPerSecond >= 1 else { return nil }
    let seconds = (Double(total - done) / bytesPerSecond).rounded(.up)
    let hundredDays: Double = 8_640_000
    return seconds < hundredDays ? Quantity.wholeDuration(Int(seconds)) + " left" : nil
  }

  /// With no total, a short stretch moves along as the data does.
  func bar(width: Int, style: TextStyle, symbols: Symbols) -> TerminalText {
    func stretch(_ mark: Character, _ count: Int, _ style: TextStyle) -> TerminalText {
      TerminalText(safe: String(repeating: mark, count: max(0, count)), style: style)
    }
    var start: TerminalText
    if let fraction {
      let halves = Int(fraction * Double(2 * width))
      start = stretch(symbols.barDone, halves / 2, style) + stretch(symbols.barTip, halves % 2, style)
    } else {
      let length = done == 0 ? 0 : (width + 4) / 5
      let position = Int((done >> 20) % UInt64(max(1, width - length + 1)))
      start = stretch(symbols.barLeft, position, .dim) + stretch(symbols.barDone, length, style)
    }
    start += stretch(symbols.barLeft, width - start.width, .dim)
    return start
  }
}
