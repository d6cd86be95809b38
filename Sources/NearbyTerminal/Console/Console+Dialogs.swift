import NearbySystem

extension Console {
  /// Whether dialogs use the terminal that the program was started from when standard input is not one.
  ///
  /// Set this when standard input carries data. It is off at first, so that `program < /dev/null` never asks.
  public var usesControllingTerminal: Bool {
    get { screen.withLock { $0.usesControllingTerminal } }
    set { screen.withLock { $0.usesControllingTerminal = newValue } }
  }

  /// Whether there is a terminal to ask on, and the program is in its foreground.
  public var canAsk: Bool {
    screen.withLock { $0.findKeyboard() }?.isInForeground ?? false
  }

  /// Asks a question and waits for the answer.
  ///
  /// Dialogs from several tasks are shown one at a time, in order. Keys that were pressed before a dialog
  /// appeared do not answer it. Cancelling the task withdraws it.
  ///
  /// - Throws: ``ConsoleError`` or `CancellationError`.
  public func ask(_ question: Question) async throws -> Choice {
    guard !question.choices.isEmpty else { throw ConsoleError.unanswerable }
    return try await show(OpenDialog(QuestionDialog(question)))
  }

  /// Asks for a line that must not be seen, such as a PIN. It is queued like a question.
  ///
  /// - Throws: ``ConsoleError`` or `CancellationError`.
  public func readSecret(_ prompt: TerminalText) async throws -> String {
    try await show(OpenDialog(LineDialog(prompt: prompt + " ", isSecret: true)))
  }

  /// Reads the next line of standard input, or returns `nil` at its end.
  ///
  /// On a terminal the line is edited after `prompt`, below all other output, and disappears when it is
  /// entered. It steps aside while another dialog is shown. From a pipe or a file there is no prompt.
  public func readLine(_ prompt: TerminalText = "") async throws -> String? {
    guard Terminal(.standardInput) != nil else { return try await pipedInput.readLine() }
    do {
      return try await show(OpenDialog(LineDialog(prompt: prompt, isSecret: false)))
    } catch ConsoleError.endOfInput {
      return nil
    }
  }

  /// Shows a list that changes while the user chooses from it. It is queued like a question.
  ///
  /// - Parameters:
  ///   - picker: The title, and how many items are wanted.
  ///   - lists: The whole list, each time that it changes.
  /// - Returns: The values of the chosen items, in the order shown.
  /// - Throws: ``ConsoleError`` or `CancellationError`.
  public func pick<Value>(
    _ picker: Picker, from lists: some AsyncSequence<[PickerItem<Value>], Never> & Sendable
  ) async throws -> [Value] {
    guard picker.minimum >= 1, picker.minimum <= picker.maximum else { throw ConsoleError.unanswerable }
    return try await show(PickerDialog<Value>(picker), following: lists) { $0.replaceItems(with: $1) }
  }

  /// Asks for a line that completes the answer just given. Escape dismisses it.
  package func readFollowUp(_ prompt: TerminalText) async throws -> String {
    try await show(OpenDialog(LineDialog(prompt: prompt + " ", isSecret: false, isFollowUp: true)))
  }

  /// Shows `hint` below the bars until `letter` is pressed.
  package func waitForKey(_ letter: Unicode.Scalar, hint: TerminalText) async throws {
    try await show(OpenDialog(KeyDialog(letter: letter, hint: hint)))
  }

  /// Shows each of `lists` in turn, until the user chooses an action for a row.
  package func chooseAction(
    from lists: some AsyncSequence<ActionList, Never> & Sendable, highlighting row: ActionList.Row?
  ) async throws -> (action: Choice, row: ActionList.Row) {
    try await show(ActionListDialog(highlighting: row), following: lists) { $0.replace(with: $1) }
  }

  /// Lets the user walk a tree, and returns up to `maximum` chosen items, of which no two have one name.
  ///
  /// A folder that `list` fails on is closed again. `verb` says what choosing does.
  package func browse<Item: TreeItem>(
    _ top: [Item], named name: String, verb: String, maximum: Int,
    list: @escaping @Sendable (Item) async throws -> [Item]
  ) async throws -> [Item] {
    let (opened, feed) = AsyncStream<Item>.makeStream(bufferingPolicy: .bufferingNewest(1))
    let dialog = TreeDialog(top, named: name, verb: verb, maximum: maximum) { feed.yield($0) }
    let listings = opened.map { TreeListing(of: $0, try? await list($0)) }
    return try await show(dialog, following: listings) { $0.take($1) }
  }

  private func show<Content: Dialog, Change>(
    _ content: Content, following changes: some AsyncSequence<Change, Never> & Sendable,
    apply: @escaping @Sendable (inout Content, Change) -> Void
  ) async throws -> Content.Answer {
    let open = OpenDialog(content)
    return try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask {
        for await change in changes {
          open.content.withLock { apply(&$0, change) }
          try self.refresh()
        }
      }
      defer { group.cancelAll() }
      return try await show(open)
    }
  }

  private func show<Content: Dialog>(_ open: OpenDialog<Content>) async throws -> Content.Answer {
    try Task.checkCancellation()
    // A standing input line waits for the foreground, as a plain read would.
    guard canAsk || open.dialog.isStandingInput else { throw ConsoleError.noTerminal }
    screen.withLock { $0.open(open) }
    defer {
      screen.withLock { $0.withdraw(open) }
      try? refresh()
    }
    try refresh()
    return try await open.answer.value
  }
}
