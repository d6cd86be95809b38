import NearbySystem

/// The process's terminal: lasting lines that scroll, above live progress bars and dialogs.
///
/// Send all output through the console while a bar or a dialog is shown. Where a stream is not a terminal it
/// gets plain lines, each written at once. `NO_COLOR` and `TERM=dumb` are honoured.
///
/// The console starts no thread and changes nothing until it first has something live to show, and then
/// works only when something changes. It restores the terminal when the last bar or dialog goes, when the
/// program exits, and on any signal that stops or ends it and that the program does not handle itself.
public final class Console: Sendable {
  /// One of the two standard streams that lines go to.
  package enum Stream: Sendable {
    /// Standard output, for results.
    case output
    /// Standard error.
    case messages
  }

  /// A standard stream. The lock keeps lines whole in a pipe.
  private struct Outlet {
    let descriptor: Locked<Descriptor>
    let isTerminal: Bool

    init(_ descriptor: Descriptor) {
      self.descriptor = Locked(descriptor)
      isTerminal = Terminal(descriptor) != nil
    }
  }

  /// The one console.
  public static let shared: Console = Console()

  let screen: Locked<Screen>
  let pipedInput: PipedInput = PipedInput(.standardInput)
  let appearance: Appearance = Appearance { name in
    CurrentProcess.environment(name).map { String(decoding: $0, as: UTF8.self) }
  }
  private let output: Outlet = Outlet(.standardOutput)
  private let messages: Outlet = Outlet(.standardError)
  private let wakeUp: Locked<WakeUp?> = Locked(nil)

  private init() {
    screen = Locked(Screen(appearance: appearance))
  }

  /// Whether bars are drawn in place, rather than reported in occasional lines.
  public var isLive: Bool { messages.isTerminal && appearance.movesCursor }

  package var symbols: Symbols { appearance.symbols }

  /// Writes a message and a line break to standard error.
  public func log(_ text: TerminalText) {
    try? writeLine(text, to: .messages)
  }

  /// Writes a result and a line break to standard output.
  public func print(_ text: TerminalText) {
    try? writeLine(text, to: .output)
  }

  /// Writes whole lines that are already fit for a terminal, such as JSON.
  package func write(_ bytes: [UInt8], to stream: Stream) throws {
    let outlet = outlet(for: stream)
    try outlet.descriptor.withLock { descriptor in
      guard outlet.isTerminal else { return try descriptor.write(bytes) }
      try screen.withLock { [descriptor] in try $0.write(bytes, to: descriptor) }
    }
  }

  /// Takes all bars and dialogs off the terminal for good. Lines can still be written.
  ///
  /// Call it before the program ends in a way that skips `exit`, such as by raising a signal that it handled.
  public func restore() {
    screen.withLock { $0.close() }
  }

  /// Has the console's thread look at the screen again, starting it if need be.
  ///
  /// Drawing is left to that thread so that a slow terminal does not slow whoever reports progress.
  func refresh() throws {
    try wakeUp.withLock { running in
      if running == nil {
        let wakeUp = try WakeUp()
        TerminalRescue.install(wakeUp: wakeUp) { Console.shared.restore() }
        try startThread(named: "console") { self.serve(wakeUp) }
        running = wakeUp
      }
      running?.raise()
    }
  }

  private func serve(_ wakeUp: WakeUp) {
    while true {
      wakeUp.lower()
      let turn = screen.withLock { $0.takeTurn() }
      turn.finished?.deliver()
      let inputs = [wakeUp.descriptor, turn.keyboard?.descriptor].compactMap { $0 }
      Descriptor.waitForInput(on: inputs, timeout: turn.deadline.map { $0 - .now })
    }
  }

  package func writeLine(_ text: TerminalText, to stream: Stream) throws {
    try write(line(text, for: stream), to: stream)
  }

  /// What `writeLine` would write.
  package func line(_ text: TerminalText, for stream: Stream) -> [UInt8] {
    Array((text.rendered(inColor: appearance.usesColor && outlet(for: stream).isTerminal) + "\n").utf8)
  }

  /// Breaks prose at spaces to fit the stream's terminal, if it is one. Not for what a user may paste.
  package func wrapped(_ text: TerminalText, for stream: Stream) -> TerminalText {
    columns(of: stream).map { TerminalText(joining: text.wrapped(to: $0), separator: "\n") } ?? text
  }

  /// Nil unless `stream` is a terminal.
  package func columns(of stream: Stream) -> Int? {
    outlet(for: stream).descriptor.withLock { Terminal($0) }?.size.columns
  }

  private func outlet(for stream: Stream) -> Outlet {
    stream == .output ? output : messages
  }
}
