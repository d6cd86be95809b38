import Nearby
import NearbyFrontEnd
import NearbySystem
import NearbyTerminal

/// Everything that a command says: as lines for people, or as JSON events.
struct CommandOutput: Sendable {
  let command: String
  let isJSON: Bool
  var detail: Reporting.Detail = .normal
  /// Where results and events go: standard output, unless that carries a received file.
  var results: Console.Stream = .output
  /// Why a result or an event was lost. A transfer goes on without them.
  private let loss: Locked<SystemError?> = Locked(nil)

  var console: Console { .shared }

  private var columns: Int? { console.columns(of: .messages) }

  /// Whether progress and messages for people are wanted.
  var isChatty: Bool { !isJSON && detail > .quiet }

  /// False when a line on standard error would land among JSON events.
  var admitsLines: Bool { !isJSON || results == .output }

  /// Prints an event, if JSON is wanted.
  func event(_ name: StaticString, _ fill: (inout JSONLine) -> Void) {
    guard isJSON else { return }
    var line = JSONLine(event: name)
    fill(&line)
    notingLoss { try console.write(line.bytes, to: results) }
  }

  /// Prints an event or a line for each of `items`. There may be very many, so several threads put them into words.
  func list<Item: Sendable>(
    _ items: [Item], as name: StaticString, _ fill: @escaping (inout JSONLine, Item) -> Void,
    or line: @escaping (Item) -> TerminalText
  ) async throws {
    func event(_ item: Item) -> [UInt8] {
      var event = JSONLine(event: name)
      fill(&event, item)
      return event.bytes
    }
    try await withOwnThread(named: "nearby-print") {
      try await withWorkerPool(named: "nearby-print", upTo: 4) { workers in
        try workers.map(items, inRunsOf: CommandLimits.linesAtOnce) { some -> [UInt8] in
          guard !hasLostResults else { return [] }
          return isJSON
            ? some.flatMap(event)
            : console.line(TerminalText(joining: some.map(line), separator: "\n"), for: results)
        } then: { bytes in
          notingLoss { try console.write(bytes, to: results) }
        }
      }
    }
  }

  /// Prints what the user asked to see, however quiet the command is.
  func result(_ text: TerminalText) {
    guard !isJSON else { return }
    notingLoss { try console.writeLine(text, to: results) }
  }

  var hasLostResults: Bool { loss.withLock { $0 != nil } }

  /// For a command whose whole work is its output. A reader that has had enough, like `head`, is no failure.
  func checkNothingLost() throws {
    if let error = loss.withLock({ $0 }), error.code != .brokenPipe {
      throw NearbyError.standardOutputFailed(error)
    }
  }

  private func notingLoss(_ write: () throws -> Void) {
    do { try write() } catch { loss.withLock { $0 = $0 ?? error as? SystemError } }
  }

  /// Prints a result, as `text` or as an event, whose loss is a failure: it exists nowhere else.
  func deliver(_ text: TerminalText, event name: StaticString, _ fill: (inout JSONLine) -> Void) throws {
    var line = JSONLine(event: name)
    fill(&line)
    do {
      try console.write(isJSON ? line.bytes : Array((text.plain + "\n").utf8), to: results)
    } catch {
      throw NearbyError.standardOutputFailed(error)
    }
  }

  /// Prints the outcome of something that went well.
  func success(_ text: TerminalText) {
    guard isChatty else { return }
    guard console.isLive else { return result(text) }
    result(console.wrapped("\(console.symbols.success, .success) \(text)", for: results))
  }

  /// Says what is going on.
  func message(_ text: @autoclosure () -> TerminalText) {
    if isChatty { console.log(text()) }
  }

  /// Names a step, under `--verbose`.
  func step(_ text: @autoclosure () -> TerminalText) {
    if detail == .verbose, admitsLines { console.log(text().styled(.dim)) }
  }

  /// Says something worth knowing that is no failure. `context` adds fields to the event.
  func notice(_ sentence: String, context: (inout JSONLine) -> Void = { _ in }) {
    event("notice") {
      context(&$0)
      $0.add("message", sentence)
    }
    message(TerminalText("\(command + ":", .warning)", sentence: sentence, columns: columns))
  }

  /// Reports a failure and returns the status that stands for it.
  @discardableResult
  func fail(_ error: any Error, context: (inout JSONLine) -> Void = { _ in }) -> ExitStatus {
    let failure = NearbyError(reporting: error)
    // Whoever sent the signal knows why the command stops.
    guard !(error is CancellationError) else { return ExitStatus(failure.code) }
    event("error") {
      context(&$0)
      $0.add(failure)
    }
    complain(failure.message)
    return ExitStatus(failure.code)
  }

  /// Prints an error line.
  func complain(_ sentence: String) {
    guard admitsLines else { return }
    console.log(TerminalText("\(command + ":", .failure)", sentence: sentence, columns: columns))
  }

  /// Runs `body`, and prints what `text` then gives if that takes long enough to notice.
  func whileWaiting<Value>(
    say text: @autoclosure @escaping @Sendable () -> TerminalText?, _ body: () async throws -> Value
  ) async rethrows -> Value {
    guard isChatty else { return try await body() }
    return try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask {
        try await Task.sleep(for: CommandLimits.noticeableWait)
        if let text = text() { console.log(text) }
      }
      defer { group.cancelAll() }
      return try await body()
    }
  }
}

extension CommandOutput: User {
  init(command: String, _ reporting: Reporting) {
    self.init(
      command: command, isJSON: reporting.isJSON, detail: reporting.detail,
      results: reporting.isOutputTaken ? .messages : .output)
  }

  var canAsk: Bool { console.canAsk }

  func agrees(to question: Question) async throws -> Bool { try await console.agrees(to: question) }

  func secret(askedBy prompt: TerminalText) async throws -> String? {
    do {
      return canAsk ? try await console.readSecret(prompt) : nil
    } catch is ConsoleError {
      return nil
    }
  }

  func tell(_ text: TerminalText) { message(text) }

  func warn(_ sentence: String) { notice(sentence) }
}
