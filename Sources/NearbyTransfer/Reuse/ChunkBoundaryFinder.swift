/// Finds chunk boundaries from the contents, so that an insertion moves only the boundaries near it.
///
/// A gear hash covers the last 64 bytes, and a chunk ends where its top bits are zero. The first three
/// quarters of a typical chunk are not looked at, which makes cutting about as fast as reading.
struct ChunkBoundaryFinder {
  /// SplitMix64's first 256 values from the seed 0. Part of the protocol.
  private static let gears: [UInt64] = (1...256).map { (step: UInt64) in
    var value = step &* 0x9E37_79B9_7F4A_7C15
    value = (value ^ value >> 30) &* 0xBF58_476D_1CE4_E5B9
    value = (value ^ value >> 27) &* 0x94D0_49BB_1331_11EB
    return value ^ value >> 31
  }

  private let minimum: UInt64
  private let maximum: UInt64
  private let mask: UInt64
  private var length: UInt64 = 0
  private var hash: UInt64 = 0

  /// Both ends pass the size of the sender's file, and so cut by the same rule.
  init(fileSize: UInt64) {
    var typical: UInt64 = 64 << 10
    while fileSize / typical > TransferLimits.typicalChunks { typical *= 2 }
    minimum = typical / 4 * 3
    maximum = typical * 4
    mask = ~(UInt64.max >> (typical / 4).trailingZeroBitCount)
  }

  /// How many of `bytes` complete the current chunk, or nil when it takes them all and goes on.
  mutating func cut(_ bytes: UnsafeRawBufferPointer) -> Int? {
    let start = Int(min(UInt64(bytes.count), minimum - min(minimum, length)))
    let end = Int(min(UInt64(bytes.count), maximum - length))
    var (hash, index) = (hash, start)
    let mask = mask
    let isBoundary = Self.gears.withUnsafeBufferPointer { gears in
      func roll() -> Bool {
        hash = hash &<< 1 &+ gears[Int(bytes[index])]
        index &+= 1
        return hash & mask == 0
      }
      // Unrolled by hand, as the compiler leaves a loop with an early exit alone.
      while index < end &- 3 { if roll() || roll() || roll() || roll() { return true } }
      while index < end { if roll() { return true } }
      return false
    }
    self.hash = hash
    length += UInt64(index)
    guard isBoundary || length == maximum else { return nil }
    restart()
    return index
  }

  /// Begins a new chunk, as after a hole.
  mutating func restart() { (length, hash) = (0, 0) }
}
