/// A list that changes while the user chooses from it.
public struct Picker: Sendable {
  /// What the choice is for, such as "Send to".
  public var title: TerminalText
  /// What is shown while the list is empty.
  public var placeholder: TerminalText
  /// The fewest items that the user may choose; at least 1.
  public var minimum: Int
  /// The most items that the user may choose.
  public var maximum: Int

  /// Describes a picker for ``Console/pick(_:from:)``.
  public init(
    title: TerminalText, placeholder: TerminalText = "Looking for devices nearby", minimum: Int = 1,
    maximum: Int = 1
  ) {
    self.title = title
    self.placeholder = placeholder
    self.minimum = minimum
    self.maximum = maximum
  }
}

/// One row of a ``Picker``.
public struct PickerItem<Value: Sendable>: Sendable {
  /// What the picker returns if this row is chosen.
  public var value: Value
  /// What makes it the same row when the list changes.
  public var id: String
  /// The row's name.
  public var title: TerminalText
  /// What tells it from others of that name, shown dimmed.
  public var detail: TerminalText
  /// Whether it stays below the other rows, and is highlighted only by the user, even if it came first.
  package var isUnlikely: Bool = false

  /// Describes a row.
  public init(_ value: Value, id: String, title: TerminalText, detail: TerminalText = "") {
    self.value = value
    self.id = id
    self.title = title
    self.detail = detail
  }
}
