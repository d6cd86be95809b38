/// How many more bytes the peer has room for.
struct SendCredit {
  private(set) var available: Int
  /// The most to have in flight, where that is less than the peer allows.
  var limit: Int = .max
  /// The most that has been available, which is about the peer's window.
  private var peak: Int = 0

  init(_ window: Int) { available = window }

  /// How much may be sent now.
  var usable: Int { available - max(0, peak - limit) }

  /// Whether most of the window lies unread at the peer, given what is still on its way there.
  func isMostlyUnread(onTheWay: () -> Int) -> Bool {
    peak > 2 * available && peak > 2 * (available + onTheWay())
  }

  /// A peer can grant more than it has room for, but not overflow the count.
  mutating func grant(_ amount: UInt32) {
    available = Int(Int32(clamping: Int64(available) + Int64(amount)))
    peak = max(peak, available)
  }

  mutating func spend(_ count: Int) { available -= count }
}

/// How many more bytes the peer may send, and when to tell it of room that reading has made.
struct ReceiveCredit {
  private(set) var available: Int
  private var window: Int
  private let fullWindow: Int
  private var freed: Int = 0

  /// The window grows from `window` to `fullWindow` with the first grant.
  init(_ window: Int, growingTo fullWindow: Int) {
    available = window
    self.window = window
    self.fullWindow = fullWindow
  }

  mutating func spend(_ count: Int) { available -= count }

  /// Returns a grant to send, once an eighth of the window is free.
  mutating func free(_ count: Int) -> UInt32? {
    freed += count
    guard freed >= window / 8 else { return nil }
    let grant = freed + fullWindow - window
    (available, window, freed) = (available + grant, fullWindow, 0)
    return UInt32(grant)
  }
}
