import NearbySystem

/// All that the console has put on the terminal, and the only code that changes it.
struct Screen {
  /// What the console's thread is to do after a turn.
  struct Turn {
    var finished: (any AnyOpenDialog)?
    var keyboard: Terminal?
    var deadline: ContinuousClock.Instant?
  }

  private let appearance: Appearance
  /// Where the live region is drawn.
  private var display: Terminal? = Terminal(.standardError)
  private var keyboard: Terminal? = Terminal(.standardInput)
  /// Typing is hidden under bars, where it would break them up; but not in a pipeline, whose other programs
  /// may be using the terminal.
  private let silencesTyping: Bool = Terminal(.standardInput) != nil && Terminal(.standardOutput) != nil

  var usesControllingTerminal: Bool = false
  var bars: [Locked<ProgressState>] = []
  private var dialogs: DialogQueue = DialogQueue()
  private var region: LiveRegion = LiveRegion()
  private var mode: TerminalMode = TerminalMode()
  private var nextFrame: ContinuousClock.Instant = .now
  private var isClosed: Bool = false

  init(appearance: Appearance) {
    self.appearance = appearance
  }

  /// Finds a terminal to ask on, if there is one. Questions appear there even when messages are redirected.
  mutating func findKeyboard() -> Terminal? {
    if keyboard == nil, usesControllingTerminal { keyboard = Terminal.controlling() }
    if display == nil, let keyboard { display = Terminal.controlling() ?? keyboard }
    return isClosed ? nil : keyboard
  }

  mutating func open(_ dialog: any AnyOpenDialog) {
    dialogs.add(dialog)
  }

  mutating func withdraw(_ dialog: any AnyOpenDialog) {
    if dialogs.withdraw(dialog, at: .now) { draw(after: dialog.transcript) }
  }

  /// Writes lasting output to a terminal, above the live region.
  mutating func write(_ bytes: [UInt8], to descriptor: Descriptor) throws {
    noticeResumption()
    if appearance.movesCursor { send(region.erase()) }
    defer { draw() }
    try descriptor.write(bytes)
  }

  /// Leaves the terminal as it was found, for good.
  mutating func close() {
    isClosed = true
    draw()
  }

  /// Takes in what has been typed, and draws if a frame is due.
  mutating func takeTurn() -> Turn {
    let now = ContinuousClock.now
    var turn = Turn()
    noticeResumption()
    if dialogs.shown != nil, let keyboard, keyboard.isInForeground, !isClosed {
      turn.finished = keyboard.readTyped().map { dialogs.receive($0, at: now) } ?? dialogs.finishShown()
    }
    if now < nextFrame, dialogs.isEmpty, turn.finished == nil {
      turn.deadline = nextFrame
      return turn
    }
    draw(after: turn.finished?.transcript ?? [])
    if mayDraw {
      turn.keyboard = dialogs.shown == nil ? nil : keyboard
      turn.deadline = dialogs.deadline
    } else if !isClosed, !bars.isEmpty || !dialogs.isEmpty {
      turn.deadline = now + TerminalLimits.foregroundCheckInterval
    }
    return turn
  }

  /// Brings the terminal's mode and the live region up to date, below any lines that are to stay.
  mutating func draw(after transcript: [TerminalText] = []) {
    noticeResumption()
    guard let display, display.isInForeground else { return }
    // The mode changes first, so that nothing typed at the sight of a dialog is echoed or dropped.
    let dropsTypeAhead = dialogs.advance()
    if let keyboard {
      mode.change(to: wantedMode, on: keyboard)
      if dropsTypeAhead { keyboard.discardInput() }
    }

    // The last column stays free, since terminals differ in what they do after filling it.
    let size = display.size
    let canvas = Canvas(
      columns: max(1, size.columns - 1), rows: max(1, size.rows - 1), symbols: appearance.symbols)
    let lines = isClosed ? [] : render(canvas.clip(liveLines(on: canvas)))
    guard appearance.movesCursor else { return send(region.append(lines)) }

    let lasting = transcript.isEmpty ? "" : region.erase() + render(transcript).map { $0 + "\n" }.joined()
    if !lines.isEmpty { TerminalRescue.setFarewell(LiveRegion.farewell, on: display) }
    send(lasting + region.show(lines))
    if lines.isEmpty {
      TerminalRescue.setFarewell("", on: nil)
    } else {
      nextFrame = .now + TerminalLimits.frameInterval
    }
  }

  private var mayDraw: Bool { !isClosed && display?.isInForeground == true }

  private var wantedMode: TerminalMode.Kind {
    guard !isClosed else { return .original }
    guard let dialog = dialogs.shown?.dialog else {
      return silencesTyping && !bars.isEmpty ? .silent : .original
    }
    if appearance.movesCursor { return .keys }
    return dialog.isSecret ? .silent : .original
  }

  private func liveLines(on canvas: Canvas) -> [TerminalText] {
    let dialog = dialogs.shown?.dialog.lines(on: canvas) ?? []
    var rest = canvas
    rest.rows -= dialog.count
    return ProgressLayout(canvas: rest).lines(for: bars.map { bar in bar.withLock { $0 } }) + dialog
  }

  private func render(_ lines: [TerminalText]) -> [String] {
    lines.map { $0.rendered(inColor: appearance.usesColor) }
  }

  /// After a stop the shell has used the terminal, so nothing is where it was left.
  private mutating func noticeResumption() {
    guard TerminalRescue.takeResumption() else { return }
    region = LiveRegion()
    if let keyboard { mode.resume(on: keyboard) }
  }

  /// A terminal that cannot be written to is no reason to stop the program's work.
  private func send(_ text: String) {
    try? display?.descriptor.write(Array(text.utf8))
  }
}
