/// A key press that a dialog may act on.
enum Key: Sendable, Equatable {
  case text(Unicode.Scalar)
  case enter, tab, escape
  case backspace, delete, eraseWord, eraseLine
  case up, down, left, right, home, end, pageUp, pageDown
  /// Control-D.
  case endOfInput
}

/// Turns a terminal's bytes into keys, however they are split between reads. Unknown keys are dropped.
struct KeyDecoder: Sendable {
  private static let escape: UInt8 = 0x1B
  private static let controls: [UInt8: Key] = [
    0x01: .home, 0x02: .left, 0x04: .endOfInput, 0x05: .end, 0x06: .right, 0x08: .backspace, 0x09: .tab,
    0x0A: .enter, 0x0D: .enter, 0x0E: .down, 0x10: .up, 0x15: .eraseLine, 0x17: .eraseWord, 0x7F: .backspace,
  ]
  private static let sequences: [String: Key] = [
    "A": .up, "B": .down, "C": .right, "D": .left, "H": .home, "F": .end,
    "1~": .home, "7~": .home, "4~": .end, "8~": .end, "3~": .delete, "5~": .pageUp, "6~": .pageDown,
  ]

  /// The start of an escape sequence or of a character.
  private var pending: [UInt8] = []
  private var followsReturn: Bool = false

  /// Whether only a pause can tell the Escape key from the start of a longer sequence.
  var awaitsPause: Bool { pending.first == Self.escape }

  mutating func decode(_ bytes: [UInt8]) -> [Key] {
    bytes.compactMap { decode($0) }
  }

  /// Reports that no more bytes came.
  mutating func pause() -> Key? {
    defer { pending = [] }
    return pending == [Self.escape] ? .escape : nil
  }

  private mutating func decode(_ byte: UInt8) -> Key? {
    defer { followsReturn = byte == 0x0D }
    if byte == Self.escape {
      defer { pending = [byte] }
      return pause()
    }
    if byte < 0x20 || byte == 0x7F {
      pending = []
      return byte == 0x0A && followsReturn ? nil : Self.controls[byte]
    }
    return awaitsPause ? continueSequence(with: byte) : continueCharacter(with: byte)
  }

  private mutating func continueSequence(with byte: UInt8) -> Key? {
    pending.append(byte)
    let goesOn = pending.count == 2 ? byte == UInt8(ascii: "[") || byte == UInt8(ascii: "O") : byte < 0x40
    if goesOn, pending.count < TerminalLimits.escapeSequenceLength { return nil }
    defer { pending = [] }
    return Self.sequences[String(decoding: pending.dropFirst(2), as: UTF8.self)]
  }

  private mutating func continueCharacter(with byte: UInt8) -> Key? {
    if !UTF8.isContinuation(byte) { pending = [] }
    pending.append(byte)
    guard pending.count >= (~pending[0]).leadingZeroBitCount else { return nil }
    defer { pending = [] }
    return String(validating: pending, as: UTF8.self)?.unicodeScalars.first.map(Key.text)
  }
}
