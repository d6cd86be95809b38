/// The dialogs that wait for the keyboard, and the rules for which of them gets a key.
struct DialogQueue {
  private var waiting: [any AnyOpenDialog] = []
  /// The dialog that the user can see.
  private(set) var shown: (any AnyOpenDialog)?
  private var decoder: KeyDecoder = KeyDecoder()
  /// Keys that came after the end of a line, kept for the next one.
  private var unused: ArraySlice<Key> = []
  private var lastByte: ContinuousClock.Instant?
  private var deafUntil: ContinuousClock.Instant?

  /// When ``receive(_:at:)`` should be called even if nothing is typed.
  var deadline: ContinuousClock.Instant? {
    guard shown != nil else { return nil }
    if !unused.isEmpty { return lastByte }
    return decoder.awaitsPause ? lastByte?.advanced(by: TerminalLimits.escapeDelay) : nil
  }

  var isEmpty: Bool { waiting.isEmpty }

  mutating func add(_ dialog: any AnyOpenDialog) {
    waiting.insert(dialog, at: dialog.dialog.isFollowUp ? 0 : waiting.count)
  }

  /// Takes away a dialog that was not answered. Returns whether the user had seen it.
  mutating func withdraw(_ dialog: any AnyOpenDialog, at now: ContinuousClock.Instant) -> Bool {
    waiting.removeAll { $0 === dialog }
    guard shown === dialog else { return false }
    shown = nil
    if !waiting.isEmpty { deafUntil = now + TerminalLimits.replacementDelay }
    return true
  }

  /// Gives the keyboard to the dialog whose turn it is. Returns whether all earlier typing must be dropped.
  mutating func advance() -> Bool {
    let next = waiting.first { !$0.dialog.isStandingInput } ?? waiting.first
    guard next !== shown else { return false }
    shown = next
    guard next?.dialog.isStandingInput == false else { return false }
    (decoder, unused) = (KeyDecoder(), [])
    return true
  }

  /// Passes typed bytes to the dialog that is shown, and returns that dialog if they end it.
  mutating func receive(_ bytes: [UInt8], at now: ContinuousClock.Instant) -> (any AnyOpenDialog)? {
    guard let dialog = shown else { return nil }
    if let deafUntil, now < deafUntil, !dialog.dialog.isStandingInput { return nil }
    if !bytes.isEmpty {
      unused += decoder.decode(bytes)
      lastByte = now
    } else if let lastByte, decoder.awaitsPause, now - lastByte >= TerminalLimits.escapeDelay {
      if let key = decoder.pause() { unused.append(key) }
    }
    while let key = unused.popFirst() {
      if dialog.press(key) { return finishShown() }
    }
    unused = []
    return nil
  }

  /// Ends the dialog that is shown, and returns it.
  mutating func finishShown() -> (any AnyOpenDialog)? {
    waiting.removeAll { $0 === shown }
    return shown.take()
  }
}
