import NearbySystem
import Testing

@testable import NearbyTerminal

extension Dialog {
  @discardableResult
  mutating func type(_ typed: String) -> Result<Answer, ConsoleError>? {
    keys(typed).reduce(nil) { $0 ?? press($1) }
  }

  func shown(columns: Int = 79, rows: Int = 23) -> [String] {
    lines(on: Canvas(columns: columns, rows: rows, symbols: .ascii)).map(\.plain)
  }
}

struct DialogTests {
  private let question: Question = Question(
    "Accept?", details: ["bob offers 3 files", "a", "b", "c"], choices: [.yes, .no, .always])
  private let now: ContinuousClock.Instant = .now

  @Test(arguments: [("y\n", Choice.yes), (" YES \r", .yes), ("No\n", .no), ("\nmaybe\nal\n", .always)])
  func aQuestionTakesAWordOrItsStart(typed: String, choice: Choice) {
    var dialog = QuestionDialog(question)
    #expect(dialog.type(typed) == .success(choice))
  }

  @Test func nothingElseAnswersIt() {
    var dialog = QuestionDialog(question)
    #expect(dialog.type("\nyesterday\ny\u{04}") == nil)
    #expect(
      dialog.shown().suffix(2) == [
        "Accept? [yes/no/always] y_", "Type yes or no or always, then press Enter.",
      ])
    #expect(dialog.type("\u{7F}\u{04}") == .failure(.endOfInput))
  }

  @Test func aLowTerminalStillShowsWhoAsks() {
    #expect(
      QuestionDialog(question).shown(rows: 3) == ["bob offers 3 files", "...", "Accept? [yes/no/always] _"])
  }

  @Test func aSecretIsNeverShown() {
    var dialog = LineDialog(prompt: "PIN: ", isSecret: true)
    dialog.type("1234")
    #expect(dialog.shown() == ["PIN: ****_"])
    #expect(dialog.type("\n") == .success("1234"))
    #expect(dialog.transcript(of: "1234").isEmpty)
  }

  @Test func questionsTakeTurnsAndTypeAheadAnswersNone() {
    let (first, second) = (OpenDialog(QuestionDialog(question)), OpenDialog(QuestionDialog(question)))
    var queue = DialogQueue()
    queue.add(first)
    queue.add(second)
    #expect(queue.advance() == true)
    #expect(queue.receive(Array("y\ny\n".utf8), at: now) === first)
    #expect(queue.advance() == true)
    #expect(queue.receive([], at: now) == nil)
    #expect(queue.receive(Array("n\n".utf8), at: now) === second)
    #expect(second.transcript.last?.plain == "Accept? [yes/no/always] no")
  }

  @Test func anAnswerMeantForAWithdrawnQuestionDoesNotReachTheNext() {
    let (first, second) = (OpenDialog(QuestionDialog(question)), OpenDialog(QuestionDialog(question)))
    var queue = DialogQueue()
    queue.add(first)
    queue.add(second)
    _ = queue.advance()
    #expect(queue.withdraw(first, at: now) == true)
    _ = queue.advance()
    #expect(queue.receive(Array("y\n".utf8), at: now + .milliseconds(100)) == nil)
    #expect(queue.receive(Array("n\n".utf8), at: now + .seconds(1)) === second)
  }

  @Test func pastedLinesAllReachTheStandingInput() async throws {
    var queue = DialogQueue()
    var typed = Array("one\ntwo\n".utf8)
    for expected in ["one", "two"] {
      let line = OpenDialog(LineDialog(prompt: "", isSecret: false))
      queue.add(line)
      #expect(queue.advance() == false)
      try #require(queue.receive(typed, at: now) === line)
      line.deliver()
      #expect(try await line.answer.value == expected)
      typed = []
    }
  }

  @Test func theStandingInputStepsAsideForAQuestion() {
    let (line, asked) = (
      OpenDialog(LineDialog(prompt: "", isSecret: false)), OpenDialog(QuestionDialog(question))
    )
    var queue = DialogQueue()
    queue.add(line)
    queue.add(asked)
    _ = queue.advance()
    #expect(queue.receive(Array("y\n".utf8), at: now) === asked)
    _ = queue.advance()
    #expect(queue.shown === line)
  }
}
